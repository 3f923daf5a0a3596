"""A book as running text: no Project Gutenberg boilerplate, and one line a paragraph."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from desktop_lm.arrays import Ints
from desktop_lm.text.segments import ends_sentence, is_unspaced

_HEADER_END = re.compile(
    r"^(?:\*{3} ?START OF TH\w+ PROJECT GUTENBERG[^*]{0,300}\*{3}|\*END\*.?THE SMALL PRINT).*\n",
    re.IGNORECASE | re.MULTILINE,
)
_CREDIT = re.compile(
    r"\A\s*Produced by|\be-?texts?\b|proofread|Gutenberg|Transcriber.s Note|Anonymous Volunteer",
    re.IGNORECASE,
)
_FRONT_MATTER = 10_000  # characters after the header in which the volunteers sign their work
_FOOTER_START = re.compile(
    r"^(?:\*{3} ?)?END OF (?:TH\w+ )?PROJECT GUTENBERG", re.IGNORECASE | re.MULTILINE
)
_BLANK_LINES = re.compile(r"\s*\n")
_MARGINS = range(28, 131)
"""The widths, in characters, at which text gets hard-wrapped."""


@dataclass(frozen=True)
class Book:
    text: str
    line_starts: Ints
    """Where each line of the file begins in `text`, from line `first_line` on."""
    first_line: int

    def lines_at(self, offsets: Ints) -> Ints:
        """The file's own line numbers, from 1, for offsets into `text`."""
        return np.searchsorted(self.line_starts, offsets, side="right") - 1 + self.first_line


class Paragraph(NamedTuple):
    printed: str
    """With its line breaks and indentation."""
    joined: str
    """On one line."""


def tidy(text: str) -> str:
    """Undo two things that copying leaves behind, which no reader sees and subword models do."""
    return unicodedata.normalize("NFC", text.replace("\u00a0", " "))


def as_book(source: str, *, join_lines: bool = True) -> Book:
    body, first_line = without_boilerplate(source)
    lines = (body := tidy(body)).split("\n")
    if not join_lines:
        return Book(body, np.cumsum([0, *(len(line) + 1 for line in lines[:-1])]), first_line)
    parts = [part for _, part in _unwrap(lines)]
    return Book("".join(parts)[:-1], np.cumsum([0, *map(len, parts[:-1])]), first_line)


def paragraphs(lines: Iterable[str]) -> Iterator[Paragraph]:
    """The same reading of a text as `as_book`, for one too large to hold. Lines have no ends."""
    printed, joined = list[str](), list[str]()
    for line, part in _unwrap(map(tidy, lines)):
        printed.append(line)
        joined.append(part)
        if part.endswith("\n"):
            yield Paragraph("\n".join(printed) + "\n", "".join(joined))
            printed, joined = [], []


def without_boilerplate(source: str) -> tuple[str, int]:
    """The book itself, and the number of its first line."""
    header = _HEADER_END.search(source, 0, 50_000)
    start = header.end() if header else 0
    footer = _FOOTER_START.search(source, max(start, len(source) - 50_000))
    body = source[start : footer.start() if footer else None].rstrip()
    if header:
        body = _without_credits(body[:_FRONT_MATTER]) + body[_FRONT_MATTER:]
    blank = _BLANK_LINES.match(body)
    body = body[blank.end() :] if blank else body
    return body, source.count("\n", 0, start) + (blank[0].count("\n") if blank else 0) + 1


def _without_credits(front: str) -> str:
    """Paragraphs about the making of the e-book become empty lines, so that line numbers hold."""
    *whole, cut = front.split("\n\n")
    kept = ["\n" * each.count("\n") if _CREDIT.search(each) else each for each in whole]
    return "\n\n".join([*kept, cut])


def _unwrap(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each line as it is, and with what now follows it: a break, or a space if it runs on."""
    rest = iter(lines)
    top = list(islice(rest, 20_000))
    margin = _margin([line.rstrip() for line in top])
    joined = False
    for printed, following in pairwise(chain(top, rest, [""])):
        line, following = printed.rstrip(), following.rstrip()
        part = line.lstrip() if joined else line
        joined = margin is not None and _runs_on(line, following, margin)
        if not joined:
            yield printed, part + "\n"
        else:
            unspaced = is_unspaced(line[-1]) and is_unspaced(following[0])
            yield printed, part if unspaced else part + " "


def _margin(lines: list[str]) -> int | None:
    """The width at which the text was wrapped; None for verse, lists and a sentence a line."""
    pairs = [(line, following) for line, following in pairwise(lines) if line and following]
    if not pairs or not any(map(ends_sentence, lines)):
        return None
    margin = int(np.percentile([len(line) for line, _ in pairs], 90))
    broken_mid_sentence = sum(
        _is_full(line, following, margin)
        and not ends_sentence(line)
        and not following.lstrip()[0].isupper()
        for line, following in pairs
    )
    return margin if margin in _MARGINS and broken_mid_sentence > 0.4 * len(pairs) else None


def _is_full(line: str, following: str, margin: int) -> bool:
    next_word = "" if is_unspaced(following[0]) else following.split(maxsplit=1)[0]
    return len(line) + 1 + len(next_word) >= 0.8 * margin


def _runs_on(line: str, following: str, margin: int) -> bool:
    if not line or not following or (following[0].isspace() and ends_sentence(line)):
        return False
    return _is_full(line, following, margin) or following.lstrip()[0].islower()
