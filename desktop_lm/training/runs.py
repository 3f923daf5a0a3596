"""A training run as a folder in `<home>/runs`, from which it can be taken up at any time.

Every file in it appears by a rename, so a process killed at any moment leaves it whole.
"""

import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from desktop_lm import places
from desktop_lm.errors import UserError
from desktop_lm.library import shelf
from desktop_lm.library.manifest import FILE, read_manifest, write_manifest
from desktop_lm.training.history import History
from desktop_lm.training.recipe import Pair, Recipe

FORMAT = 1
Stored = TypeVar("Stored")


class _Order(msgspec.Struct):
    format: int
    recipe: Recipe


@dataclass(frozen=True)
class Run:
    folder: Path

    @staticmethod
    def create(recipe: Recipe) -> "Run":
        run = Run(places.home() / "runs" / f"{time.time_ns()}-{uuid.uuid4().hex[:4]}")
        run.folder.mkdir(parents=True)
        run.write("recipe", _Order(FORMAT, recipe))
        return run

    @property
    def recipe(self) -> Recipe:
        return msgspec.json.decode((self.folder / "recipe.json").read_bytes(), type=_Order).recipe

    @property
    def history(self) -> History:
        return self.read("history", History) or History()

    def pin(self, pairs: tuple[Pair, ...]) -> None:
        """Change the pairs that are followed. A run in progress sees them at its next point."""
        self.write("recipe", _Order(FORMAT, msgspec.structs.replace(self.recipe, pairs=pairs)))

    def read(self, name: str, kind: type[Stored]) -> Stored | None:
        try:
            return msgspec.json.decode((self.folder / f"{name}.json").read_bytes(), type=kind)
        except FileNotFoundError:
            return None

    def write(self, name: str, value: msgspec.Struct) -> None:
        with places.replacing(self.folder / f"{name}.json") as draft:
            draft.write_bytes(msgspec.json.encode(value))

    def model_at(self, step: int) -> Path:
        return self.folder / "models" / f"{step:010}"

    def assemble(self, target: Path) -> None:
        """Copy the best model so far into a folder, with the snapshots that led up to it."""
        history = self.history
        best = history.best.step if history.best else 0  # an n-gram model has no history
        if not (self.model_at(best) / FILE).exists():
            raise UserError(f"{self.recipe.name} has learnt nothing yet, so there is no model.")
        shutil.copytree(self.model_at(best), target, dirs_exist_ok=True)
        for point in history.points:
            if point.is_snapshot and point.step < best:
                source = self.model_at(point.step)
                shutil.copytree(source, target / shelf.SNAPSHOTS / source.name)

    def so_far(self) -> shelf.Entry:
        """A copy of the best model so far, which stays as it is while training goes on."""
        target = self.folder / "shown" / uuid.uuid4().hex[:8]
        self.assemble(target)
        for earlier in sorted(target.parent.iterdir(), key=lambda path: path.stat().st_ctime)[:-2]:
            shutil.rmtree(earlier, ignore_errors=True)
        manifest = read_manifest(target)
        write_manifest(target, msgspec.structs.replace(manifest, name=f"{manifest.name} so far"))
        return shelf.Entry.at(target)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Only one process works on a run. The system frees the lock if that process dies."""
        import filelock  # not needed to open the window

        name = self.recipe.name
        try:
            with filelock.FileLock(self.folder / "lock", timeout=0):
                yield
        except filelock.Timeout:
            raise UserError(f"{name} is being trained in another window or terminal.") from None

    def discard(self) -> None:
        with self.claimed():
            (self.folder / "recipe.json").unlink()  # from here on it is no run
        shutil.rmtree(self.folder, ignore_errors=True)


def unfinished() -> list[Run]:
    """The oldest first."""
    return [Run(path.parent) for path in sorted(places.home().glob("runs/*/recipe.json"))]


def named(name: str) -> Run | None:
    wanted = shelf.name_key(name)
    return next((run for run in unfinished() if shelf.name_key(run.recipe.name) == wanted), None)
