"""Text to search through, as passages that a model reads afresh, many side by side."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from desktop_lm.analysis.files import read_book
from desktop_lm.library.corpora import Corpus
from desktop_lm.text.tokens import Split

SHORTEST, LONGEST = 800, 3_000
"""A passage's length, in characters."""
_BREAKS = [re.compile(each) for each in (r"\n\s*\n", r"(?<=[.!?”\"。])\s", r"\s")]


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    size: int
    """In characters."""
    blocks: Callable[[], Iterator[str]]

    def passages(self) -> Iterator[str]:
        return (passage for block in self.blocks() for _, passage in cut(block))


def of_text(name: str, text: str) -> Source:
    return Source(name, len(text), lambda: iter([text]))


def of_file(path: Path, split: Split) -> Source:
    return of_text(path.name, read_book(path, split).text)


def of_corpus(corpus: Corpus, split: Split) -> Source:
    """It stays on disk."""

    def blocks() -> Iterator[str]:
        for document in range(len(corpus.documents)):
            yield from corpus.blocks(document, split)

    return Source(corpus.name, corpus.characters, blocks)


def cut(text: str) -> Iterator[tuple[int, str]]:
    """Passages and their offsets. They end with a paragraph if they can, or else a sentence."""
    start = 0
    while start < len(text):
        found = (each.search(text, start + SHORTEST, start + LONGEST) for each in _BREAKS)
        end = next((each.end() for each in found if each), start + LONGEST)
        if passage := text[start:end].rstrip():
            yield start, passage
        start = end
