"""The Corpus tab."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from desktop_lm.gui.panels.deferred import Deferred
from desktop_lm.gui.panels.panel import WholePanel

if TYPE_CHECKING:
    from desktop_lm.gui.panels.corpus.desk import Desk


class CorpusPanel(Deferred["Desk"], WholePanel):
    title, manual = "Corpus", "corpus.md"
    wants_map = Signal()
    """It has left word classes in the workspace, to be seen as colours."""

    def build(self) -> "Desk":
        from desktop_lm.gui.panels.corpus.desk import Desk

        desk = Desk(self.workspace)
        desk.reference.opened.connect(self.open_in_read)
        desk.reference.changed.connect(self.restated)
        desk.tabs.changed.connect(self.restated)
        desk.classes.mapped.connect(self.wants_map)
        self.box.addWidget(desk)
        return desk

    def enter(self) -> None:
        self.desk.show()

    def conventions(self) -> list[str]:
        return [self.desk.reference.conventions] if self.desk.view.needs_corpus else []

    def receive(self, paths: Sequence[Path]) -> None:
        desk = self.desk
        from desktop_lm.library.making import is_grammar  # not needed to open the window

        if is_grammar(paths[0]):
            desk.show_view(desk.grammar)
            desk.grammar.open(paths[0])
        elif desk.view is desk.game:
            desk.game.open(paths[0])
        else:
            desk.show_view(desk.view if desk.view.needs_corpus else desk.views[0])
            desk.reference.texts.add(paths)
