"""A table of numbers as colours, with a name for each row and column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from desktop_lm.arrays import Floats
from desktop_lm.gui import theme
from desktop_lm.gui.measures import blend
from desktop_lm.gui.widgets.controls import tooltip
from desktop_lm.gui.widgets.legend import draw_scale

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LARGEST_CELL = (72, 40)


@dataclass(frozen=True)
class Grid:
    values: Floats
    rows: Sequence[str]
    columns: Sequence[str]
    """Empty if they have only numbers."""
    limit: float
    """The scale runs from minus this to plus this."""
    outlined: int = -1


class HeatMap(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.grid: Grid | None = None
        self._message, self._area = "", QRectF()
        self.setMouseTracking(True)
        self.setMinimumHeight(160)

    def show_grid(self, grid: Grid | None, message: str = "") -> None:
        self.grid, self._message = grid, message
        self.update()

    def drawn_size(self) -> QSize:
        self.grab()  # painting lays it out
        used = QSize(round(self._area.right()) + 90, round(self._area.bottom()) + 30)
        return used.expandedTo(QSize(420, 0)).boundedTo(self.size())

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.draw(painter, theme.current())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        grid, area, place = self.grid, self._area, event.position()
        if grid and area.adjusted(0, 0, -1, -1).contains(place):
            row = int((place.y() - area.top()) / area.height() * grid.values.shape[0])
            column = int((place.x() - area.left()) / area.width() * grid.values.shape[1])
            name = grid.columns[column] if grid.columns else f"dimension {column}"
            text = f"{grid.rows[row]}, {name}: {grid.values[row, column]:.3f}"
            QToolTip.showText(event.globalPosition().toPoint(), tooltip(text), self)

    def draw(self, painter: QPainter, colours: theme.Theme) -> None:
        painter.setFont(theme.small_font())
        painter.setPen(QColor(colours.muted))
        if not (grid := self.grid):
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._message)
            return
        metrics, (down, across) = painter.fontMetrics(), grid.values.shape
        left = min(max(map(metrics.horizontalAdvance, grid.rows)), 190) + 12
        top = min(max(map(metrics.horizontalAdvance, grid.columns), default=0), 130) * 0.72 + 16
        width = min((self.width() - left - (top if grid.columns else 0)) / across, _LARGEST_CELL[0])
        height = min((self.height() - top - 30) / down, _LARGEST_CELL[1])
        self._area = area = QRectF(left, top, width * across, height * down)
        ends = (f"−{grid.limit:.2g}", f"{grid.limit:.2g}")
        draw_scale(
            painter, QRectF(0, area.bottom() + 8, area.right(), 20), "diverging", ends, colours
        )
        fills = blend(grid.values.ravel(), (-grid.limit, grid.limit), colours.scales["diverging"])
        pixels = np.round(255 * fills).astype(np.uint8).reshape(down, across, 3)
        pixels = np.ascontiguousarray(
            pixels.repeat(-(-600 // down), 0).repeat(-(-900 // across), 1)
        )
        image = QImage(
            pixels.data,
            pixels.shape[1],
            len(pixels),
            pixels.strides[0],
            QImage.Format.Format_RGB888,
        )
        painter.drawImage(area, image)
        painter.setPen(QColor(colours.text))
        for row in range(0, down, int(13 // height) + 1):
            name = metrics.elidedText(grid.rows[row], Qt.TextElideMode.ElideLeft, left - 10)
            painter.drawText(QRectF(0, top + (row + 0.5) * height - 8, left - 8, 16), _RIGHT, name)
        for column in range(0, len(grid.columns), int(17 // width) + 1):
            painter.save()
            painter.translate(left + (column + 0.5) * width, top - 5)
            painter.rotate(-45)
            painter.drawText(
                QPointF(),
                metrics.elidedText(grid.columns[column], Qt.TextElideMode.ElideRight, 132),
            )
            painter.restore()
        for row, column in np.ndindex(down, across) if width > 36 and height > 15 else ():
            cell = QRectF(left + column * width, top + row * height, width, height)
            painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, f"{grid.values[row, column]:.2f}")
        if grid.outlined >= 0:
            painter.setPen(QPen(QColor(colours.text), 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(QRectF(left, top + grid.outlined * height, area.width(), height))
