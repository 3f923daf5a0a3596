"""A model as one file to share: a zip of its folder."""

import zipfile
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.library import shelf
from desktop_lm.library.folder import PARTS, files_in, is_own_name, verify
from desktop_lm.library.manifest import FILE, read_manifest
from desktop_lm.places import replacing
from desktop_lm.text.compressed import Allowance, naming_damage, open_zip

SUFFIX = ".dlm"
_LARGEST_MANIFEST = 10_000_000

Opener = Callable[[], IO[Any]]


def write_archive(folder: Path, path: Path, job: Job) -> None:
    names = [FILE, *verify(folder).files]
    # Weights hardly compress, so they are stored as they are.
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        _copy(
            [
                (
                    partial((folder / name).open, "rb"),
                    partial(archive.open, name, "w", force_zip64=True),
                )
                for name in names
            ],
            sum((folder / name).stat().st_size for name in names),
            job,
        )


def unpack_archive(path: Path, target: Path, job: Job) -> None:
    """Take out the manifest and just the files that it lists, wherever in the zip they stand."""
    with naming_damage(path), open_zip(path, path.name, Allowance(path)) as archive:
        members = {_own_name(info.filename): info for info in archive.infolist()}
        if FILE not in members or members[FILE].file_size > _LARGEST_MANIFEST:
            raise UserError(f"{path.name} is not a Desktop LM model: it has no {FILE}.")
        with archive.open(members[FILE]) as manifest:
            (target / FILE).write_bytes(manifest.read(_LARGEST_MANIFEST))
        sources = {name: partial(archive.open, info) for name, info in members.items()}
        sizes = {name: info.file_size for name, info in members.items()}
        _receive(path.name, sources, sizes, target, job)


def _own_name(member: str) -> str:
    path = PurePosixPath(member)
    return f"{path.parent.name}/{path.name}" if path.parent.name in PARTS else path.name


def copy_folder(folder: Path, target: Path, job: Job) -> None:
    read_manifest(folder)
    (target / FILE).write_bytes((folder / FILE).read_bytes())
    paths = files_in(folder)
    sources = {name: partial(path.open, "rb") for name, path in paths.items()}
    _receive(
        folder.name,
        sources,
        {name: path.stat().st_size for name, path in paths.items()},
        target,
        job,
    )


def _receive(
    origin: str, sources: Mapping[str, Opener], sizes: dict[str, int], target: Path, job: Job
) -> None:
    listed = read_manifest(target, origin).files
    for name, stored in listed.items():
        if sizes.get(name) != stored.size or not is_own_name(name):
            raise UserError(f"{origin} is damaged: {name} is missing or cut short.")
        (target / name).parent.mkdir(exist_ok=True)
    total = sum(stored.size for stored in listed.values())
    shelf.require_space(total)
    _copy([(sources[name], partial((target / name).open, "wb")) for name in listed], total, job)
    verify(target, thorough=True)


def _copy(pairs: Iterable[tuple[Opener, Opener]], total: int, job: Job) -> None:
    done = 0
    for open_source, open_target in pairs:
        with open_source() as source, open_target() as target:
            while block := source.read(1 << 22):
                done += target.write(block)
                job.progress("Copying the model", done, total)
