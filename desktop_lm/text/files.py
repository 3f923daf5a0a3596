"""A file's bytes as text."""

from pathlib import Path

from desktop_lm.errors import UserError

LARGEST_FILE = 1_000_000_000
"""In bytes: about 170 million words."""


def check_file_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise UserError(
            f"{path.name} has {size / 1e6:,.0f} MB, and the limit here is {limit / 1e6:,.0f} MB. "
            "Split it into smaller files."
        )


def encoding_of(data: bytes) -> str | None:
    import chardet  # slow to load, and not needed to open the window

    guess = chardet.detect(
        data, max_bytes=len(data) + 1, prefer_superset=True, no_match_encoding=None
    )
    return guess["encoding"]


def read_text(path: Path, limit: int = LARGEST_FILE) -> str:
    """The text of a file in any common encoding, with every line ending in a line feed."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Choose a text file.")
    check_file_size(path, path.stat().st_size, limit)
    data = path.read_bytes()
    encoding = encoding_of(data)
    if encoding is None:
        raise UserError(f"{path.name} is not plain text. Save it as a .txt file first.")
    text = data.decode(encoding).removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
