"""A plot as a figure for print."""

from dataclasses import replace

import pyqtgraph
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QPainterPath, QPen, QTransform
from PySide6.QtWidgets import QGraphicsView

from desktop_lm.gui.figures import Figure
from desktop_lm.gui.theme import LIGHT
from desktop_lm.gui.widgets.plot import ROOM, Plot

WHOLE_PLOT = 45
"""A plot of more words than this is drawn only as far as it is on screen."""


def plot_figure(plot: Plot) -> Figure:
    chart, places = plot.chart, plot.places_in_view()
    assert chart is not None
    if chart.count <= WHOLE_PLOT:
        places = range(chart.count)
    else:
        part = f"{places.start + 1:,} to {places.stop:,} of {chart.count:,}"
        chart = replace(chart, title=f"{chart.title}, {part}")
    copy = Plot(LIGHT)
    copy.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    copy.resize(max(plot.width(), ROOM * min(len(places), WHOLE_PLOT)), max(plot.height(), 300))
    copy.show()
    copy.show_part(chart, places)
    copy.scene().prepareForPaint()
    _make_plain(copy)
    area = copy.rect()
    return Figure(area.size(), lambda to: QGraphicsView.render(copy, to, QRectF(area), area))


def _make_plain(plot: Plot) -> None:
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
