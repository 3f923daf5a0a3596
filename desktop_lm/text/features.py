"""A word as several rows of a table of embeddings: its own, and those of its ends and its shape.

Their sum stands for the word, so even one that was never seen says something of itself.
"""

import re
import zlib
from collections.abc import Iterator

from desktop_lm.text.typography import split_word, without_clitic
from desktop_lm.text.vocabulary import GrowingTokeniser, VocabularyTokeniser

BUCKETS = 3_000
"""The rows after the vocabulary's, which the features share by a hash."""


def folded(word: str) -> str:
    return "".join(token for token, *_ in split_word(word)) or word


def rows_of(word: str, vocabulary: VocabularyTokeniser) -> list[int]:
    """The word's own comes first."""
    lower = word.lower()
    kinds = (
        "X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word
    )
    shape = re.sub(r"(.)\1+", r"\1\1", "".join(kinds))
    features = [f"^{lower[:3]}", *(f"{lower[-n:]}${n}" for n in (1, 2, 3)), shape]
    hashes = (zlib.crc32(each.encode(errors="replace")) % BUCKETS for each in features)
    return [vocabulary.id_of(lower), *(vocabulary.size + each for each in hashes)]


class Spellings(GrowingTokeniser):
    """Gives each spelling an id. It parts "don't" into "do" and "n't" if the model learnt it so."""

    def __init__(self, known: VocabularyTokeniser | None = None) -> None:
        super().__init__("words", lowercase=False, punctuation=True)
        self._known = known

    def _split(self, stretch: str) -> Iterator[tuple[str, int, int]]:
        knows = self._known.id_of if self._known else lambda _: 0
        return (part for token in super()._split(stretch) for part in without_clitic(token, knows))
