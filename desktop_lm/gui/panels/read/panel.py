"""The views under the text: by word, differences, the context curve, the chain rule, and why."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from desktop_lm.analysis.comparison import Comparison
from desktop_lm.analysis.context_curve import ContextCurve, context_curves
from desktop_lm.analysis.reports import curve_columns, difference_columns
from desktop_lm.gui.exports import Export, FigureExport, TableExport
from desktop_lm.gui.panels.panel import Panel
from desktop_lm.gui.panels.read import charts
from desktop_lm.gui.panels.read.chain_rule import ChainRule
from desktop_lm.gui.plot_figure import plot_figure
from desktop_lm.gui.text_area import TextArea
from desktop_lm.gui.widgets.controls import column, row, tab_bar, tooltip
from desktop_lm.gui.widgets.plot import Plot
from desktop_lm.gui.workspace import Workspace

if TYPE_CHECKING:
    from desktop_lm.gui.panels.read.why import Why

BY_WORD, DIFFERENCES, CONTEXT, CHAIN_RULE, WHY = range(5)
_VIEWS = {
    "By word": "Click a point to select its word. Drag to move, and scroll to zoom.",
    "Differences": "Where the compared models disagree.",
    "Context": "How the selected word's surprisal changes as the model sees more of the text.",
    "Chain rule": "How the words' probabilities multiply into that of the text.",
    "Why?": "Under an n-gram model: the counts, the arithmetic, and the lines of the corpus.",
}


class ReadPanel(Panel):
    title = "Read"

    def __init__(self, workspace: Workspace, text_area: TextArea) -> None:
        super().__init__(workspace, text_area)
        self.views = tab_bar(list(_VIEWS), "views")
        for number, tip in enumerate(_VIEWS.values()):
            self.views.setTabToolTip(number, tooltip(tip))
        self.plot, self.chain_rule, self._stack = Plot(), ChainRule(), QStackedWidget()
        self._stack.addWidget(self.plot)
        self._stack.addWidget(self.chain_rule)
        self.setLayout(column(row(self.views, None), self._stack, spacing=8))
        self.curves: list[ContextCurve] = []
        self._curves_for: object = None
        self.plot.picked.connect(self._pick)
        self.chain_rule.picked.connect(text_area.go_to)
        for change in (workspace.read, workspace.selected, workspace.options_changed):
            change.connect(self._refresh)
        self.views.currentChanged.connect(self._refresh)
        self.views.currentChanged.connect(
            lambda view: self.wants_room.emit(0.4) if view == WHY else None
        )

    @cached_property
    def why(self) -> "Why":
        from desktop_lm.gui.panels.read.why import Why  # not needed to open the window

        self._stack.addWidget(why := Why(self.workspace))
        return why

    def showEvent(self, _event: QShowEvent) -> None:
        self._refresh()

    def hideEvent(self, _event: QHideEvent) -> None:
        """Let go of the reading, and with it of models that may have been closed."""
        self._drop_curves()
        self.plot.show_chart(None)
        self.chain_rule.show_steps(None, "bits", None)

    def exports(self) -> list[Export]:
        comparison, view = self.workspace.comparison, self.views.currentIndex()
        if view == WHY:
            return self.why.exports()
        if comparison is None or view == CHAIN_RULE or self.plot.chart is None:
            return []
        notes, unit = "\n".join(self.workspace.conventions()), self.workspace.options.unit
        found: list[Export] = [FigureExport("Plot", partial(plot_figure, self.plot), notes)]
        if view == CONTEXT and not self.runner.is_busy:
            found.append(
                TableExport("Context curve", partial(curve_columns, self.curves, unit), notes)
            )
        if view == DIFFERENCES and comparison.is_complete:
            found.append(
                TableExport("Differences", partial(difference_columns, comparison, unit), notes)
            )
        return found

    def _pick(self, index: int) -> None:
        if self.views.currentIndex() != CONTEXT:
            self.text_area.go_to(index)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        workspace, view = self.workspace, self.views.currentIndex()
        comparison, index, options = workspace.comparison, workspace.index, workspace.options
        self._stack.setCurrentWidget(
            self.why if view == WHY else self.chain_rule if view == CHAIN_RULE else self.plot
        )
        if view != CONTEXT or index is None:
            self._drop_curves()
        if view == WHY:
            self.why.refresh()
        elif view == CHAIN_RULE:
            self.chain_rule.show_steps(comparison, options.unit, index)
        elif comparison is None or index is None:
            self.plot.show_chart(
                None, message="There is no text to plot yet." if comparison else ""
            )
        elif view == CONTEXT:
            self._trace_context(comparison, index)
        elif view == BY_WORD:
            self.plot.show_chart(
                charts.by_word(comparison, options.own_measure, options.unit), index
            )
        elif len(comparison.readings) < 2:
            self.plot.show_chart(None, message="Choose another model under “Compare with…”.")
        elif comparison.level == "pieces":
            self.plot.show_chart(None, message="Models share words, not pieces. Switch to Words.")
        else:
            self.plot.show_chart(charts.differences(comparison, options.unit), index)

    def _trace_context(self, comparison: Comparison, index: int) -> None:
        word = comparison.readings[0].strings(comparison.units.spans[[index]])[0].strip()

        def show(curves: list[ContextCurve]) -> None:
            self.curves = curves
            chart = charts.by_context(curves, word, self.workspace.options.unit) if curves else None
            self.plot.show_chart(chart, message="Varying the context…")

        question = ([each.layout for each in comparison.readings], comparison.level, index)
        if question == self._curves_for:
            show(self.curves)
            return
        self._curves_for = question
        show([])
        self.runner.start(partial(context_curves, comparison, index), show)

    def _drop_curves(self) -> None:
        self.runner.cancel()
        self._curves_for = None
