"""The controls and results of the search for a head."""

from collections import Counter
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from desktop_lm.analysis.inside import head_search
from desktop_lm.analysis.inside.attention import Attended
from desktop_lm.analysis.inside.dependencies import Relation, follow_relations, relation_columns
from desktop_lm.analysis.inside.head_search import PATTERNS, HeadRanking
from desktop_lm.gui.exports import Export, TableExport
from desktop_lm.gui.panels.inside.bench import Bench
from desktop_lm.gui.panels.inside.labelled_file import LabelledFile
from desktop_lm.gui.runner import Inquiry
from desktop_lm.gui.widgets.controls import column, combo_box, label
from desktop_lm.gui.widgets.kept import Kept, Keys, one_of
from desktop_lm.gui.widgets.table import Table

_KINDS: dict[Any, tuple[str, str]] = {
    "between": ("From the selected word to…", "Such as a pronoun to its antecedent."),
    **{name: (title, f"Attends to {what}.") for name, (title, what) in PATTERNS.items()},
    "relation": ("A relation in a treebank", "Such as a verb to its subject, in a CoNLL-U file."),
    "pair": (
        "Differs between two lines",
        "From the selected word, and the word in its place in the other line.",
    ),
}
_LISTED = 30


class HeadFinder(QWidget):
    picked = Signal(int, int)

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench, self.search = bench, Inquiry[HeadRanking](self)
        self.following = Inquiry[list[Relation]](self)
        self.kind, self.target = (
            combo_box("What to look for", _KINDS),
            combo_box("The word attended to", {}),
        )
        self.file = LabelledFile("Choose a treebank", "CoNLL-U (*.conllu)")
        self.relation = combo_box("Relation", {})
        self.table, self.about = Table("The heads found", width=60), label(role="muted", wrap=True)
        self.found: HeadRanking | None = None
        self._words: list[str] = []
        self._wanted_target, self._picks = "", False
        layout = column(self.kind, self.target, self.file, self.relation, self.table, self.about)
        layout.setStretch(4, 1)
        self.setLayout(layout)
        for change in (
            self.kind.activated,
            self.target.activated,
            self.relation.activated,
            self.file.opened,
        ):
            change.connect(self._search_anew)
        self.table.row_chosen.connect(self._pick)
        bench.switched.connect(lambda: self._show(None))

    def set_up(self, kind: str, target: str) -> None:
        self.kind.setCurrentIndex(max(self.kind.findData(kind), 0))
        self._wanted_target = target

    def kept(self) -> Keys:
        """Unlike the user's own search, a restored one leaves the chosen head as it is."""

        def find(kind: str, target: str) -> None:
            self.set_up(kind, target)
            self._bench.changed.emit()

        kind, target = self.kind.currentData, self.target.currentData
        return {
            "find": one_of(_KINDS, kind, lambda own: find(own, self._wanted_target)),
            "target": Kept(
                str, lambda: self._wanted_target or target(), lambda own: find(kind(), own)
            ),
        }

    def aim_at(self, group: int) -> None:
        self.kind.setCurrentIndex(0)
        self.target.setCurrentIndex(group)
        self._search_anew()

    def rest(self) -> None:
        self.search.drop()

    def refresh(self, attended: Attended, words: list[str]) -> None:
        kind, reading = self.kind.currentData(), attended.steps.reading
        offset, level = self._bench.offset, self._bench.workspace.options.level
        self.target.setVisible(kind == "between")
        self.file.setVisible(kind == "relation")
        found = None
        if kind == "between":
            source = attended.steps.group_at(offset)
            self._list_words(words, source, attended.attention.looks_ahead)
            if (
                target := self.target.currentIndex()
            ) > source and not attended.attention.looks_ahead:
                self._show(
                    None, f"“{words[source]}” cannot attend to a later word. Choose an earlier one."
                )
                return
            found = self.search.ask(
                (attended, source, target), lambda _: head_search.between(attended, source, target)
            )
        elif kind == "pair":
            found = self.search.ask(
                (reading, offset, level), partial(head_search.across_pair, reading, offset, level)
            )
        elif kind in PATTERNS:
            found = self.search.ask(kind, partial(head_search.by_pattern, reading.model, kind))
        elif sentences := self.file.sentences:
            work = partial(follow_relations, reading.model, sentences)
            found = self._of_relation(self.following.ask(id(sentences), work) or [])
        self.relation.setVisible(kind == "relation" and self.relation.count() > 0)
        if found or not self.search.is_busy:
            self._show(found)

    def exports(self) -> list[Export]:
        found, relations, notes = self.found, self.following.answer, self._bench.conventions
        exports: list[Export] = []
        if found:
            exports.append(
                TableExport("Heads found", lambda: [found.columns()], f"{found.about}\n{notes}")
            )
        if relations and self.kind.currentData() == "relation":
            about = (
                f"{self.file.name}: heads and offsets chosen on half of the sentences, and "
                f"scored on the rest.\n{notes}"
            )
            exports.append(
                TableExport("Every relation", lambda: [relation_columns(relations)], about)
            )
        return exports

    def _list_words(self, words: list[str], source: int, looks_ahead: bool) -> None:
        if words is not self._words or self._wanted_target:
            place, wanted = (
                self.target.currentIndex(),
                self._wanted_target or self.target.currentData(),
            )
            if (
                self._wanted_target
                or words[place : place + 1] != [wanted]
                or (place >= source and not looks_ahead)
            ):
                place = next(
                    (n for n in range(source - 1, 0, -1) if words[n] == wanted), max(source - 1, 0)
                )
            self._words, self._wanted_target, counts = words, "", Counter(words)
            self.target.clear()
            for number, word in enumerate(words):
                self.target.addItem(
                    word + f"  (after “{words[number - 1]}”)" * (counts[word] > 1), word
                )
            self.target.setCurrentIndex(place)

    def _of_relation(self, relations: list[Relation]) -> HeadRanking | None:
        by_name = {each.name: each.heads for each in relations}
        listed = [self.relation.itemText(index) for index in range(self.relation.count())]
        if set(listed) != set(by_name):
            wanted = self.relation.currentText() or "nsubj, head → dependent"
            with QSignalBlocker(self.relation):
                self.relation.clear()
                self.relation.addItems(list(by_name))
                self.relation.setCurrentText(wanted)
        return by_name.get(self.relation.currentText())

    def _search_anew(self) -> None:
        """The user has asked, and so is shown the best head as well."""
        self._picks, self.found = True, None
        self._bench.changed.emit()

    def _show(self, found: HeadRanking | None, otherwise: str = "") -> None:
        self.about.setText(found.about if found else otherwise)
        if found is not self.found or not found:
            self.found = found
            columns = found.columns() if found else {}
            self.table.show_columns({name: cells[:_LISTED] for name, cells in columns.items()})
        if found and self._picks and not self.following.is_busy:
            self._picks = False
            self._pick(0)

    def _pick(self, place: int) -> None:
        self.picked.emit(*(int(self.table.columns[name][place]) for name in ("layer", "head")))
