"""What holds for every project: appearance, unit, device, memory, and the recent files."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from PySide6.QtCore import QObject, Signal

from desktop_lm.analysis.conventions import Unit
from desktop_lm.errors import UserError, explain
from desktop_lm.gui.workspace import Workspace
from desktop_lm.library.open_models import BUDGET
from desktop_lm.places import home, replacing
from desktop_lm.runtime import devices

RECENT_KEPT = 10


class Choices(msgspec.Struct, frozen=True):
    format: int = 1
    appearance: str = "system"
    unit: Unit = "bits"
    device: str = "automatic"
    memory: int = BUDGET // 10**6
    """In MB, for open models."""
    recent: list[str] = []


class Preferences(QObject):
    changed = Signal(object)
    """With the choices as they were before."""
    failed = Signal(str)

    def __init__(self, parent: QObject, *, are_kept: bool) -> None:
        super().__init__(parent)
        self._file = home() / "preferences.json" if are_kept else None
        self.choices = self._stored() or Choices()

    def govern(self, workspace: Workspace) -> None:
        """Make the choices hold there, now and whenever they change."""

        def apply(before: Choices) -> None:
            choices = self.choices
            if choices.unit != before.unit:
                workspace.set_options(unit=choices.unit)
            if choices.device != before.device and choices.device in devices.CHOICES:
                devices.choose(choices.device)
            if (choices.device, choices.memory) != (before.device, before.memory):
                workspace.reopen(choices.memory * 10**6)

        apply(Choices())
        self.changed.connect(apply)

    def set(self, **changes: Any) -> None:
        before, stored = self.choices, self._stored()
        self.choices = msgspec.structs.replace(before, **changes)
        self.changed.emit(before)
        try:  # only what has changed here, since another window may have changed the rest
            if self._file:
                self._file.parent.mkdir(parents=True, exist_ok=True)
                merged = msgspec.structs.replace(stored or before, **changes)
                with replacing(self._file) as draft:
                    draft.write_bytes(msgspec.json.format(msgspec.json.encode(merged)))
        except (UserError, OSError, UnicodeError) as error:
            self.failed.emit(f"The preferences were not saved. {explain(error)}")

    def recent(self) -> list[Path]:
        return list(map(Path, (self._stored() or self.choices).recent))

    def note_file(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent()])
        self.set(recent=list(map(str, paths))[:RECENT_KEPT])

    def _stored(self) -> Choices | None:
        with suppress(OSError, ValueError, msgspec.DecodeError):  # the defaults will do
            if self._file:
                return msgspec.json.decode(self._file.read_bytes(), type=Choices)
        return None
