"""Estimates with their intervals: down a list of categories, or along regions or a number."""

from itertools import product

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from desktop_lm.analysis.findings import Chart, Series
from desktop_lm.arrays import Floats
from desktop_lm.gui import theme
from desktop_lm.gui.figures import Figure
from desktop_lm.gui.widgets.canvas import KEY_SYMBOLS, round_ticks
from desktop_lm.gui.widgets.curves import short_number
from desktop_lm.gui.widgets.picture import CENTRE, LEFT, RIGHT, Picture, write

_MOST_FACETS, _LINE = 4, 18
Ticks = list[tuple[float, str]]


class Estimates(Picture):
    def __init__(self) -> None:
        super().__init__("The chart")
        self.chart: Chart | None = None

    @property
    def is_empty(self) -> bool:
        return self.chart is None

    def show_chart(self, chart: Chart | None) -> None:
        self.chart, height = chart, 170
        if chart and chart.style == "intervals":
            height = 5 * _LINE + 6 + len(chart.categories) * max(_LINE, 7 * len(_names(chart)) + 6)
        self.setMinimumHeight(height)
        self.update()

    def figure(self) -> Figure:
        """Of a shape fit for a page, however the window has squeezed the chart."""
        assert self.chart is not None
        copy, is_list = Estimates(), self.chart.style == "intervals"
        copy.show_chart(self.chart)
        copy.resize(
            min(400 + 240 * len(self.chart.facets), 1100),
            5 * _LINE + 30 * len(self.chart.categories) if is_list else 400,
        )
        return Picture.figure(copy)

    def draw(self, painter: QPainter, colours: theme.Theme) -> None:
        assert self.chart is not None
        chart, is_list = self.chart, self.chart.style == "intervals"
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        facets = list(chart.facets.items())[:_MOST_FACETS]
        every = [each for _, own in facets for each in own]
        ticks = _ticks(
            [values for each in every for values in (each.y, each.low, each.high)],
            chart.limits,
            chart.reference,
            is_log="y" in chart.logarithmic,
        )
        along = (
            _ticks([each.x for each in every], is_log="x" in chart.logarithmic)
            if not chart.categories
            else []
        )
        top = self._draw_key(painter, chart, colours) + _LINE * any(title for title, _ in facets)
        top += (gap := (_LINE - 4) * _is_tall(chart))
        widest = max(map(painter.fontMetrics().horizontalAdvance, chart.categories), default=0)
        left = min(widest + 14, self.width() * 0.42) if is_list else 44
        height = self.height() - top - (_LINE + 4 if is_list else 2 * _LINE + 4)
        height = min(height, 44 * len(chart.categories)) if is_list else height
        width = (self.width() - left) / max(len(facets), 1)
        for number, (title, series) in enumerate(facets):
            frame = QRectF(left + number * width + 4, top, width - 28, height)
            painter.setPen(QColor(colours.text))
            write(
                painter,
                QRectF(frame.left(), top - gap - _LINE - 2, frame.width(), _LINE),
                CENTRE,
                title,
            )
            axes = _Axes(chart, frame, ticks, along)
            axes.draw(painter, colours, is_first=not number)
            for each in series:
                axes.draw_series(painter, each, colours)

    def _draw_key(self, painter: QPainter, chart: Chart, colours: theme.Theme) -> int:
        """The measure, and the series' names. Gives the y below them."""
        painter.setPen(QColor(colours.text))
        painter.setFont(theme.small_font(13, QFont.Weight.DemiBold))
        title = chart.measure[:1].upper() + chart.measure[1:]
        painter.drawText(QRectF(0, 0, self.width(), _LINE), LEFT, title)
        x, y = painter.fontMetrics().horizontalAdvance(title) + 18, 0
        painter.setFont(theme.small_font())
        for style, name in enumerate(_names(chart)):
            entry = f"{KEY_SYMBOLS[style % len(KEY_SYMBOLS)]} {name}" * bool(name)
            width = min(painter.fontMetrics().horizontalAdvance(entry), 340)
            x, y = (x, y) if x + width < self.width() else (0, y + _LINE)
            painter.setPen(QColor(_colour(style, colours)))
            write(painter, QRectF(x, y, width + 2, _LINE), LEFT, entry)
            x += width + 14
        return y + _LINE + 10


