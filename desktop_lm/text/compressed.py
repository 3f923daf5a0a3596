"""Compressed files, unpacked to a temporary place so that any reader can take them."""

import bz2
import gzip
import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader, FileIO
from pathlib import Path
from typing import IO, Any, cast

from desktop_lm.errors import UserError
from desktop_lm.text.files import LARGEST_FILE

_STREAMS: dict[str, Callable[[IO[bytes]], BufferedIOBase]] = {
    ".gz": lambda file: gzip.GzipFile(fileobj=file),
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}
_FAULTS = (OSError, EOFError, RuntimeError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)
COMPRESSED = (*_STREAMS, ".zip")


def plain_suffix(path: Path) -> str:
    """The ending that says what a file holds: ".txt" for "Emma.TXT.gz"."""
    return Path(path.stem if path.suffix.lower() in _STREAMS else path.name).suffix.lower()


def plain_stem(path: Path) -> str:
    """Its name without those endings: "Emma"."""
    return Path(path.stem if path.suffix.lower() in _STREAMS else path.name).stem


class _Watched(FileIO):
    """A file that says how far it has been read."""

    def __init__(self, path: Path, report: Callable[[int, int], None]) -> None:
        super().__init__(path)
        self._report, self._size = report, path.stat().st_size

    def readinto(self, buffer: Any) -> int | None:
        self._report(self.tell(), self._size)
        return super().readinto(buffer)


@contextmanager
def opened(
    path: Path, report: Callable[[int, int], None] = lambda _done, _total: None
) -> Iterator[BufferedIOBase]:
    """The bytes of a file, or of the one file in a zip, unpacked as they are read."""
    suffix = path.suffix.lower()
    with BufferedReader(_Watched(path, report), 1 << 20) as file:
        try:
            if suffix == ".zip":
                archive = zipfile.ZipFile(file)
                yield cast(BufferedIOBase, archive.open(_only_member(archive, path)))
            else:
                yield _STREAMS[suffix](file) if suffix in _STREAMS else file
        except _FAULTS as error:
            if suffix not in COMPRESSED or getattr(error, "errno", None):
                raise
            raise UserError(f"{path.name} cannot be unpacked ({error}).") from error


def _only_member(archive: zipfile.ZipFile, path: Path) -> str:
    names = [
        name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name
    ]
    if len(names) != 1:
        raise UserError(f"{path.name} holds {len(names)} files. Unpack it, and choose one of them.")
    return names[0]


@contextmanager
def unpacked(path: Path, limit: int = LARGEST_FILE) -> Iterator[Path]:
    """The file inside, or a zip as a folder. Any other path stands for itself."""
    suffix = path.suffix.lower()
    if suffix not in COMPRESSED or path.is_dir():
        yield path
        return
    path.stat()  # a missing file is not a damaged one
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch) / path.stem
        try:
            size = (_unzip if suffix == ".zip" else _decompress)(path, target, limit)
        except _FAULTS as error:
            raise UserError(f"{path.name} cannot be unpacked ({error}).") from error
        if size > limit:
            raise UserError(
                f"Unpacked, {path.name} is past the limit of {limit / 1e6:,.0f} MB. "
                "Split it into smaller files."
            )
        yield target


def _decompress(path: Path, target: Path, limit: int) -> int:
    size = 0
    with opened(path) as source, target.open("wb") as file:
        while size <= limit and (block := source.read(1 << 22)):
            size += file.write(block)
    return size


def _unzip(path: Path, target: Path, limit: int) -> int:
    target.mkdir()
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size <= limit:
            archive.extractall(target)
    return size
