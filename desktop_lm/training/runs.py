"""A training run as a folder in `<home>/runs`, from which it can be taken up at any time.

Every file in it appears by a rename, so a process killed at any moment leaves it whole.
"""

import json
import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from desktop_lm import places
from desktop_lm.errors import UserError
from desktop_lm.library import shelf, versions
from desktop_lm.library.manifest import FILE, read_manifest, write_manifest
from desktop_lm.training.history import History, history_of
from desktop_lm.training.recipe import KINDS, Kind, Pair, Recipe

FORMAT = 1
_FOLDER_NAME = re.compile(r"\d{19}-[0-9a-f]{4}")  # no other folder is ever removed
Stored = TypeVar("Stored")


class _Order(msgspec.Struct):
    format: int
    recipe: Recipe


class _Ending(msgspec.Struct):
    """Written once the finished model is whole. From then on, its absence means that it has
    entered the library: one rename both publishes the model and ends the run."""


@dataclass(frozen=True)
class Run:
    folder: Path

    @staticmethod
    def create(recipe: Recipe) -> "Run":
        run = Run(places.home() / "runs" / f"{time.time_ns():019}-{uuid.uuid4().hex[:4]}")
        run.folder.parent.mkdir(parents=True, exist_ok=True)
        with shelf.workshop() as folder:
            Run(folder).write("recipe", _Order(FORMAT, recipe))
            places.settle(folder, run.folder, flushed=True)
        return run

    @property
    def recipe(self) -> Recipe:
        """A run that cannot be read has a stand-in, by which it is listed and discarded."""
        try:
            return self.checked_recipe()
        except UserError:
            with suppress(ValueError, LookupError, TypeError, RecursionError):
                raw = json.loads((self.folder / "recipe.json").read_bytes())["recipe"]
                kind: Kind = raw["kind"] if raw["kind"] in KINDS else "ngram"
                return Recipe(name=str(raw["name"]), kind=kind, corpora=())
            return Recipe(name=self.folder.name, kind="ngram", corpora=())

    def checked_recipe(self) -> Recipe:
        data = (self.folder / "recipe.json").read_bytes()
        try:
            return versions.decode(data, _Order, FORMAT, "This run").recipe
        except ValueError as error:
            raise _damaged("recipe", error) from error

    @property
    def history(self) -> History:
        return history_of(self.folder, "history.json") or History()

    @property
    def finished_model(self) -> Path:
        return self.folder / "finished"

    @property
    def is_ending(self) -> bool:
        return (self.folder / "ending.json").exists()

    @property
    def is_over(self) -> bool:
        is_published = self.is_ending and not self.finished_model.exists()
        return is_published or not (self.folder / "recipe.json").exists()

    def pin(self, pairs: tuple[Pair, ...]) -> None:
        """Change the pairs that are followed. A run in progress sees them at its next point."""
        recipe = msgspec.structs.replace(self.checked_recipe(), pairs=pairs)
        self.write("recipe", _Order(FORMAT, recipe))

    def read(self, name: str, kind: type[Stored]) -> Stored | None:
        try:
            return msgspec.json.decode((self.folder / f"{name}.json").read_bytes(), type=kind)
        except FileNotFoundError:
            return None
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise _damaged(name, error) from error

    def write(self, name: str, value: msgspec.Struct) -> None:
        if name == "prepared":  # it vouches for all that stands beside it
            places.flush(self.folder)
        with places.replacing(self.folder / f"{name}.json") as draft:
            draft.write_bytes(msgspec.json.encode(value))

    def model_at(self, step: int) -> Path:
        return self.folder / "models" / f"{step:010}"

    def assemble(self, target: Path) -> None:
        """Copy the best model so far into a folder, with the snapshots that led up to it."""
        self.checked_recipe()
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

    def publish(self) -> shelf.Entry:
        """Move `finished_model` into the library, which ends the run."""
        places.flush(self.finished_model)
        self.write("ending", _Ending())
        return shelf.publish(self.finished_model)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Only one process works on a run. The system frees the lock if that process dies."""
        import filelock  # not needed to open the window

        try:
            with filelock.FileLock(self.folder / "lock", timeout=0):
                if self.is_over:
                    raise UserError("This run has ended in another window or terminal.")
                yield
        except filelock.Timeout:
            raise UserError("This run is being trained in another window or terminal.") from None
        finally:
            self.clear_if_over()

    def discard(self) -> None:
        if not self.is_over:
            with self.claimed():
                (self.folder / "recipe.json").unlink()

    def clear_if_over(self) -> None:
        if self.is_over:
            with suppress(OSError):  # another process is at it too
                (self.folder / "recipe.json").unlink(missing_ok=True)  # first, so it stays over
                shutil.rmtree(self.folder, ignore_errors=True)


def _damaged(name: str, error: Exception) -> UserError:
    return UserError(f"The run's {name}.json is damaged ({error}). Discard it, and train again.")


def unfinished() -> list[Run]:
    """The oldest first. What is left of one whose process was killed as it ended is removed."""
    folders = sorted(places.home().glob("runs/*/"))
    found = [Run(folder) for folder in folders if _FOLDER_NAME.fullmatch(folder.name)]
    for run in found:
        run.clear_if_over()
    return [run for run in found if not run.is_over]


def named(name: str) -> Run | None:
    wanted = shelf.name_key(name)
    for run in unfinished():
        with suppress(FileNotFoundError):  # it has just ended
            if shelf.name_key(run.recipe.name) == wanted:
                return run
    return None
