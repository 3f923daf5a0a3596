"""Every head's attention in miniature: a row for each layer."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from desktop_lm.arrays import Floats
from desktop_lm.gui import theme
from desktop_lm.gui.widgets.heat_map import STEPS
from desktop_lm.gui.widgets.picture import CENTRE, RIGHT, Picture, draw_pixels, shades

_WIDTH, _LEFT, _TOP, _LARGEST = 250, 20, 15, 42


class HeadGrid(Picture):
    picked = Signal(int, int)
    hovered = Signal(int, int)

    def __init__(self) -> None:
        super().__init__("Every layer and head")
        self.shape, self.chosen, self.row = (0, 0), (0, 0), -1
        self.crossed: set[tuple[int, int]] = set()
        self._atlas: Floats = np.empty((0, 0))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def is_empty(self) -> bool:
        return not self._atlas.size

    @property
    def _side(self) -> float:
        return min((_WIDTH - _LEFT - 2) / max(self.shape[1], 1), _LARGEST)

    def show_thumbnails(self, thumbnails: Floats | None) -> None:
        """(layers, heads, from, to). Each is scaled by its own largest weight."""
        self._atlas = np.empty((0, 0))
        if thumbnails is not None:
            largest = np.nan_to_num(thumbnails).max(axis=(2, 3), keepdims=True, initial=1e-6)
            layers, heads, rows, _ = thumbnails.shape
            self.shape = layers, heads
            self._atlas = (
                np.nan_to_num(thumbnails / largest).swapaxes(1, 2).reshape(layers * rows, -1)
            )
        self.setFixedSize(_WIDTH, max(round(_TOP + self.shape[0] * self._side + 2), 60))
        self.update()

    def drawn_size(self) -> QSize:
        return self.size().expandedTo(QSize(320, 0))

    def centre_of(self, layer: int, head: int) -> QPointF:
        return self._cell(layer, head).center()

    def draw(self, painter: QPainter, colours: theme.Theme) -> None:
        (layers, heads), side = self.shape, self._side
        area = QRectF(_LEFT, _TOP, heads * side, layers * side)
        scale = (colours.side, colours.bar, colours.accent, colours.series[0])
        draw_pixels(painter, area, shades(self._atlas, (0, 1), scale))
        painter.setFont(theme.small_font(10))
        for layer in range(layers):
            top = self._cell(layer, 0).top()
            painter.fillRect(QRectF(_LEFT, top - 1, area.width(), 2), QColor(colours.surface))
            if self.row >= 0:
                band = QColor(colours.series[1])
                band.setAlpha(90)
                height = side * layers / len(self._atlas)
                painter.fillRect(QRectF(_LEFT, top + self.row * height, area.width(), height), band)
            painter.setPen(QColor(colours.muted))
            painter.drawText(QRectF(0, top, _LEFT - 5, side), RIGHT, str(layer))
        for head in range(heads):
            left = self._cell(0, head).left()
            painter.fillRect(QRectF(left - 1, _TOP, 2, area.height()), QColor(colours.surface))
            if side > 13 or head % 4 == 0:
                painter.drawText(QRectF(left - 4, 0, side + 8, _TOP - 2), CENTRE, str(head))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours.series[1]), 2))
        for crossed in self.crossed:
            cell = self._cell(*crossed).adjusted(3, 3, -3, -3)
            painter.drawLine(cell.bottomLeft(), cell.topRight())
            painter.drawLine(cell.topLeft(), cell.bottomRight())
        painter.setPen(QPen(QColor(colours.text), 1.6))
        painter.drawRoundedRect(self._cell(*self.chosen), 3, 3)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hovered.emit(*self._head_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (head := self._head_at(event.position()))[0] >= 0:
            self.picked.emit(*head)

    def leaveEvent(self, _event: QEvent) -> None:
        self.hovered.emit(-1, -1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (step := STEPS.get(Qt.Key(event.key()))) and not self.is_empty:
            self.picked.emit(
                *np.clip(np.add(self.chosen, step), 0, np.subtract(self.shape, 1)).tolist()
            )
        else:
            super().keyPressEvent(event)

    def _cell(self, layer: int, head: int) -> QRectF:
        return QRectF(_LEFT + head * self._side, _TOP + layer * self._side, self._side, self._side)

    def _head_at(self, place: QPointF) -> tuple[int, int]:
        layer, head = int((place.y() - _TOP) // self._side), int((place.x() - _LEFT) // self._side)
        is_inside = not self.is_empty and 0 <= layer < self.shape[0] and 0 <= head < self.shape[1]
        return (layer, head) if is_inside else (-1, -1)
