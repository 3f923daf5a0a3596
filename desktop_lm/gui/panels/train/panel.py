"""The Train tab. Its contents are built when it is first wanted."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent

from desktop_lm.gui.exports import Export
from desktop_lm.gui.panels.panel import WholePanel
from desktop_lm.gui.text_area import TextArea
from desktop_lm.gui.workspace import Workspace

if TYPE_CHECKING:
    from desktop_lm.gui.panels.train.desk import Desk


class TrainPanel(WholePanel):
    title = "Train"

    def __init__(self, workspace: Workspace, text_area: TextArea) -> None:
        super().__init__(workspace, text_area)
        self.runner.stop_verb = "Pause"
        self.runner.failed.connect(workspace.announced)

    @cached_property
    def desk(self) -> "Desk":
        from desktop_lm.gui.panels.train.desk import Desk

        desk = Desk(self.workspace, self.runner)
        desk.wants_reading.connect(self.wants_text)
        self.box.addWidget(desk)
        return desk

    def showEvent(self, _event: QShowEvent) -> None:
        self.desk.show()

    def exports(self) -> list[Export]:
        return self.desk.exports()

    def receive(self, paths: Sequence[Path]) -> None:
        self.desk.show_form().receive(paths)
