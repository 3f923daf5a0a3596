"""The right-hand pane: the selected word, what the model expected there, and the totals."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea, QWidget

from desktop_lm.analysis.comparison import Comparison
from desktop_lm.analysis.conventions import Unit, probability_text
from desktop_lm.analysis.expectations import Alternative, expected, substitution
from desktop_lm.gui.measures import MEASURES, amount
from desktop_lm.gui.runner import Runner
from desktop_lm.gui.theme import reading_font
from desktop_lm.gui.widgets.bars import Bar, Bars
from desktop_lm.gui.widgets.controls import ElidedLabel, button, column, label, row, tooltip
from desktop_lm.gui.widgets.facts import Fact, Facts
from desktop_lm.gui.workspace import Workspace
from desktop_lm.runtime.model import role_of
from desktop_lm.text.segments import bare
from desktop_lm.text.tokens import visible

_ALTERNATIVES = 8
_MOST_PIECES = 12
_RAW = "The plain sum over its pieces, before the correction for leading spaces."
_PSEUDO = "Its surprisal when it is masked, given both of its sides. It is no part of a chain rule."
_PERPLEXITY = (
    "2 to the power of the mean surprisal in bits: as if choosing among this many equally likely "
    "options each time. The ends of sentences count, for a model that has them."
)


class Details(QScrollArea):
    substituted = Signal(object)
    """With the `Edit` that puts a clicked alternative in."""
    looked_up = Signal(str)
    looked_into = Signal()
    continued = Signal(int)
    """With the offset after which the model should write."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(widgetResizable=True)
        self._workspace, self._runner = workspace, Runner(self)
        self.word, self.pieces = ElidedLabel(), label(role="muted", wrap=True)
        self.word.setFont(reading_font(26))
        self.facts, self.totals, self.bars = Facts(), Facts(), Bars(_ALTERNATIVES)
        self.bars.setToolTip(tooltip("Click one to put it in the text."))
        self.bars.setAccessibleName("What the model expected")
        self.message, self.remark = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self._expected_heading = ElidedLabel("heading")
        self.continue_button = button(
            "Continue from here",
            self._continue,
            tip="Let the model write on after this word. The text as it stands is kept.",
        )
        self.neighbours_button = button(
            "Neighbours", self._look_up, tip="Similar words, in Embeddings."
        )
        self.inside_button = button(
            "Look inside",
            self.looked_into.emit,
            tip="The network's units or attention at this word.",
        )
        self._selection, self._whole, page = QWidget(), QWidget(), QWidget()
        self._selection.setLayout(
            column(
                *(self.word, self.pieces, 6, self.facts, 10),
                *(
                    self._expected_heading,
                    self.bars,
                    2,
                    row(self.continue_button, None),
                    row(self.inside_button, self.neighbours_button, None),
                ),
                spacing=4,
            )
        )
        self._whole.setLayout(column(label("Whole text", "heading"), self.totals, self.remark))
        page.setLayout(
            column(
                self.message,
                self._selection,
                self._whole,
                None,
                spacing=16,
                margins=(20, 12, 18, 12),
            )
        )
        self.setWidget(page)
        self.setObjectName("details")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._asked: object = None
        self.bars.picked.connect(self._substitute)
        for change in (workspace.read, workspace.selected, workspace.options_changed):
            change.connect(self._refresh)
        workspace.runner.busy_changed.connect(self._show_message)

    def _show_message(self) -> None:
        workspace = self._workspace
        waiting = "Reading…" if workspace.runner.is_busy else "There are no scores to show."
        empty = "The text is empty. Type a sentence, and each word's numbers appear here."
        self.message.setText(waiting if workspace.comparison is None else empty)
        shown = workspace.index is not None
        self._selection.setVisible(shown)
        self._whole.setVisible(shown)
        self.message.setVisible(not shown)

    def _refresh(self) -> None:
        workspace = self._workspace
        comparison, index, unit = workspace.comparison, workspace.index, workspace.options.unit
        self._show_message()
        if comparison is None or index is None:
            self._asked = None
            return
        self._describe(comparison, index, unit)
        self.totals.show_facts(_total_facts(comparison, unit))
        self.remark.setText(_remark(comparison))
        self.remark.setVisible(bool(self.remark.text()))
        self._ask(comparison, index)

    def _describe(self, comparison: Comparison, index: int, unit: Unit) -> None:
        reading, units = comparison.readings[0], comparison.units
        text = reading.strings(units.spans[[index]])[0]
        self.word.setText(text if comparison.level == "words" else visible(text))
        parts = [
            f"{visible(piece)}\u00a0({amount(bits, unit, 1).partition(' ')[0]})"
            for piece, bits in reading.pieces_between(units.first[index], units.end[index])
        ]
        listed = " + ".join(parts[:_MOST_PIECES]) + (" …" if len(parts) > _MOST_PIECES else "")
        notes = [f"{len(parts)} pieces: {listed}" if len(parts) > 1 else "One piece"]
        self.continue_button.setVisible(self._workspace.role != "fills")
        ids = reading.layout.ids[units.first[index] : units.end[index]]  # a word may have none
        if getattr(reading.model.tokeniser, "blank", -1) in ids[:1]:
            self.pieces.setText("A blank, for one piece. Click a word to put it in.")
            self.facts.show_facts([])
            return
        if units.unknown[index]:
            notes.append(
                f"Unknown to {reading.model.name}. The numbers are those of its one token for "
                "all unknown words."
            )
        self.pieces.setText("\n".join(notes) if parts else "The model's tokeniser ignores this.")
        self.facts.show_facts(_word_facts(comparison, index, unit))

    def _ask(self, comparison: Comparison, index: int) -> None:
        """Not while the model is writing, nor before the word is scored: it would slow both."""
        reading, token = comparison.readings[0], int(comparison.units.first[index])
        self._expected_heading.setText(f"What {reading.model.name} expected".upper())
        question = (reading.layout, token)
        if question == self._asked:
            return
        if self._workspace.is_held or math.isnan(comparison.units.surprisal_raw[index]):
            self._asked = None
            self._runner.cancel()
            self.bars.show_bars([])
            return
        self._asked, actual = question, tuple(reading.layout.ids[token : token + 8].tolist())

        def show(found: list[Alternative]) -> None:
            self.bars.show_bars(
                [
                    Bar(
                        each.tokens,
                        each.label,
                        each.probability,
                        marked=each.tokens == actual[: len(each.tokens)],
                    )
                    for each in found
                ]
            )

        self._runner.start(lambda _: expected(reading, token, _ALTERNATIVES), show)

    def _substitute(self, tokens: tuple[int, ...]) -> None:
        comparison, index = self._workspace.comparison, self._workspace.index
        if (
            comparison
            and index is not None
            and self._workspace.is_current
            and not self._runner.is_busy
        ):
            first, end = int(comparison.units.first[index]), int(comparison.units.end[index])
            self.substituted.emit(substitution(comparison.readings[0], first, end, tokens))

    def _look_up(self) -> None:
        self.looked_up.emit(bare(self.word.text().strip()))

    def _continue(self) -> None:
        comparison, index = self._workspace.comparison, self._workspace.index
        if comparison and index is not None and self._workspace.is_current:
            self.continued.emit(int(comparison.units.spans[index, 1]))


