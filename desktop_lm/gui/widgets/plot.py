"""A plot of values by word, for any number of models and words."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QKeyEvent, QPainter, QResizeEvent

from desktop_lm.arrays import Bools, Floats
from desktop_lm.gui import theme

pyqtgraph.setConfigOptions(antialias=True, imageAxisOrder="row-major")

_MOST_IN_VIEW = 400
ROOM = 40  # pixels for each word, to begin with
_SYMBOLS = "osdtph"  # so that colour is not all that tells the models apart
_KEY_SYMBOLS = "●■◆▼⬟⬢"


@dataclass(frozen=True)
class Series:
    name: str
    values: Floats
    unknown: Bools | None = None
    """These points are hollow."""
    style: int = 0


@dataclass(frozen=True)
class Chart:
    title: str
    series: Sequence[Series]
    label: Callable[[int], str]
    """The word, or whatever else, at a place on the x axis."""
    bars: bool = False
    whole: bool = False
    """Show all of it, however many places there are."""

    @property
    def count(self) -> int:
        return len(self.series[0].values)


class Plot(pyqtgraph.PlotWidget):  # type: ignore[misc]
    """Only the words in view are handed to pyqtgraph, so a novel costs no more than a sentence."""

    picked = Signal(int)

    def __init__(self, colours: theme.Theme | None = None) -> None:
        """With `colours`, it ignores the application's theme, as a figure for print should."""
        self.chart: Chart | None = None
        self._ready = False
        super().__init__(enableMenu=False)
        self._fixed_colours, self._selected, self._message = colours, -1, ""
        self._span: float | None = None  # the number of words in view, once the user has zoomed
        self._marks: list[Any] = []
        self._band = pyqtgraph.BarGraphItem(x=[0], width=0.9, y0=[-1e5], y1=[1e5], pen=None)
        self._rules = pyqtgraph.PlotCurveItem(connect="pairs", antialias=False)
        self._view = self.getPlotItem().getViewBox()
        for item in (self._band, self._rules):
            self._view.addItem(item, ignoreBounds=True)
        self._view.setXRange(-0.5, 0.5, padding=0)
        self._view.disableAutoRange()
        self._view.setMouseEnabled(x=True, y=False)
        self._view.sigRangeChangedManually.connect(self._moved_by_hand)
        self.getPlotItem().hideButtons()
        self.getPlotItem().layout.setContentsMargins(0, 30, 4, 0)
        self.getAxis("left").setWidth(40)
        self.getAxis("bottom").setHeight(40)
        self.scene().sigMouseClicked.connect(self._clicked)
        self.setMinimumHeight(150)
        self._styled_as: theme.Theme | None = None
        self._ready = True
        self._restyle()

    @property
    def colours(self) -> theme.Theme:
        return self._fixed_colours or theme.current()

    def show_chart(self, chart: Chart | None, selected: int = -1, *, message: str = "") -> None:
        """`message` stands in for a chart that there is not."""
        self.chart, self._message = (chart if chart and chart.count else None), message
        self.setAccessibleName(chart.title if chart else message)
        moved, self._selected = selected != self._selected, selected
        self._frame(follow=moved)

    def show_part(self, chart: Chart, places: range) -> None:
        self.chart = chart
        self._view.setXRange(places.start - 0.5, places.stop - 0.5, padding=0)
        self._redraw()

    def changeEvent(self, event: QEvent) -> None:
        if self._ready and self._styled_as is not self.colours:
            self._restyle()
        super().changeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._ready:
            self._frame()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step:
            self._pick(self._selected + step)
        else:
            event.ignore()

    def drawForeground(self, painter: QPainter, _area: QRectF) -> None:
        """The title, the key and the words, which pyqtgraph's axes cannot stagger."""
        colours, chart = self.colours, self.chart
        painter.setPen(QColor(colours.text if chart else colours.muted))
        if chart is None:
            painter.setFont(theme.small_font(13))
            painter.drawText(QRectF(self.rect()), Qt.AlignmentFlag.AlignCenter, self._message)
            return
        painter.setFont(theme.small_font(13, painter.font().Weight.DemiBold))
        painter.drawText(0, 16, chart.title)
        left = painter.fontMetrics().horizontalAdvance(chart.title) + 18
        painter.setFont(theme.small_font())
        for number, series in enumerate(chart.series if len(chart.series) > 1 else ()):
            room = (self.width() - left) // (len(chart.series) - number)
            entry = f"{_KEY_SYMBOLS[series.style % len(_SYMBOLS)]} {series.name}"
            entry = painter.fontMetrics().elidedText(entry, Qt.TextElideMode.ElideRight, room)
            painter.setPen(QColor(colours.series[series.style % len(colours.series)]))
            painter.drawText(left, 16, entry)
            left += painter.fontMetrics().horizontalAdvance(entry) + 12
        places = self.places_in_view()
        if any(each.unknown is not None and each.unknown[places].any() for each in chart.series):
            painter.setPen(QColor(colours.muted))
            painter.drawText(left, 16, "○ unknown word")
        self._draw_labels(painter, chart)

    def _draw_labels(self, painter: QPainter, chart: Chart) -> None:
        frame, (low, high) = self._view.sceneBoundingRect(), self._view.viewRange()[0]
        metrics, room = QFontMetricsF(painter.font()), frame.width() / (high - low)
        places = self.places_in_view()[:: math.ceil(17 / room)]
        room *= places.step
        texts = [chart.label(place) for place in places]
        widths = [metrics.horizontalAdvance(text) for text in texts]
        crowded = any(a + b > 2 * room - 10 for a, b in pairwise(widths))
        for place, text in zip(places, texts, strict=True):
            x = frame.left() + (place - low) * room / places.step
            y = frame.bottom() + 5 + (16 if crowded and place // places.step % 2 else 0)
            width = min(2 * room - 4, 2 * (self.width() - x))
            painter.setPen(
                QColor(self.colours.accent if place == self._selected else self.colours.text)
            )
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
            painter.drawText(
                QRectF(x - width / 2, y, width, 16), Qt.AlignmentFlag.AlignCenter, text
            )

    def places_in_view(self) -> range:
        low, high = self._view.viewRange()[0]
        count = self.chart.count if self.chart else 0
        return range(max(0, math.ceil(low)), min(count, math.floor(high) + 1))

    def _restyle(self) -> None:
        self._styled_as = self.colours
        self.setBackground(self.colours.surface)
        self._band.setOpts(brush=self.colours.selection)
        self._band.setOpacity(0.55)
        self._rules.setPen(self.colours.line)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(pyqtgraph.mkPen(None))
            axis.setTextPen(self.colours.muted)
            axis.setStyle(
                tickFont=theme.small_font(), tickTextOffset=8, hideOverlappingLabels=False
            )
            axis.setTicks([[]])
        self._redraw()

    def _frame(self, *, follow: bool = True) -> None:
        """Bring the selected word into view, moving no more than needed."""
        if chart := self.chart:
            span = min(self._span or max(self.width() // ROOM, 5), chart.count)
            span = chart.count if chart.whole else span
            low = self._view.viewRange()[0][0]
            if follow and self._selected >= 0 and not low + 1 <= self._selected <= low + span - 1:
                low = self._selected - span // 2 - 0.5
            low = min(max(low, -0.5), chart.count - 0.5 - span)
            widest = chart.count if chart.whole else min(chart.count, _MOST_IN_VIEW)
            self._view.setLimits(xMin=-0.5, xMax=chart.count - 0.5, minXRange=1, maxXRange=widest)
            self._view.setXRange(low, low + span, padding=0)
        self._redraw()

    def _moved_by_hand(self) -> None:
        low, high = self._view.viewRange()[0]
        self._span = None if self.chart and high - low >= self.chart.count - 0.01 else high - low
        self._redraw()

    def _redraw(self) -> None:
        for mark in self._marks:
            self._view.removeItem(mark)
        self._marks, chart, places = [], self.chart, self.places_in_view()
        self._band.setVisible(chart is not None and self._selected >= 0)
        self._band.setX(self._selected)
        shown: list[Floats] = [np.zeros(1)]
        if chart:
            beyond = 0 if self._fixed_colours else 1  # SVG would not clip a line that runs off
            x = np.arange(max(places.start - beyond, 0), min(places.stop + beyond, chart.count))
            for number, series in enumerate(chart.series):
                shown.append(series.values[x])
                self._marks += self._marks_for(chart, number, x)
        for mark in self._marks:
            self._view.addItem(mark, ignoreBounds=True)
        ticks = _round_ticks(np.nanmin(np.concatenate(shown)), np.nanmax(np.concatenate(shown)))
        self._view.setYRange(ticks[0], ticks[-1], padding=0.04)
        ticks = ticks if chart else ticks[:0]
        self.getAxis("left").setTicks(
            [[(tick, f"{tick + 0.0:g}") for tick in ticks.round(9).tolist()]]
        )
        self._rules.setData(np.tile(self._view.viewRange()[0], len(ticks)), ticks.repeat(2))
        self.viewport().update()

    def _marks_for(self, chart: Chart, number: int, x: np.ndarray) -> list[Any]:
        series = chart.series[number]
        colour, y = self.colours.series[series.style % len(self.colours.series)], series.values[x]
        scored = np.isfinite(y)
        if not scored.any():
            return []
        if chart.bars:
            width, heights = 0.7 / len(chart.series), y[scored]
            less, *_, more = self.colours.scales["diverging"]  # as in the text
            fills = [colour if len(chart.series) > 1 else more if h > 0 else less for h in heights]
            lefts, no_pen = x[scored] - 0.35 + number * width, pyqtgraph.mkPen(None)
            return [
                pyqtgraph.BarGraphItem(
                    x0=lefts, width=width, height=heights, brushes=fills, pen=no_pen
                )
            ]
        close = len(x) < 80
        pen = pyqtgraph.mkPen(colour, width=2 if close else 1)
        marks = [pyqtgraph.PlotCurveItem(x, y, pen=pen, connect="finite")]
        hollow = np.zeros(len(x), bool) if series.unknown is None else series.unknown[x]
        for which, fill in (
            (scored & ~hollow & close, colour),
            (scored & hollow, self.colours.surface),
        ):
            if which.any():
                symbol = _SYMBOLS[series.style % len(_SYMBOLS)]
                marks.append(
                    pyqtgraph.ScatterPlotItem(
                        x[which],
                        y[which],
                        symbol=symbol,
                        size=7,
                        brush=fill,
                        pen=colour,
                    )
                )
        return marks

    def _clicked(self, event: Any) -> None:
        self._pick(round(self._view.mapSceneToView(event.scenePos()).x()))

    def _pick(self, index: int) -> None:
        if self.chart and 0 <= index < self.chart.count:
            self.picked.emit(index)


def _round_ticks(low: float, high: float) -> np.ndarray:
    """Round numbers, about five, that take in a range."""
    high = high if high > low else low + 1
    magnitude = 10 ** math.floor(math.log10((high - low) / 4))
    step = next(magnitude * m for m in (1, 2, 5, 10) if (high - low) / (magnitude * m) <= 5)
    first, last = math.floor(low / step), math.ceil(high / step)
    return np.linspace(first * step, last * step, last - first + 1)
