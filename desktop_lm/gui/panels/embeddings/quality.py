"""Tests of quality: analogies by section, and people's ratings of similarity."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from desktop_lm.analysis.vectors.quality import COMMONEST, Report, run_test
from desktop_lm.gui import dialogs
from desktop_lm.gui.exports import Export, TableExport
from desktop_lm.gui.panels.embeddings.study import Study
from desktop_lm.gui.panels.embeddings.view import View
from desktop_lm.gui.widgets.controls import add_action, column, label, menu_button, row, spin_box
from desktop_lm.gui.widgets.kept import Keys
from desktop_lm.gui.widgets.table import Table
from desktop_lm.jobs import Job
from desktop_lm.library import catalogue
from desktop_lm.places import RESOURCES

_OWN = RESOURCES / "analogies.txt"


class TestsView(View):
    title, tip = "Tests", "Score the vectors on a file of analogies, or of rated pairs of words."

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.table, self.notes = Table("Results"), label(role="muted", wrap=True)
        self.test_button = menu_button("", self._fill)
        self.commonest = spin_box("Words used", 100, 10_000_000, COMMONEST, suffix=" words")
        self.commonest.setGroupSeparatorShown(True)
        self.commonest.setSingleStep(10_000)
        self.commonest.setKeyboardTracking(False)
        self._title, self._path = "A few analogies", _OWN
        self._made_for: object = None
        top = row(self.test_button, None, label("Among the commonest"), self.commonest)
        self.setLayout(layout := column(top, self.table, self.notes, spacing=10))
        layout.setStretch(1, 1)
        self.commonest.valueChanged.connect(self.update_if_seen)

    def choose(self, title: str, path: Path) -> None:
        self._title, self._path, self._made_for = title, path, None
        self.refresh()

    def get(self, item: catalogue.Item) -> None:
        """Download it, if the library does not have it yet."""

        def work(job: Job) -> Path:
            if not item.folder.exists():
                catalogue.get(item, None, job)
            return catalogue.test_file(item.id)

        self.runner.start(work, partial(self.choose, item.name))

    def refresh(self) -> None:
        space, method, commonest = self.study.space, self.study.method, self.commonest.value()
        self.test_button.setText(self._title.replace("&", "&&"))
        if (wanted := (self.study.turn, method, commonest)) != self._made_for:
            self._made_for = wanted
            self._show(Report({}, ""))
            if space:
                work = partial(run_test, space, self._path, method=method, commonest=commonest)
                self.runner.start(work, self._show)

    def kept(self) -> Keys:
        return {"commonest": self.commonest}

    def exports(self) -> list[Export]:
        columns = self.table.columns
        return (
            [TableExport("Test results", lambda: [columns], self.notes.text())] if columns else []
        )

    def _show(self, report: Report) -> None:
        self.table.show_columns(report.columns, {"spearman": "Spearman's ρ", "p": "p"})
        self.notes.setText(report.conventions)

    def _ask_for_file(self) -> None:
        if path := dialogs.ask_to_open(self, "Open a test", "Tests (*.txt *.tsv *.csv)"):
            self.choose(path.name, path)

    def _fill(self, menu: QMenu) -> None:
        add_action(menu, "A few analogies", partial(self.choose, "A few analogies", _OWN))
        for item in filter(lambda item: item.kind == "test", catalogue.items()):
            size = "" if item.folder.exists() else f"\tdownload {item.size / 1e3:,.0f} kB"
            tip = f"{item.about}.\n{item.credit}."
            add_action(menu, item.name + size, partial(self.get, item), tip=tip)
        menu.addSeparator()
        add_action(menu, "A file of your own…", self._ask_for_file)
