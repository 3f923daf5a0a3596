"""The Corpus panel's parts, put together."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from desktop_lm.gui.exports import Export
from desktop_lm.gui.panels.corpus import counting
from desktop_lm.gui.panels.corpus.classes import ClassesView
from desktop_lm.gui.panels.corpus.concordance import ConcordanceView
from desktop_lm.gui.panels.corpus.game import GameView
from desktop_lm.gui.panels.corpus.grammar import GrammarView
from desktop_lm.gui.panels.corpus.reference import Reference
from desktop_lm.gui.panels.corpus.view import View
from desktop_lm.gui.widgets.controls import column, label, row, tab_bar, tooltip
from desktop_lm.gui.widgets.kept import Keys
from desktop_lm.gui.widgets.notice import Notice
from desktop_lm.gui.workspace import Workspace

_EMPTY = (
    "Choose a corpus on the right, or drop your own texts here.\n"
    "The Catalogue has novels, and some corpora that need no download."
)


class Desk(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.reference = own = Reference(workspace)
        self.concordance, self.classes = ConcordanceView(own), ClassesView(own)
        self.grammar, self.game = GrammarView(own), GameView(own)
        self.views: list[View] = [
            counting.FrequencyView(own),
            self.concordance,
            counting.KeynessView(own),
            counting.SparsityView(own),
            counting.DiscountView(own),
            counting.ContextView(own),
            counting.SmoothingView(own),
            self.classes,
            self.grammar,
            self.game,
        ]
        self.tabs, self._stack = (
            tab_bar([view.title for view in self.views], "views"),
            QStackedWidget(),
        )
        self.notice, self._empty = Notice(), label(_EMPTY, "muted", wrap=True)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack.addWidget(self._empty)
        for number, view in enumerate(self.views):
            self._stack.addWidget(view)
            self.tabs.setTabToolTip(number, tooltip(view.tip))
            view.inquiry.asked.connect(self._forget_problem)
        centre = column(self.notice, self._stack, spacing=8, margins=(24, 2, 20, 10))
        centre.setStretch(1, 1)
        top = row(self.tabs, None, margins=(24, 14, 20, 8))
        self.setLayout(column(top, row(centre, own, spacing=0), spacing=0))
        own.add_below(self.concordance.next)
        for change in (self.tabs.currentChanged, own.changed):
            change.connect(self._turn)
        self.tabs.currentChanged.connect(self.notice.clear)
        own.noted.connect(self.notice.note)
        own.failed.connect(self.notice.problem)
        own.sought.connect(self.seek)
        self._turn()

    @property
    def view(self) -> View:
        return self.views[self.tabs.currentIndex()]

    def show_view(self, view: View) -> None:
        self.tabs.setCurrentIndex(self.views.index(view))

    def kept(self) -> Keys:
        own = {key: each for view in self.views for key, each in view.kept().items()}
        return {**self.reference.kept(), **own, "view": self.tabs}

    def exports(self) -> list[Export]:
        return self.view.exports()

    def seek(self, phrase: str) -> None:
        self.concordance.query.setText(phrase.replace("␣", " "))
        self.show_view(self.concordance)

    def _turn(self) -> None:
        is_empty = self.view.needs_corpus and not self.reference.texts.list.chosen
        self._stack.setCurrentWidget(self._empty if is_empty else self.view)
        self.reference.setVisible(self.view.needs_corpus)
        self.concordance.next.setVisible(self.view is self.concordance and not is_empty)
        self.reference.facts.setVisible(self.view is not self.concordance)

    def _forget_problem(self) -> None:
        if self.notice.property("role") == "problem":
            self.notice.clear()
