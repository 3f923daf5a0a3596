"""Setting text aside to measure a model on.

Neighbouring sentences share their names and their topic, so whole stretches are held out, spread
evenly through the corpus. The split depends on the text alone, never on the tokeniser or the seed:
any two models of one corpus are measured on the same words.
"""

import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass

from desktop_lm.text.books import Paragraph

MOST_HELD_OUT = 250_000
"""Characters of one corpus: about 45,000 words, which fix a perplexity to a few per cent."""
_STRETCHES = 10
LONG = 24
"""Letters in a sentence that is not repeated by chance. Any text may say "Yes." twice."""
_STOPS, _MARKS = bytes.maketrans(b"!?", b".."), b" \t\n\"'`,;:_*()[]-"
_TYPOGRAPHY = re.compile("[\u2010-\u201f«»…。！？]")
_SENTENCE_GAP = re.compile(r"(?<=[.!?…])(?= )|(?<=[。！？])")


@dataclass
class Splitter:
    """Deals out the paragraphs of one corpus, document after document."""

    size: int
    """Of the corpus, in characters."""
    share: float
    _passed: int = 0
    _held: int = 0

    def deal(self, paragraphs: Iterable[Paragraph]) -> Iterator[tuple[Paragraph, bool]]:
        """Each paragraph, and whether it is held out."""
        length = min(self.share * self.size, MOST_HELD_OUT) / _STRETCHES
        period = self.size / _STRETCHES
        for whole in paragraphs:
            for paragraph in _in_parts(whole, max(int(length), 2_000)) if length else [whole]:
                middle = self._passed + len(paragraph.joined) / 2
                self._passed += len(paragraph.joined)
                # A short text's paragraphs may all miss the stretches. Its end makes up for it.
                is_short = middle > 0.8 * self.size and self._held < length * _STRETCHES / 2
                held = is_short or middle % period >= period - length
                self._held += held * len(paragraph.joined)
                yield paragraph, held


def sentences_in(text: Iterable[Paragraph], other: Iterable[Paragraph]) -> frozenset[bytes]:
    """The sentences of a short text that a long one has too."""
    wanted, found = {sentence for each in text for sentence in _sentences(each)}, set[bytes]()
    for paragraph in other if wanted else ():
        found |= wanted.intersection(_sentences(paragraph))
    return frozenset(found - {b""})


def is_copy(paragraph: Paragraph, sentences: Set[bytes]) -> bool:
    """Whether over half of it is among the sentences."""
    own = _sentences(paragraph) if sentences else []
    return 2 * sum(len(each) for each in own if each in sentences) > sum(map(len, own))


def _sentences(paragraph: Paragraph) -> list[bytes]:
    """Without case, spaces or punctuation, in which two editions of a text differ."""
    text = paragraph.joined.lower()
    if not text.isascii():
        text = _TYPOGRAPHY.sub(lambda mark: "." * (mark[0] in "…。！？"), text)
    return text.encode(errors="replace").translate(_STOPS, _MARKS).split(b".")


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
