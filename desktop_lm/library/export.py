"""Saving a model outside the library, in the format that the file's ending names."""

from pathlib import Path

from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.library import archive
from desktop_lm.library.arpa import write_arpa
from desktop_lm.library.folder import open_model
from desktop_lm.library.shelf import Entry
from desktop_lm.library.spaces import Table, open_space
from desktop_lm.library.vector_files import writing


def export_model(folder: Path, path: Path, job: Job, table: Table = "input") -> None:
    ending = path.suffix.lower()
    if ending in (archive.SUFFIX, ".zip"):
        archive.write_archive(folder, path, job)
    elif ending in (".arpa", ".lm"):
        write_arpa(open_model(folder), path, job)
    elif ending in writing.ENDINGS:
        writing.write_space(open_space(Entry.at(folder), table), path, job)
    else:
        raise UserError(
            f"Cannot tell the format from the name {path.name}. "
            f"End it in {archive.SUFFIX} for a model archive, .arpa for an n-gram model, or "
            f"{', '.join(writing.ENDINGS)} for vectors."
        )
