"""How far words lean along a direction, and what is left of that after hard debiasing."""

from functools import partial

from desktop_lm.analysis.vectors import bias
from desktop_lm.analysis.vectors.leaning import Leaning, leaning
from desktop_lm.analysis.vectors.word_lists import parse_pairs, parse_words
from desktop_lm.gui.examples import vector_examples
from desktop_lm.gui.exports import Export, FigureExport, TableExport
from desktop_lm.gui.panels.embeddings.study import Study
from desktop_lm.gui.panels.embeddings.view import View
from desktop_lm.gui.plot_figure import plot_figure
from desktop_lm.gui.widgets.controls import (
    after_typing,
    button,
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
from desktop_lm.library.shelf import Entry
from desktop_lm.library.spaces import open_space

_MEASURES = {
    "lean": ("Each word's own lean", "Its cosine with the direction that the pairs define."),
    "company": ("Its neighbours' lean", "The share of its 100 neighbours that leant that way."),
}


class BiasView(View):
    title, tip = "Bias", "Project words on a direction, such as from he to she, and take it out."

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        example = vector_examples().bias
        self.pairs = text_box("Pairs that define the direction", example.pairs, lines=4)
        self.words = text_box("Words to measure", example.words, lines=4)
        self.spared = text_box("Words that debiasing spares", example.spared, lines=4)
        self.measure, self.plot = combo_box("Measure", _MEASURES), Plot()
        self.measure.setMinimumWidth(200)
        self.remark = label(role="muted", wrap=True)
        tip = "Hard debiasing. It adds a new model to the library, and leaves this one as it is."
        self.debias_button = button("Remove the direction", self._debias, tip=tip)
        self.result: Leaning | None = None
        self._after: Entry | None = None
        self._made_for: object = None
        layout = column(
            row(*map(titled, (self.pairs, self.words, self.spared)), spacing=10),
            row(self.measure, None, self.debias_button),
            self.plot,
            self.remark,
            spacing=10,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        after_typing([self.pairs, self.words, self.spared], self.update_if_seen, 400)
        for change in (self.pairs.textChanged, self.spared.textChanged, study.opened):
            change.connect(self._drop_debiased)
        self.measure.currentIndexChanged.connect(self._draw)
        self.plot.picked.connect(
            lambda index: self.result and study.ask_about(self.result.words[index])
        )

    def refresh(self) -> None:
        self._after = self._after if self._after and self._after.folder.exists() else None
        space, after = self.study.space, self._after
        pairs, words = self.pairs.toPlainText(), self.words.toPlainText()
        if (wanted := (self.study.turn, pairs, words, after)) == self._made_for:
            return
        self._made_for = wanted
        self._show(None)
        if space:

            def work(job: Job) -> Leaning:
                debiased = open_space(after) if after else None
                return leaning(space, parse_pairs(pairs), parse_words(words), debiased, job)

            self.runner.start(work, self._show)

    def kept(self) -> Keys:
        return {
            "pairs": self.pairs,
            "measured": self.words,
            "spared": self.spared,
            "measure": self.measure,
        }

    def exports(self) -> list[Export]:
        if not (result := self.result):
            return []
        notes = f"{self.model} · direction from {self.pairs.toPlainText()}"
        return [
            FigureExport("Bias", partial(plot_figure, self.plot), notes),
            TableExport("Bias", lambda: [result.columns()], notes),
        ]

    def _drop_debiased(self) -> None:
        self._after = None

    def _debias(self) -> None:
        entry, space = self.study.entry, self.study.space
        pairs, spared = self.pairs.toPlainText(), parse_words(self.spared.toPlainText())
        assert entry is not None and space is not None
        self.debias_button.setEnabled(False)

        def work(job: Job) -> Entry:
            return bias.add_debiased(
                entry, space, bias.known_pairs(space, parse_pairs(pairs), []), spared, job
            )

        self.runner.start(work, self._debiased)

    def _debiased(self, entry: Entry) -> None:
        self._after = entry
        self.study.workspace.refresh_library()
        self.study.workspace.announced.emit(f"{entry.name} is in the library.")
        self.refresh()

    def _show(self, result: Leaning | None) -> None:
        self.result = result
        self.debias_button.setEnabled(result is not None and not self._after)
        self.remark.setText(result.remark() if result else "")
        self._draw()

    def _draw(self) -> None:
        if not (result := self.result):
            self.plot.show_chart(None)
            return
        is_own, (low, high) = self.measure.currentData() == "lean", result.ends
        values = result.leans if is_own else [100 * shares for shares in result.company]
        title = (
            f"Lean, from {low} (below 0) to {high}"
            if is_own
            else f"Neighbours leaning to {high} (%)"
        )
        names = ("Before", "After debiasing")
        series = [Series(names[style], each, style=style) for style, each in enumerate(values)]
        self.plot.show_chart(Chart(title, series, result.words.__getitem__, bars=True))
