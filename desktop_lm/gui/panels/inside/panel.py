"""The Inside tab. Its contents are built when it is first wanted."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from desktop_lm.gui.exports import Export
from desktop_lm.gui.panels.panel import Panel
from desktop_lm.gui.widgets.controls import column

if TYPE_CHECKING:
    from desktop_lm.gui.panels.inside.desk import Desk


class InsidePanel(Panel):
    title = "Inside"

    @cached_property
    def desk(self) -> "Desk":
        from desktop_lm.gui.panels.inside.desk import Desk

        desk = Desk(self.workspace, self.text_area)
        desk.wants_room.connect(self.wants_room)
        desk.bench.restated.connect(self.restated)
        self.setLayout(column(desk))
        return desk

    def side(self) -> QWidget:
        return self.desk.side

    def conventions(self) -> list[str]:
        return [self.desk.bench.conventions]

    def enter(self) -> None:
        self.desk.enter()

    def leave(self) -> None:
        self.desk.leave()

    def exports(self) -> list[Export]:
        return self.desk.exports()
