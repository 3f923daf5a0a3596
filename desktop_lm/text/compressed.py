"""Compressed files: read as a stream, or unpacked to a temporary place, and never without bound."""

import bz2
import gzip
import lzma
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedIOBase, BufferedReader, FileIO, RawIOBase
from pathlib import Path
from typing import IO, Any

from desktop_lm.errors import UserError
from desktop_lm.memory import require_memory
from desktop_lm.places import temporary
from desktop_lm.text.files import LARGEST_FILE, check_file_size

_STREAMS: dict[str, Callable[[IO[bytes]], BufferedIOBase]] = {
    ".gz": lambda file: gzip.GzipFile(fileobj=file),
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}
COMPRESSED = (*_STREAMS, ".zip")
_FAULTS = (
    OSError,
    EOFError,
    RuntimeError,
    UnicodeDecodeError,
    lzma.LZMAError,
    zlib.error,
    zipfile.BadZipFile,
)
"""What the standard library raises on a damaged file."""
GREATEST_RATIO, ALWAYS_ALLOWED = 100, 100_000_000
"""Prose unpacks to 3 or 4 times its size, and a workbook to 10. A small file may do as it likes."""
MOST_MEMBERS = 100_000
MOST_XML = 500_000_000  # bytes


def plain_suffix(path: Path) -> str:
    """The ending that says what a file holds: ".txt" for "Emma.TXT.gz"."""
    return Path(path.stem if path.suffix.lower() in _STREAMS else path.name).suffix.lower()


def plain_stem(path: Path) -> str:
    """Its name without those endings: "Emma"."""
    return Path(path.stem if path.suffix.lower() in _STREAMS else path.name).stem


class Allowance:
    """How many more bytes may be unpacked from a file, and from any archives inside it."""

    def __init__(self, path: Path, limit: float = float("inf")) -> None:
        self._name = path.name
        self._most = min(limit, max(GREATEST_RATIO * path.stat().st_size, ALWAYS_ALLOWED))
        self._remedy = "Split it into smaller files" if self._most == limit else "Unpack it first"
        self.spent = 0

    def spend(self, size: int) -> None:
        self.spent += size
        if self.spent > self._most:
            raise UserError(
                f"Unpacked, {self._name} is past the limit of {self._most / 1e6:,.0f} MB. "
                f"{self._remedy}."
            )


def open_zip(file: Path | IO[bytes], name: str, allowance: Allowance) -> zipfile.ZipFile:
    """A member is never read past the size that it claims, so the claims bound the whole."""
    archive = zipfile.ZipFile(file)
    members = archive.infolist()
    try:
        if len(members) > MOST_MEMBERS:
            raise UserError(f"{name} holds {len(members):,} files. The limit is {MOST_MEMBERS:,}.")
        # Python unpacks the other methods a whole block at a time, however large that comes out.
        if {each.compress_type for each in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise UserError(f"{name} is not compressed as zips usually are. Unpack it first.")
        if any(each.header_offset < 0 or not each.filename for each in members):
            raise zipfile.BadZipFile("its index is wrong")
        allowance.spend(sum(each.file_size for each in members))
    except BaseException:
        archive.close()
        raise
    return archive


def check_office_file(path: Path, limit: int) -> None:
    """Word files and workbooks are zips of XML, which their libraries read with no limits.

    Pictures hardly compress, so it is the gain in size that tells how much XML there is.
    """
    check_file_size(path, size := path.stat().st_size, limit)
    with naming_damage(path):
        if not zipfile.is_zipfile(path):
            return
        with open_zip(path, path.name, allowance := Allowance(path, size + MOST_XML)) as archive:
            require_memory(10 * (allowance.spent - size), f"Split {path.name} into smaller files.")
            for member in archive.infolist():
                claimed, member.file_size = member.file_size, member.file_size + 1
                with archive.open(member) as part:  # one that understates its size fails here
                    if sum(map(len, iter(partial(part.read, 1 << 20), b""))) != claimed:
                        raise zipfile.BadZipFile(f"{member.filename} has the wrong size")


class _Watched(FileIO):
    """A file that says how far it has been read."""

    def __init__(self, path: Path, report: Callable[[int, int], None]) -> None:
        super().__init__(path)
        self._report, self._size = report, path.stat().st_size

    def readinto(self, buffer: Any) -> int | None:
        self._report(self.tell(), self._size)
        return super().readinto(buffer)


class _Metered(RawIOBase):
    """A stream that does not say its size beforehand, paid for as it is read."""

    def __init__(self, stream: BufferedIOBase, allowance: Allowance) -> None:
        self._stream, self._allowance = stream, allowance

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        self._allowance.spend(size := self._stream.readinto(buffer))
        return size


@contextmanager
def opened(
    path: Path,
    report: Callable[[int, int], None] = lambda _done, _total: None,
    allowance: Allowance | None = None,
) -> Iterator[IO[bytes]]:
    """The bytes of a file, or of the one file in a zip, unpacked as they are read."""
    suffix, allowance = path.suffix.lower(), allowance or Allowance(path)
    with BufferedReader(_Watched(path, report), 1 << 20) as file:
        if suffix not in COMPRESSED:
            yield file
            return
        with naming_damage(path):
            if suffix == ".zip":
                archive = open_zip(file, path.name, allowance)
                yield archive.open(_only_member(archive, path))
            else:
                yield BufferedReader(_Metered(_STREAMS[suffix](file), allowance), 1 << 16)


@contextmanager
def naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        if getattr(error, "errno", None):  # the disk's doing
            raise
        raise UserError(f"{path.name} is damaged, and cannot be unpacked ({error}).") from error


def _only_member(archive: zipfile.ZipFile, path: Path) -> str:
    names = [
        name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name
    ]
    if len(names) != 1:
        raise UserError(f"{path.name} holds {len(names)} files. Unpack it, and choose one of them.")
    return names[0]


@contextmanager
def unpacked(
    path: Path, limit: int = LARGEST_FILE, allowance: Allowance | None = None
) -> Iterator[Path]:
    """The file inside, or a zip as a folder. Any other path stands for itself."""
    suffix = path.suffix.lower()
    if suffix not in COMPRESSED or path.is_dir():
        yield path
        return
    allowance = allowance or Allowance(path, limit)
    with temporary() as scratch:
        target = scratch / (path.stem.lstrip(".") or "text")
        if suffix == ".zip":
            target.mkdir()
            with naming_damage(path), open_zip(path, path.name, allowance) as archive:
                archive.extractall(target)  # it drops "..", roots and drives, and makes no links
        else:
            with opened(path, allowance=allowance) as source, target.open("wb") as file:
                shutil.copyfileobj(source, file)
        yield target
