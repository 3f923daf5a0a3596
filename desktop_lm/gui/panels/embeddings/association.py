"""The word embedding association test, on four lists of the user's."""

from functools import partial

import numpy as np

from desktop_lm.analysis.vectors.bias import Weat, known, weat
from desktop_lm.analysis.vectors.word_lists import parse_words
from desktop_lm.gui.examples import vector_examples
from desktop_lm.gui.exports import Export, FigureExport, TableExport
from desktop_lm.gui.panels.embeddings.study import Study
from desktop_lm.gui.panels.embeddings.view import View
from desktop_lm.gui.plot_figure import plot_figure
from desktop_lm.gui.widgets.controls import (
    after_typing,
    column,
    combo_box,
    label,
    row,
    text_box,
    titled,
)
from desktop_lm.gui.widgets.kept import Keys
from desktop_lm.gui.widgets.plot import Chart, Plot, Series
from desktop_lm.jobs import Job
from desktop_lm.text.tables import Columns

_LISTS = ("Targets X", "Targets Y", "Attributes A", "Attributes B")


class AssociationView(View):
    title, tip = "WEAT", "Are targets X closer to attributes A, and Y to B, than chance allows?"

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.boxes = [text_box(name, "", lines=4) for name in _LISTS]
        self.example = combo_box("Example", {name: (name, "") for name in vector_examples().weat})
        self.example.setMinimumWidth(260)
        self.verdict, self.remark, self.plot = (
            label(role="strong"),
            label(role="muted", wrap=True),
            Plot(),
        )
        self.result: Weat | None = None
        self._columns: Columns = {}
        self._made_for: object = None
        layout = column(
            row(self.example, None, self.verdict),
            row(*map(titled, self.boxes), spacing=10),
            self.plot,
            self.remark,
            spacing=10,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self._fill()
        after_typing(self.boxes, self.update_if_seen, 400)
        self.example.currentIndexChanged.connect(self._fill)

    def refresh(self) -> None:
        space, lists = self.study.space, [parse_words(box.toPlainText()) for box in self.boxes]
        if (wanted := (self.study.turn, lists)) == self._made_for:
            return
        self._made_for, self.result = wanted, None
        self.plot.show_chart(None)
        self.verdict.clear()
        self.remark.clear()
        missing: list[str] = []

        def work(_job: Job) -> tuple[Weat, list[list[str]]]:
            assert space is not None
            found = [known(space, each, missing) for each in lists]
            return weat(*found), [[word.text for word in each] for each in found]

        if space:
            self.runner.start(work, lambda result: self._show(*result, missing=missing))

    def kept(self) -> Keys:
        return {"weat": self.example, **dict(zip("xyab", self.boxes, strict=True))}

    def exports(self) -> list[Export]:
        columns, notes = (
            self._columns,
            f"{self.model} · {self.verdict.text()}. {self.remark.text()}",
        )
        figure = FigureExport("WEAT", partial(plot_figure, self.plot), notes)
        return [figure, TableExport("WEAT", lambda: [columns], notes)] if self.result else []

    def _fill(self) -> None:
        lists = vector_examples().weat[self.example.currentData()]
        for box, words in zip(self.boxes, lists, strict=True):
            box.setPlainText(words)

    def _show(self, result: Weat, lists: list[list[str]], *, missing: list[str]) -> None:
        self.result, (x, y, _, _) = result, lists
        self._columns = {
            "word": x + y,
            "list": ["X"] * len(x) + ["Y"] * len(y),
            "association": result.associations,
        }
        self.verdict.setText(f"Effect size {result.effect_size:.2f}, p = {result.p:.2g}")
        splits = f"all {result.splits:,}" if result.is_exact else f"{result.splits:,} random"
        left_out = f" Left out, as unknown: {', '.join(missing[:30])}." if missing else ""
        self.remark.setText(
            f"Lists of {', '.join(str(len(each)) for each in lists)} words. The effect is in "
            "sample standard deviations; p is one-sided, "
            f"over {splits} splits of the targets.{left_out}"
        )
        is_x = np.arange(len(x + y)) < len(x)
        series = [
            Series(name, np.where(own, result.associations, np.nan), style=style)
            for style, (name, own) in enumerate(((_LISTS[0], is_x), (_LISTS[1], ~is_x)))
        ]
        self.plot.show_chart(
            Chart("Closer to A (above 0) or to B", series, (x + y).__getitem__, bars=True)
        )
