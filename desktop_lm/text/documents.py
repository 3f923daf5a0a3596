"""The documents in whatever the user brings: files, folders, archives and tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.text.books import without_boilerplate
from desktop_lm.text.compressed import COMPRESSED, Allowance, plain_suffix, unpacked
from desktop_lm.text.files import LARGEST_FILE
from desktop_lm.text.formats import READERS, UNREADABLE, read_words
from desktop_lm.text.grids import TABLES
from desktop_lm.text.sheets import read_column

_DEEPEST = 2  # archives within archives
_CLUTTER = (".", "~$", "__MACOSX")


@dataclass(frozen=True)
class Document:
    name: str
    text: str
    """Empty if it has none, or none that can be read."""


def documents(path: Path, column: str | None, job: Job) -> Iterator[Document]:
    """Of a table, the text is under the heading `column`, or else under an obvious one."""
    return _documents(path, column, job, 0, None)


def _documents(
    path: Path, column: str | None, job: Job, depth: int, allowance: Allowance | None
) -> Iterator[Document]:
    job.progress(f"Reading {path.name}")
    if depth > _DEEPEST and path.suffix.lower() == ".zip":
        raise UserError(f"{path.name} lies too deep in other archives. Unpack it first.")
    if not allowance and path.suffix.lower() in COMPRESSED and path.is_file():
        allowance = Allowance(path, LARGEST_FILE)  # the archives inside it share this one
    with unpacked(path, allowance=allowance) as plain:
        if plain.is_dir():
            for file in _files_in(plain, column):
                if plain_suffix(file) in UNREADABLE:
                    yield Document(file.name, "")
                else:
                    yield from _documents(file, column, job, depth + 1, allowance)
        elif plain.suffix.lower() in TABLES:
            cells = read_column(plain, column)[1]
            yield Document(path.name, "\n".join(filter(None, map(str.strip, cells))))
        else:
            yield Document(path.name, without_boilerplate(read_words(plain))[0])


def _files_in(folder: Path, column: str | None) -> list[Path]:
    """A table beside texts is most often a list of them, so it counts only if a column is named."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith(_CLUTTER) for part in path.relative_to(folder).parts)
    ]
    texts = [path for path in files if plain_suffix(path) in (*READERS, ".zip")]
    tables = [path for path in files if plain_suffix(path) in TABLES]
    if found := (texts + tables if column else texts or tables):
        return found + [path for path in files if plain_suffix(path) in UNREADABLE]
    raise UserError(f"{folder.name} has no texts ({', '.join(READERS)}) or tables in it.")
