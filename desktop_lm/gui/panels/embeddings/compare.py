"""Two models: a word's neighbours in each, and the words that moved most between them."""

from functools import partial
from pathlib import Path

from desktop_lm.analysis.vectors.drift import moved_most
from desktop_lm.analysis.vectors.queries import ask
from desktop_lm.errors import UserError
from desktop_lm.gui.exports import Export, TableExport
from desktop_lm.gui.panels.embeddings.study import Study
from desktop_lm.gui.panels.embeddings.view import View
from desktop_lm.gui.runner import Runner
from desktop_lm.gui.widgets.controls import column, combo_box, label, refill, row
from desktop_lm.gui.widgets.kept import Keys
from desktop_lm.gui.widgets.table import Table
from desktop_lm.jobs import Job
from desktop_lm.library.shelf import Entry
from desktop_lm.library.spaces import open_space, tables_of
from desktop_lm.runtime.vectors.space import Space
from desktop_lm.text.tables import Columns

_NEIGHBOURS = 6


class CompareView(View):
    title, tip = (
        "Compare",
        "This model against another. To compare two corpora, train vectors on each.",
    )

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.other, self._asker = combo_box("Compare with", {}), Runner(self)
        self.sides, self.moved = Table("Neighbours in each"), Table("Moved most")
        self.remark, self.method = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self._second: Space | None = None
        self._pair: object = None
        self.other.setMinimumWidth(240)
        self.sides.fit_rows(_NEIGHBOURS, least=_NEIGHBOURS)
        top = row(label("Compare with"), self.other, 8, self.remark)
        top.setStretch(3, 1)
        self.setLayout(
            layout := column(
                top, self.sides, 4, label("Moved most", "heading"), self.method, self.moved
            )
        )
        layout.setStretch(5, 1)
        self.other.activated.connect(self.update_if_seen)
        self.moved.picked.connect(study.ask_about)
        self._asker.failed.connect(self.remark.setText)

    def forget(self) -> None:
        self._asker.cancel()
        self._second = self._pair = None
        self.runner.cancel()
        for each in (self.sides, self.moved):
            each.show_columns({})
        self.method.clear()

    def refresh(self) -> None:
        study = self.study
        others = [
            each for each in study.workspace.entries if each != study.entry and tables_of(each)
        ]
        others.sort(key=lambda each: (each.predicts, each.is_starter))  # the user's vectors first
        refill(
            self.other,
            {
                each.name: str(each.folder)
                for each in others
                if each.manifest and each.manifest.tokeniser.split != "chars"
            },
        )
        if (pair := (study.turn, self.other.currentData())) != self._pair:
            self.forget()
            if study.space and self.other.count():
                self._pair = pair
                self.runner.start(
                    partial(_align, study.space, Path(self.other.currentData())), self._show
                )
        self._ask()

    def kept(self) -> Keys:
        return {"against": self.other}

    def exports(self) -> list[Export]:
        notes = f"First: {self.model}. Second: {self.other.currentText()}."
        tables = {
            "Neighbours in each": (self.sides.columns, notes),
            "Moved most": (self.moved.columns, f"{notes} {self.method.text()}"),
        }
        return [
            TableExport(title, partial(list, [columns]), about)
            for title, (columns, about) in tables.items()
            if columns
        ]

    def _show(self, result: Space | str | tuple[Columns, int]) -> None:
        if isinstance(result, Space):
            self._second = result
            self._ask()
        elif isinstance(result, str):
            self.method.setText(result)
        else:
            titles = {
                "neighbours_in_first": self.model,
                "neighbours_in_second": self.other.currentText(),
            }
            self.moved.show_columns(result[0], titles)
            self.method.setText(
                f"Of {result[1]:,} words common in both, after Procrustes alignment. Distance is 1 "
                "less the cosine; two runs on one corpus differ too."
            )

    def _ask(self) -> None:
        spaces, query, method = (
            (self.study.space, self._second),
            self.study.query,
            self.study.method,
        )
        self.remark.clear()
        self.sides.show_columns({})

        def work(_job: Job) -> Columns:
            columns: Columns = {}
            for side, space in zip(("first", "second"), spaces, strict=True):
                assert space is not None
                answer = ask(space, query, method, _NEIGHBOURS)
                if not answer.hits:
                    raise UserError("Ask about one word, or a sum, to see its neighbours in each.")
                columns[side], columns[f"{side}_similarity"] = answer.columns().values()
            return columns

        if all(spaces) and query.strip():
            titles = {"first": self.model, "second": self.other.currentText()}
            titles |= {f"{side}_similarity": "Similarity" for side in titles}
            self._asker.start(work, lambda columns: self.sides.show_columns(columns, titles))
        else:
            self._asker.cancel()


def _align(first: Space, folder: Path, job: Job) -> tuple[Columns, int] | str:
    second = open_space(Entry.at(folder))
    job.offer(lambda: second, urgent=True)
    try:
        return moved_most(first, second, job)
    except UserError as error:
        return str(error)
