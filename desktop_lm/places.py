"""Where the app's files and the user's files live, and how a file is safely replaced."""

import os
import platform
import shutil
import tempfile
import time
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import platformdirs

from desktop_lm.errors import UserError

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package; in a checkout they stand beside it.
_BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
RESOURCES = _BUNDLED / "resources"
STARTER_MODELS = _BUNDLED / "models"
MANUAL = _BUNDLED / "docs"

_SCRATCH = ".desktop-lm-"
_ABANDONED_AFTER = 7 * 24 * 3600  # seconds


def home() -> Path:
    """The folder of the user's library."""
    chosen = os.environ.get("DESKTOP_LM_HOME")
    if chosen:
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_data_path("desktop-lm", appauthor=False)


def spare(output: Path, inputs: Iterable[Path]) -> None:
    if output.exists() and any(each.exists() and output.samefile(each) for each in inputs):
        raise UserError(f"{output.name} is the input. Choose another name for the output.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path to write to, which becomes `path` only if all goes well."""
    if not path.parent.is_dir():
        raise UserError(f"Cannot write {path.name}: the folder {path.parent} does not exist.")
    if path.is_dir():
        raise UserError(f"Cannot write {path}: it is a folder.")
    with scratch_in(path.parent) as scratch:
        yield scratch / path.name
        with suppress(OSError):  # a private file stays private
            shutil.copymode(path, scratch / path.name)
        settle(scratch / path.name, path)


def settle(draft: Path, path: Path, *, flushed: bool = False) -> None:
    """Rename a finished file or folder. Even after a power cut, `path` is all old or all new."""
    if not flushed:
        flush(draft)
    draft.replace(path)
    _flush_one(path.parent)


def flush(path: Path) -> None:
    """Wait until a file, or a folder with all that is in it, has reached the disk."""
    for each in (*path.rglob("*"), path):
        with suppress(FileNotFoundError):  # another thread's draft
            _flush_one(each)


def _flush_one(path: Path) -> None:
    try:
        descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    except PermissionError:  # Windows opens no folders, and has a journal for them
        return
    try:
        os.fsync(descriptor)
    except OSError:
        if not path.is_dir():  # network drives refuse it for folders
            raise
    finally:
        os.close(descriptor)


@contextmanager
def scratch_in(parent: Path, mode: int = 0o777) -> Iterator[Path]:
    """An empty, hidden folder. Its name says whose it is, in case that process is killed."""
    sweep(parent)
    folder = parent / f"{_on_this_computer()}{os.getpid()}-{uuid.uuid4().hex[:8]}"
    try:
        folder.mkdir(mode)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(parent)) from None
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def temporary() -> AbstractContextManager[Path]:
    """A private scratch folder among the system's temporary files."""
    return scratch_in(Path(tempfile.gettempdir()), 0o700)


def sweep(parent: Path) -> None:
    """Remove the scratch folders that killed processes have left."""
    for folder in parent.glob(f"{_SCRATCH}*-*-*/"):
        with suppress(OSError, OverflowError):  # it has just gone, or was never ours
            if _is_abandoned(folder):
                shutil.rmtree(folder)


def _is_abandoned(folder: Path) -> bool:
    """Of another computer's, on a shared disk, only the age can tell."""
    import psutil  # not needed to open the window

    owner = folder.name.removeprefix(_on_this_computer()).partition("-")[0]
    is_old = time.time() - folder.stat().st_mtime > _ABANDONED_AFTER
    return is_old or (owner.isdecimal() and not psutil.pid_exists(int(owner)))


def _on_this_computer() -> str:
    return f"{_SCRATCH}{zlib.crc32(platform.node().encode()):08x}-"