class _Axes:
    def __init__(self, chart: Chart, frame: QRectF, ticks: Ticks, along: Ticks) -> None:
        self._chart, self._frame, self._ticks, self._along = chart, frame, ticks, along
        self._is_list, self._taken = chart.style == "intervals", list[QRectF]()
        self._range = (
            (along[0][0], along[-1][0]) if along else (-0.5, max(len(chart.categories), 1) - 0.5)
        )

    def point(self, x: float, y: float) -> QPointF:
        frame, (first, last), low, high = (
            self._frame,
            self._range,
            self._ticks[0][0],
            self._ticks[-1][0],
        )
        along, up = (x - first) / (last - first), (y - low) / (high - low)
        across, down = (up, along) if self._is_list else (along, 1 - up)
        return QPointF(frame.left() + across * frame.width(), frame.top() + down * frame.height())

    def draw(self, painter: QPainter, colours: theme.Theme, *, is_first: bool) -> None:
        chart, frame, (first, last) = self._chart, self._frame, self._range
        low, high, count = self._ticks[0][0], self._ticks[-1][0], len(chart.categories)
        for band in range(0, count, 2) if self._is_list else [chart.marked] * (chart.marked >= 0):
            painter.fillRect(
                QRectF(self.point(band - 0.5, low), self.point(band + 0.5, high)).normalized(),
                QColor(colours.side),
            )
        for value, text in self._ticks:
            painter.setPen(QColor(colours.line))
            painter.drawLine(rule := QLineF(self.point(first, value), self.point(last, value)))
            painter.setPen(QColor(colours.muted))
            if self._is_list:
                for y in [frame.bottom() + 2, frame.top() - _LINE][: 1 + _is_tall(chart)]:
                    painter.drawText(QRectF(rule.x2() - 30, y, 60, _LINE), CENTRE, text)
            elif is_first:
                painter.drawText(QRectF(0, rule.y1() - 9, frame.left() - 8, _LINE), RIGHT, text)
        if chart.reference is not None:
            painter.setPen(QPen(QColor(colours.muted), 1, Qt.PenStyle.DashLine))
            painter.drawLine(self.point(first, chart.reference), self.point(last, chart.reference))
        painter.setPen(QColor(colours.text))
        room = frame.width() / max(count or len(self._along), 1)
        is_crowded = any(
            painter.fontMetrics().horizontalAdvance(each) > room for each in chart.categories
        )
        for place, name in self._along or enumerate(chart.categories):
            spot = self.point(place, low)
            if not self._is_list:
                drop, reach = (
                    (14 * (place % 2), room * 0.95) if is_crowded else (0, max(room / 2, 24))
                )
                write(
                    painter,
                    QRectF(spot.x() - reach, frame.bottom() + 4 + drop, 2 * reach, _LINE),
                    CENTRE,
                    name,
                )
            elif is_first:
                write(painter, QRectF(0, spot.y() - 9, frame.left() - 10, _LINE), RIGHT, name)
        if not self._is_list and not is_crowded:
            painter.setPen(QColor(colours.muted))
            write(
                painter,
                QRectF(frame.left(), frame.bottom() + _LINE + 4, frame.width(), _LINE),
                CENTRE,
                chart.across,
            )

    def draw_series(self, painter: QPainter, series: Series, colours: theme.Theme) -> None:
        names, known = _names(self._chart), np.isfinite(series.y)
        if series.labels:
            self._draw_labels(painter, series, colours)
            return
        if series.is_cloud:
            (faint := QColor(colours.muted)).setAlphaF(0.4)
            painter.setPen(QPen(faint, 3, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(
                [
                    self.point(*each)
                    for each in zip(series.x[known].tolist(), series.y[known].tolist(), strict=True)
                ]
            )
            return
        style = names.index(series.name)
        is_plain = self._along or (series.low is None and not self._is_list)
        spread = 0 if is_plain else (0.7 if self._is_list else 0.3) / len(names)
        x, colour = (
            series.x + (style - (len(names) - 1) / 2) * spread,
            QColor(_colour(style, colours)),
        )
        points = [
            self.point(*each)
            for each in zip(x[known].tolist(), series.y[known].tolist(), strict=True)
        ]
        painter.setPen(QPen(colour, 1.3))
        if series.low is not None and series.high is not None:
            for place, low, high in np.column_stack([x, series.low, series.high])[
                np.isfinite(series.low + series.high)
            ].tolist():
                painter.drawLine(self.point(place, low), self.point(place, high))
        if not self._is_list:
            painter.setPen(QPen(colour, 1.8))
            painter.drawPolyline(points)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        for point in points if series.marks else ():
            corners, turn = _SHAPES[style % len(_SHAPES)]
            if corners:
                painter.drawPolygon(
                    [
                        point + QLineF.fromPolar(4.8, turn + 360 * n / corners).p2()
                        for n in range(corners)
                    ]
                )
            else:
                painter.drawEllipse(point, 3.7, 3.7)

    def _draw_labels(self, painter: QPainter, series: Series, colours: theme.Theme) -> None:
        """Each where it covers no other, if there is such a place beside its point."""
        for x, y, text in zip(series.x.tolist(), series.y.tolist(), series.labels, strict=True):
            point, width = self.point(x, y), painter.fontMetrics().horizontalAdvance(text[:24]) + 2
            corners = product((5, -width - 4), (-15, 0))
            areas = (QRectF(point.x() + dx, point.y() + dy, width, 15) for dx, dy in corners)
            inside = filter(self._frame.adjusted(0, -12, 24, 0).contains, areas)
            if area := next((a for a in inside if not any(map(a.intersects, self._taken))), None):
                self._taken.append(area)
                painter.setPen(QPen(QColor(colours.accent), 6, c=Qt.PenCapStyle.RoundCap))
                painter.drawPoint(point)
                painter.setPen(QColor(colours.text))
                painter.drawText(area, LEFT, text[:24])


_SHAPES = ((0, 0), (4, 45), (4, 0), (3, 270), (5, 90), (6, 90))  # as in the key


def _is_tall(chart: Chart) -> bool:
    """It may have to be scrolled, and so has its scale at the top too."""
    return chart.style == "intervals" and len(chart.categories) > 8


def _names(chart: Chart) -> list[str]:
    return list(
        dict.fromkeys(
            each.name for own in chart.facets.values() for each in own if not each.is_cloud
        )
    )


def _colour(style: int, colours: theme.Theme) -> str:
    """Past the sixth, colours and shapes come round in other pairings."""
    return colours.series[(style + style // len(colours.series)) % len(colours.series)]


def _ticks(
    arrays: list[Floats | None],
    limits: tuple[float, float] | None = None,
    including: float | None = None,
    *,
    is_log: bool = False,
) -> Ticks:
    values = np.concatenate(
        [
            [np.nan if including is None else including],
            *(each for each in arrays if each is not None),
        ]
    )
    values = values[np.isfinite(values)]
    low, high = limits or ((values.min(), values.max()) if len(values) else (0, 1))
    if is_log:
        powers = 10.0 ** np.arange(np.floor(low), np.ceil(high) + 2)
        steps = np.log10(np.outer(powers, [1, 2, 5] if high - low < 2 else [1]).ravel())
        first = int(np.searchsorted(steps, low + 1e-9)) - 1
        steps = steps[first : max(int(np.searchsorted(steps, high - 1e-9)), first + 1) + 1]
        return [(each, short_number(round(10**each, 9))) for each in steps.tolist()]
    return [(value, short_number(value).replace("-", "−")) for value, _ in round_ticks(low, high)]
