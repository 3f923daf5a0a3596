"""The files that let work outlive its window, under `<home>/windows`.

Each open window holds the lock of a file of its own, so two never write the same one. Work that
something else is about to replace goes to `earlier/`, from which the File menu offers it.
"""

import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

from desktop_lm.errors import UserError
from desktop_lm.gui.projects import SUFFIX, Project, encode, read_project, write_project
from desktop_lm.places import home

EARLIER_KEPT = 30


class Autosave:
    def __init__(self) -> None:
        """Takes over the latest file that no window holds, and sets any others aside."""
        self.found: Project | None = None
        self.problem = ""
        self.is_proven = self.stumbled = False
        """The last window ended while it was bringing back what was found."""
        folder = home() / "windows"
        self.path = folder / f"{uuid.uuid4().hex[:12]}{SUFFIX}"
        self._lock: QLockFile | None = None
        for path in _latest_first(folder):
            if lock := _locked(path):
                with suppress(OSError):  # a full or read-only disk must not keep the window shut
                    self._consider(path, lock)

    def write(self, project: Project) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._lock = self._lock or _locked(self.path)
        write_project(project, self.path)

    def note_success(self) -> None:
        """What was found has been brought back, and the window still stands."""
        self.is_proven = True
        with suppress(OSError):
            _marker(self.path).unlink()

    def release(self) -> None:
        if self._lock:
            self._lock.unlock()

    def _consider(self, path: Path, lock: QLockFile) -> None:
        if not (self.found or self.problem):
            try:
                self.found, self.stumbled = read_project(path), _marker(path).exists()
            except UserError:
                self.problem = f"The last window's work could not be read. It is in {_earlier()}."
            if self.found and not self.stumbled:
                self.path, self._lock = path, lock
                _marker(path).touch()
                return
        _earlier().mkdir(exist_ok=True)
        path.replace(_earlier() / path.name)
        _marker(path).unlink(missing_ok=True)
        lock.unlock()


def set_aside(project: Project) -> None:
    """Named by its content, so that the same work is kept once."""
    _earlier().mkdir(parents=True, exist_ok=True)
    name = uuid.uuid5(uuid.NAMESPACE_OID, encode(project).decode()).hex
    write_project(project, _earlier() / f"{name}{SUFFIX}")
    for path in earlier_work()[EARLIER_KEPT:]:
        path.unlink(missing_ok=True)


def earlier_work() -> list[Path]:
    return _latest_first(_earlier())


def _earlier() -> Path:
    return home() / "windows" / "earlier"


def _marker(path: Path) -> Path:
    return path.with_suffix(".opening")


def _locked(path: Path) -> QLockFile | None:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale once its process has gone, and never by age
    return lock if lock.tryLock(0) else None


def _latest_first(folder: Path) -> list[Path]:
    times = {}
    for path in folder.glob(f"[!.]*{SUFFIX}"):
        with suppress(FileNotFoundError):  # another window has just moved it
            times[path] = path.stat().st_mtime_ns
    return sorted(times, key=times.__getitem__, reverse=True)
