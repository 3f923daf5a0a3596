"""The right-hand pane: the answer to the question."""

from desktop_lm.gui.exports import Export, TableExport
from desktop_lm.gui.panels.embeddings.study import Study
from desktop_lm.gui.theme import reading_font
from desktop_lm.gui.widgets.bars import Bar, Bars
from desktop_lm.gui.widgets.controls import ElidedLabel, label, tooltip
from desktop_lm.gui.widgets.views import SidePane
from desktop_lm.text.tokens import visible

_MOST = 19
_HEADINGS = {
    "word": "Nearest {UNITS}, by cosine",
    "sum": "Nearest to the sum, by {METHOD}",
    "pairs": "Cosine with the mean direction",
    "set": "Cosine with the mean of them all",
}


class Results(SidePane):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study, self._targets = study, list[str]()
        self.title, self.heading = ElidedLabel(), ElidedLabel("heading")
        self.title.setFont(reading_font(26))
        self.subtitle, self.remark = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self.bars = Bars(3, lambda value: f"{value:.3f}".replace("-", "−"))
        self.bars.setAccessibleName("The answer")
        self.bars.setToolTip(tooltip("Click a word to ask about it."))
        self.fill(self.title, self.subtitle, 10, self.heading, self.bars, 4, self.remark, None)
        self.bars.picked.connect(lambda place: study.ask_about(self._targets[place[0]]))
        study.answered.connect(self._refresh)

    def exports(self) -> list[Export]:
        space, answer = self._study.space, self._study.answer
        if not space or not answer or not answer.hits:
            return []
        notes = (
            f"{space.name} · {self._study.query} · {self.heading.text().lower()}. {answer.remark()}"
        )
        return [TableExport("Nearest words", lambda: [answer.columns()], notes)]

    def _refresh(self) -> None:
        space, answer = self._study.space, self._study.answer
        for each in (self.title, self.heading, self.subtitle, self.remark):
            each.clear()
        self.bars.show_bars([])
        if not space or not answer:
            return
        if answer.hits:
            self._targets = [hit.word for hit in answer.hits]
            rows = [
                (visible(hit.word, spaces=False), hit.similarity, hit.excluded)
                for hit in answer.hits
            ]
        else:
            self._targets = [word.text for word in answer.words][
                :: 2 if answer.kind == "pairs" else 1
            ]
            rows = [
                (*each, False)
                for each in zip(answer.labels, answer.typicality.tolist(), strict=True)
            ]
        first = next((index for index, (_, _, out) in enumerate(rows) if not out), -1)
        marked = (
            first
            if answer.kind == "sum"
            else answer.typicality.argmin()
            if len(rows) > 2 and not answer.hits
            else -1
        )
        self.bars.show_bars(
            [
                Bar(
                    (index,), f"({text})" if out else text, value, marked=index == marked, faint=out
                )
                for index, (text, value, out) in enumerate(rows[:_MOST])
            ]
        )
        self.bars.fit()
        word = answer.words[0]
        titles = {
            "word": visible(word.text, spaces=False),
            "sum": rows[first][0] if first >= 0 else "",
        }
        self.title.setText(
            titles.get(
                answer.kind,
                f"{len(rows)} {'pairs' if answer.kind == 'pairs' else self._study.units}",
            )
        )
        if answer.kind == "word" and word.row is not None:
            self.subtitle.setText(f"Rank {word.row + 1:,} of {len(space):,}")
        elif answer.kind == "sum":
            self.subtitle.setText(self._study.query[:120])
        names = {"METHOD": answer.method, "UNITS": self._study.units.upper()}
        self.heading.setText(_HEADINGS[answer.kind].upper().format_map(names))
        self.remark.setText(answer.remark()[:400])
