"""A sentence's tree, with a number under each word."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QRectF, QSize
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from desktop_lm.gui import theme
from desktop_lm.gui.widgets.picture import CENTRE, Picture
from desktop_lm.runtime.grammars.notation import Tree

_LINE, _GAP, _TALLEST = 18, 16, 48


class ParseTree(Picture):
    def __init__(self) -> None:
        super().__init__("The tree")
        self.tree: Tree | None = None
        self._numbers: Sequence[str] = ()
        self._words, self._labels = theme.reading_font(16), theme.small_font()

    @property
    def is_empty(self) -> bool:
        return self.tree is None

    def show_tree(self, tree: Tree | None, numbers: Sequence[str] = (), message: str = "") -> None:
        self.tree, self._numbers, self.message = tree, numbers, message
        size = QSize(self._width(tree), 28 * _depth(tree) + 2 * _LINE + 8) if tree else QSize(0, 0)
        self.setMinimumSize(size)
        self.update()

    def draw(self, painter: QPainter, colours: theme.Theme) -> None:
        assert self.tree is not None
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        step = min((self.height() - 2 * _LINE - 8) / _depth(self.tree), _TALLEST)
        floor, numbers = step * _depth(self.tree), iter(self._numbers)

        def write(text: str, x: float, y: float, colour: str) -> None:
            painter.setPen(QColor(colour))
            painter.drawText(QRectF(x - 300, y, 600, _LINE + 2), CENTRE, text)

        def place(tree: Tree, left: float, top: float) -> tuple[float, float]:
            """Gives the middle of its top edge. Words stand in one line at the bottom."""
            if not tree.children:
                painter.setFont(self._words)
                write(tree.label, x := left + self._width(tree) / 2, floor, colours.text)
                painter.setFont(self._labels)
                write(next(numbers, ""), x, floor + _LINE + 4, colours.muted)
                return x, floor
            widths, below = list(map(self._width, tree.children)), []
            left += (self._width(tree) - sum(widths)) / 2
            for child, width in zip(tree.children, widths, strict=True):
                below.append(place(child, left, top + step))
                left += width
            write(tree.label, x := (below[0][0] + below[-1][0]) / 2, top, colours.accent)
            painter.setPen(QPen(QColor(colours.faint), 1.2))
            painter.drawLines([QLineF(x, top + _LINE, *each) for each in below])
            return x, top

        place(self.tree, (self.width() - self._width(self.tree)) / 2, 0)

    def _width(self, tree: Tree) -> int:
        own = QFontMetrics(self._labels if tree.children else self._words).horizontalAdvance
        return max(own(tree.label) + _GAP, 2 * _GAP, sum(map(self._width, tree.children)))


def _depth(tree: Tree) -> int:
    return max((1 + _depth(child) for child in tree.children), default=0)
