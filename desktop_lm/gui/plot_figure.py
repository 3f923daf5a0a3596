"""A plot as a figure for print."""

import pyqtgraph
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QPainterPath, QPen, QTransform
from PySide6.QtWidgets import QGraphicsView

from desktop_lm.gui.figures import Figure
from desktop_lm.gui.widgets.canvas import Canvas


def plot_figure(plot: Canvas) -> Figure:
    copy = plot.for_print()
    copy.scene().prepareForPaint()
    _make_plain(copy)
    area = copy.rect()
    return Figure(area.size(), lambda to: QGraphicsView.render(copy, to, QRectF(area), area))


def _make_plain(plot: Canvas) -> None:
    """Lines and points as ordinary shapes.

    pyqtgraph draws them stretched, with pens that ignore the stretch. Many programs that read SVG
    do not know such pens, and would show each line as a broad band.
    """
    scene = plot.scene()

    def add(path: QPainterPath, pen: QPen, brush: QBrush) -> None:
        plain = QPen(pen)
        plain.setCosmetic(False)
        lines_below = -1 if brush.style() == Qt.BrushStyle.NoBrush else 1
        scene.addPath(path, plain, brush).setZValue(lines_below)

    for item in scene.items(Qt.SortOrder.AscendingOrder):
        if isinstance(item, pyqtgraph.PlotCurveItem):
            add(item.sceneTransform().map(item.getPath()), item.opts["pen"], QBrush())
            item.hide()
        elif isinstance(item, pyqtgraph.ScatterPlotItem):
            for point in item.points():
                shape = QTransform.fromScale(point.size(), point.size()).map(
                    Symbols[point.symbol()]
                )
                add(shape.translated(item.mapToScene(point.pos())), point.pen(), point.brush())
            item.hide()
