"""Setting text aside to measure a model on.

Neighbouring sentences share their names and their topic, so whole stretches are held out, spread
evenly through the corpus. The split depends on the text alone, never on the tokeniser or the seed:
any two models of one corpus are measured on the same words.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from desktop_lm.text.books import Paragraph

MOST_HELD_OUT = 250_000
"""Characters of one corpus: about 45,000 words, which fix a perplexity to a few per cent."""
_STRETCHES = 10
_SHORTEST_COPY = 30  # characters: any text may say "Yes." or "Chapter 1" twice
_SENTENCE_GAP = re.compile(r"(?<=[.!?…])(?= )|(?<=[。！？])")


@dataclass
class Splitter:
    """Deals out the paragraphs of one corpus, document after document."""

    size: int
    """Of the corpus, in characters."""
    share: float
    _passed: int = 0

    def deal(self, paragraphs: Iterable[Paragraph]) -> Iterator[tuple[Paragraph, bool]]:
        """Each paragraph, and whether it is held out."""
        length = min(self.share * self.size, MOST_HELD_OUT) / _STRETCHES
        period = self.size / _STRETCHES
        for whole in paragraphs:
            for paragraph in _in_parts(whole, max(int(length), 2_000)) if length else [whole]:
                middle = self._passed + len(paragraph.joined) / 2
                self._passed += len(paragraph.joined)
                yield paragraph, middle % period >= period - length


def without_copies(held_out: list[Paragraph], training: Iterable[Paragraph]) -> list[Paragraph]:
    """The held-out paragraphs, less those of which the model will have read half word for word."""
    unseen = {sentence for paragraph in held_out for sentence in _sentences(paragraph)}
    for paragraph in training if unseen else ():
        unseen.difference_update(_sentences(paragraph))
    return [
        paragraph
        for paragraph in held_out
        if 2 * sum(len(each) for each in _sentences(paragraph) if each not in unseen)
        < len(paragraph.joined)
    ]


def _sentences(paragraph: Paragraph) -> list[str]:
    parts = paragraph.joined.replace("。", ". ").split(". ")
    return [part.strip(".\n ") for part in parts if len(part) >= _SHORTEST_COPY]


def _in_parts(paragraph: Paragraph, length: int) -> Iterator[Paragraph]:
    """A text with no line breaks has to be cut somewhere: after a sentence, if it has any."""
    if len(paragraph.joined) <= 4 * length:
        yield paragraph
        return
    text, start = paragraph.joined, 0
    while start < len(text):
        gap = _SENTENCE_GAP.search(text, start + length, start + 2 * length)
        end = gap.end() if gap else max(text.find(" ", start + length, start + 2 * length), 0)
        part = text[start : end or start + length]
        yield Paragraph(part, part)
        start += len(part)
