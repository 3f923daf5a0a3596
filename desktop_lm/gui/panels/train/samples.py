"""What a model wrote at each point of its training, the latest first."""

import html
from collections.abc import Sequence

from PySide6.QtWidgets import QTextBrowser

from desktop_lm.gui import theme
from desktop_lm.training.history import Point

_SHOWN = 16


class Samples(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self._points: Sequence[Point] = ()
        self.setAccessibleName("What it writes")
        self.setPlaceholderText("What it writes as it learns appears here.")
        self.document().setDocumentMargin(8)

    def show_points(self, points: Sequence[Point]) -> None:
        if points == self._points:
            return
        self._points, family = points, ", ".join(map(repr, theme.reading_font(14).families()))
        stride = max(len(points) // _SHOWN, 1)
        rows = (
            f'<tr><td align="right" style="font-size: 11px; padding-top: 6px">'
            f"{point.tokens:,}&nbsp;tokens&nbsp;</td>"
            f'<td style="font-family: {family}; font-size: 14px; white-space: pre-wrap">'
            f"{html.escape(point.sample)}</td></tr>"
            for point in points[::-stride]
        )
        self.setHtml(f'<table cellpadding="4">{"".join(rows)}</table>' if points else "")
