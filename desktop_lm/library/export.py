"""Saving a model outside the library, in the format that the file's ending names."""

from pathlib import Path

from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.library import archive
from desktop_lm.library.arpa import write_arpa
from desktop_lm.library.folder import open_model


def export_model(folder: Path, path: Path, job: Job) -> None:
    ending = path.suffix.lower()
    if ending in (archive.SUFFIX, ".zip"):
        archive.write_archive(folder, path, job)
    elif ending in (".arpa", ".lm"):
        write_arpa(open_model(folder), path, job)
    else:
        raise UserError(
            f"Cannot tell the format from the name {path.name}. "
            f"End it in {archive.SUFFIX} for a model archive, or .arpa for an n-gram model."
        )
