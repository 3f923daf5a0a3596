"""One of an experiment's tables, with its chart; or its methods paragraph."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from desktop_lm.analysis.experiments import methods
from desktop_lm.analysis.experiments.analyses import ANALYSES, analyse
from desktop_lm.analysis.experiments.running import Results
from desktop_lm.analysis.findings import Finding
from desktop_lm.errors import UserError
from desktop_lm.gui.exports import Export, TableExport, TextExport
from desktop_lm.gui.panels.experiments.lab import Lab
from desktop_lm.gui.runner import Inquiry
from desktop_lm.gui.theme import reading_font
from desktop_lm.gui.widgets.controls import button, column
from desktop_lm.gui.widgets.editor import check_size
from desktop_lm.gui.widgets.finding_pane import FindingPane

METHODS = "methods"


class ResultsView(QWidget):
    opened = Signal(str, int, bool)
    """With a text, an offset, and whether to look inside."""

    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self._lab, self.analysing = lab, Inquiry[Finding](self)
        self._wanted: tuple[str, int | None] = ("", None)
        self._asked: tuple[object, ...] = ()
        self.methods = QPlainTextEdit(readOnly=True)
        self.methods.setAccessibleName("The methods paragraph")
        self.methods.setFont(reading_font(15))
        self.read_button = button("Open in Read", partial(self._open, inside=False))
        self.inside_button = button("Look inside", partial(self._open, inside=True))
        self.pane = FindingPane(self.read_button, self.inside_button)
        self.table = self.pane.table
        self.setLayout(column(self.pane, self.methods))
        self.analysing.answered.connect(self._refresh)
        self.analysing.failed.connect(lab.failed)
        self.table.row_opened.connect(lambda: self._open(inside=False))
        self.table.row_chosen.connect(self._enable)

    @property
    def finding(self) -> Finding | None:
        return self.pane.finding

    def show_table(self, name: str, suite: int | None) -> None:
        """Of one suite, or of all."""
        self._wanted = name, suite
        self._refresh()

    def exports(self) -> list[Export]:
        if not (results := self._results):
            return []
        name, spared, notes = (
            self._wanted[0],
            tuple(self._lab.sources),
            methods.conventions(results),
        )
        found = self.pane.exports(ANALYSES[name].title, notes, spared) if name in ANALYSES else []
        for whole in ("scores", "sheet"):
            if whole != name and any(map(ANALYSES[whole].suits, results.suites)):
                make = partial(lambda own: [analyse(results, own).columns], whole)
                found.append(TableExport(ANALYSES[whole].title, make, notes, spared))
        return [*found, TextExport("Methods", methods.paragraph(results), spared)]

    @property
    def _results(self) -> Results | None:
        results, suite = self._lab.results, self._wanted[1]
        return results.only(suite) if results and suite is not None else results

    def _refresh(self) -> None:
        name, latest, results = self._wanted[0], self._lab.results, self._results
        self.pane.setVisible(name != METHODS)
        self.methods.setVisible(name == METHODS)
        if name == METHODS:
            self.methods.setPlainText(methods.paragraph(results) if results else "")
        if not (latest and results and name in ANALYSES):
            self._asked = ()
            self.analysing.drop()
            self._show(None)
            return
        # While scores stream in, the last table stands until the next is ready.
        subject = self._wanted, latest.suites, latest.models, latest.options
        if subject != self._asked:
            self._show(None)
        elif self.analysing.answer:
            self._show(self.analysing.answer)
        if subject != self._asked or not self.analysing.is_busy:
            self._asked = subject
            if found := self.analysing.ask(
                (self._wanted, latest), lambda _: analyse(results, name)
            ):
                self._show(found)

    def _show(self, finding: Finding | None) -> None:
        is_one = self._wanted[1] is not None or len(self._lab.suites) == 1
        self.pane.show_finding(finding, ["suite"] * (is_one and self._wanted[0] != "sheet"))
        self.table.show_message("Scoring…" * self._lab.runner.is_busy)
        self._enable()

    def _enable(self) -> None:
        for each in (self.read_button, self.inside_button):
            each.setVisible(bool(self.finding and self.finding.opens))
            each.setEnabled(self.table.chosen is not None)

    def _open(self, *, inside: bool) -> None:
        if self.finding and self.finding.opens and (chosen := self.table.chosen) is not None:
            text, offset = self.finding.opens(chosen)
            try:
                self.opened.emit(
                    check_size(text), offset, inside
                ) if text else self._lab.failed.emit("That row has no text that can be scored.")
            except UserError as error:
                self._lab.failed.emit(str(error))
