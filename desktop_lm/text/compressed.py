"""Compressed files, unpacked to a temporary place so that any reader can take them."""

import bz2
import gzip
import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from desktop_lm.errors import UserError
from desktop_lm.text.files import LARGEST_FILE

_STREAMS: dict[str, Callable[[Path], BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}
COMPRESSED = (*_STREAMS, ".zip")


def plain_suffix(path: Path) -> str:
    """The ending that says what a file holds: ".txt" for "Emma.TXT.gz"."""
    return Path(path.stem if path.suffix.lower() in _STREAMS else path.name).suffix.lower()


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
        except (
            OSError,
            EOFError,
            RuntimeError,
            lzma.LZMAError,
            zlib.error,
            zipfile.BadZipFile,
        ) as error:
            raise UserError(f"{path.name} cannot be unpacked ({error}).") from error
        if size > limit:
            raise UserError(
                f"Unpacked, {path.name} is past the limit of {limit / 1e6:,.0f} MB. "
                "Split it into smaller files."
            )
        yield target


def _decompress(path: Path, target: Path, limit: int) -> int:
    size = 0
    with _STREAMS[path.suffix.lower()](path) as source, target.open("wb") as file:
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
