"""Where the app's files and the user's files live, and how a file is safely replaced."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from desktop_lm.errors import UserError

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package; in a checkout they stand beside it.
_BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
RESOURCES = _BUNDLED / "resources"
STARTER_MODELS = _BUNDLED / "models"
MANUAL = _BUNDLED / "docs"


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
    draft = path.with_name(f".{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