def _word_facts(comparison: Comparison, index: int, unit: Unit) -> list[Fact]:
    units, by_word = comparison.units, comparison.level == "words"
    surprisal, rank = float(units.surprisal[index]), float(units.rank[index])
    model = comparison.readings[0].model
    name, meaning = (
        ("Pseudo-surprisal", _PSEUDO)
        if role_of(model) == "fills"
        else ("Surprisal", MEASURES["surprisal"].meaning)
    )
    facts = [Fact(name, amount(surprisal, unit), meaning)]
    if by_word and comparison.readings[0].model.tokeniser.boundaries:
        facts.append(Fact("Uncorrected", amount(units.surprisal_raw[index], unit), _RAW))
    facts += [
        Fact(
            "Probability" if getattr(model, "is_proper", True) else "Score",
            probability_text(surprisal) or "–",
            MEASURES["probability"].meaning,
        ),
        Fact(
            "Rank of its first piece" if by_word else "Rank",
            "–" if math.isnan(rank) else f"{rank:,.0f}",
            MEASURES["rank"].meaning,
        ),
        Fact("Entropy before it", amount(units.entropy[index], unit), MEASURES["entropy"].meaning),
    ]
    if comparison.readings[0].layout.lines_apart:
        total = comparison.readings[0].line_total(int(units.spans[index, 0]))
        facts.append(Fact("Its whole line", amount(total, unit), "The sum over the line's pieces."))
    for name, words in (
        list(zip(comparison.names, comparison.words, strict=True))[1:] if by_word else ()
    ):
        value = "unknown" if words.unknown[index] else amount(words.surprisal[index], unit)
        facts.append(Fact(name, value, f"Its surprisal under {name}."))
    return facts


def _total_facts(comparison: Comparison, unit: Unit) -> list[Fact]:
    totals = comparison.totals[0]
    facts = [Fact("Words", f"{totals.words:,}")]
    if len(comparison.readings) > 1:
        facts.append(Fact("Known to every model", f"{comparison.known.sum():,}"))
        means = (
            comparison.mean_surprisal()
            if comparison.is_complete
            else [math.nan] * len(comparison.names)
        )
        for name, mean, own in zip(comparison.names, means, comparison.totals, strict=True):
            about = (
                f"Perplexity per word: {_number(own.perplexity_per_word)}, "
                f"with {own.unknown_rate:.1%} of tokens unknown."
            )
            facts.append(Fact(name, amount(mean, unit), about))
        return facts
    if role_of(model := comparison.readings[0].model) == "fills":
        return [*facts, Fact("Total pseudo-surprisal", amount(totals.surprisal, unit, 1), _PSEUDO)]
    if not getattr(model, "is_proper", True):
        return [*facts, Fact("Total surprisal", amount(totals.surprisal, unit, 1), "Of scores.")]
    chain = "The chain rule: the sum over all the pieces, or the product of their probabilities."
    facts.append(Fact("Total surprisal", amount(totals.surprisal, unit, 1), chain))
    if totals.sentence_ends:
        ends = "The surprisal of each sentence stopping where it does. It counts in perplexity."
        facts.append(Fact("Ends of sentences", f"+ {amount(totals.end_surprisal, unit, 1)}", ends))
    return [
        *facts,
        Fact("Perplexity per word", _number(totals.perplexity_per_word), _PERPLEXITY),
        Fact("Perplexity per token", _number(totals.perplexity_per_token), _PERPLEXITY),
        Fact("Unknown tokens", f"{totals.unknown_rate:.1%}", "Outside the model's vocabulary."),
    ]


def _remark(comparison: Comparison) -> str:
    if not comparison.is_complete:
        return "Totals appear once the whole text is read."
    if len(comparison.readings) == 1:
        return ""
    return f"Mean surprisal of the words that all know. {comparison.fairness_warning()}".strip()


def _number(value: float) -> str:
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞"
    return f"{value:,.1f}" if value < 1e7 else f"{value:.2e}"
