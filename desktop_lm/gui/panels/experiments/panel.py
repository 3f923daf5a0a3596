"""The Experiments tab."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from desktop_lm.gui.panels.deferred import Deferred
from desktop_lm.gui.panels.panel import WholePanel

if TYPE_CHECKING:
    from desktop_lm.gui.panels.experiments.desk import Desk


class ExperimentsPanel(Deferred["Desk"], WholePanel):
    title, manual = "Experiments", "experiments.md"
    wants_inside = Signal()
    """It has put a text in the editor, to be looked into."""

    def build(self) -> "Desk":
        from desktop_lm.gui.panels.experiments.desk import Desk

        desk = Desk(self.workspace, self.runner)
        desk.results.opened.connect(self._open)
        desk.lab.updated.connect(self.restated)
        self.box.addWidget(desk)
        return desk

    def enter(self) -> None:
        self.desk.lab.set_active(True)

    def leave(self) -> None:
        self.desk.lab.set_active(False)

    def conventions(self) -> list[str]:
        return [self.desk.lab.conventions]

    def receive(self, paths: Sequence[Path]) -> None:
        self.desk.lab.open(paths)

    def _open(self, text: str, offset: int, inside: bool) -> None:
        self.open_in_read(text, offset)
        if inside:
            self.wants_inside.emit()
