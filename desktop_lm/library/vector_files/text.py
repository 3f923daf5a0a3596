"""Vectors as lines of text: word2vec, fastText's .vec, GloVe, and the projector's TSV."""

import io
import re
from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from desktop_lm.arrays import Floats
from desktop_lm.library.vector_files.source import BLOCK, Source

HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,18})[ \t]+(\d{1,18})[ \t]*\r?\n")
_NUMBER = re.compile(rb"[-+]?((\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)


def numbers_at_end(line: bytes) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, reversed(line.split()))))


def width_of(opening: bytes, *, labelled: bool = True) -> int:
    """How many numbers most lines end in; 0 if they do not. A word may be a number too."""
    lines = [line for line in opening.split(b"\n")[:41] if line.strip()]
    widths = [
        min(numbers_at_end(line), len(line.split()) - labelled) for line in lines[:-1] or lines
    ]
    return max(widths, key=lambda width: (widths.count(width), width), default=0)


def read_lines(
    source: Source, dimensions: int, claimed: int | None, labels: list[bytes] | None = None
) -> Iterator[Floats]:
    """`claimed` is the header's count, if there is one. With `labels`, lines are only numbers."""
    number = done = 0
    while block := _whole_lines(source):
        block[0] = block[0] if number else block[0].removeprefix(b"\xef\xbb\xbf")
        lines = {at: line for at, line in enumerate(block, number + 1) if not line.isspace()}
        number += len(block)
        if not done and lines and (claimed or _is_heading(next(iter(lines.values())), dimensions)):
            del lines[next(iter(lines))]
        if not lines:
            continue
        if labels is None:
            words, numbers = zip(
                *(_parts(source, *each, dimensions) for each in lines.items()), strict=True
            )
        else:
            words, numbers = tuple(labels[done : done + len(lines)]), tuple(lines.values())
        done += len(lines)
        if len(words) < len(lines):
            raise source.fault(f"has more rows than the {len(labels or ()):,} words listed for it")
        yield source.keep(words, _parse(source, dict(zip(lines, numbers, strict=True)), dimensions))
    if done != (expected := claimed or len(labels or ()) or done):
        where = "in its first line" if claimed else "listed for it"
        raise source.fault(
            f"ends at line {number:,} with {done:,} words, not the {expected:,} {where}"
        )


def _whole_lines(source: Source) -> list[bytes]:
    data, rest = source.file.read(BLOCK), source.file.readline(BLOCK)
    if len(rest) == BLOCK:
        raise source.fault(f"has a line of over {BLOCK / 1e6:.0f} MB")
    return io.BytesIO(data + rest).readlines()


def _is_heading(line: bytes, dimensions: int) -> bool:
    """A title, or the names of a table's columns, which may be their numbers."""
    numbered = [[b"%d" % (first + n) for n in range(dimensions)] for first in (0, 1)]
    name, cells = b"".join(line.split()[:-dimensions]), line.split()[-dimensions:]
    is_plain = name.lower() in (b"", b"word", b"token", b"term", b"index")
    return not numbers_at_end(line) or (cells in numbered and is_plain)


def _parts(source: Source, number: int, line: bytes, dimensions: int) -> tuple[bytes, bytes]:
    """The numbers are taken from the right, since a word may have spaces in it."""
    word, _, numbers = line.rstrip().partition(b" ")
    if word and numbers.count(b" ") == dimensions - 1 and b"\t" not in line:
        return word, numbers
    parts = line.rsplit(None, dimensions)
    if len(parts) == dimensions and line[:1] in b" \t":  # the word is itself a space or a tab
        return line[:1], line
    is_surplus = re.search(rb"\t|\s[-+]?\d*\.\d+(e[-+]?\d+)?$", parts[0].strip())
    if len(parts) <= dimensions or is_surplus:
        raise source.fault(
            f"has {numbers_at_end(line)} numbers on line {number:,}, not a word and {dimensions}"
        )
    return parts[0].strip(), b" ".join(parts[1:])


def _parse(source: Source, lines: dict[int, bytes], dimensions: int) -> Floats:
    texts = [line.replace(b",", b".") if b"," in line else line for line in lines.values()]
    try:
        rows: Floats = np.loadtxt(texts, np.float32, comments=None, ndmin=2, encoding="latin-1")
        if rows.shape == (len(lines), dimensions) and np.isfinite(rows).all():
            return rows
    except ValueError:
        pass
    if len(lines) > 1:  # find the first faulty line by halves
        listed = list(lines.items())
        for half in (listed[: len(listed) // 2], listed[len(listed) // 2 :]):
            _parse(source, dict(half), dimensions)
    number, line = next(iter(lines.items()))
    shown = line.decode(errors="replace").strip()[:40]
    raise source.fault(f'does not have {dimensions} finite numbers on line {number:,}: "{shown}…"')
