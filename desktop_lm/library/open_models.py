"""Keeping recently used models open, so that going back to one is immediate."""

import threading
from collections.abc import Sequence
from pathlib import Path

from desktop_lm.jobs import Job
from desktop_lm.library.folder import open_model
from desktop_lm.library.shelf import Entry
from desktop_lm.runtime.model import LanguageModel

BUDGET = 600_000_000
"""Bytes of open models, past which those not in use are closed."""


class OpenModels:
    def __init__(self, budget: int | None = None) -> None:
        self.budget = budget
        """In bytes, in place of `BUDGET`."""
        self._open: dict[Path, tuple[LanguageModel, int]] = {}  # the least recently used first
        self._lock = threading.Lock()

    def close(self, folder: Path) -> None:
        with self._lock:
            self._open.pop(folder, None)

    def peek(self, entry: Entry) -> LanguageModel | None:
        """The model, if it is open. This never waits."""
        return self._open.get(entry.folder, (None,))[0]

    def get(self, entries: Sequence[Entry], job: Job) -> list[LanguageModel]:
        with self._lock:
            wanted = {entry.folder: entry.size for entry in entries}
            idle = {
                folder: size for folder, (_, size) in self._open.items() if folder not in wanted
            }
            budget = BUDGET if self.budget is None else self.budget
            for folder in list(idle):
                if not folder.exists() or sum(wanted.values()) + sum(idle.values()) > budget:
                    del self._open[folder], idle[folder]
            for entry in entries:
                job.progress(f"Opening {entry.name}")
                known = self._open.pop(entry.folder, None)
                self._open[entry.folder] = known or (open_model(entry.folder), entry.size)
                self._open[entry.folder][0].name = entry.name  # it may have been renamed
            return [self._open[entry.folder][0] for entry in entries]
