"""What a concordance looks for: a phrase, in which * stands for any letters."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from desktop_lm.arrays import Ints
from desktop_lm.errors import UserError
from desktop_lm.library.indexes import Index

Pattern = Ints | Sequence[Ints]
"""The id of each token in turn; or for each, all the ids that it may have."""
_WILDCARD = re.compile(r"(?<!\\)\*")


def literal(text: str) -> str:
    """A pattern that finds just this text."""
    return text.replace("*", r"\*")


def phrase_of(index: Index, text: str) -> Pattern:
    """A * alone is any one token. A real asterisk is written with a backslash before it."""
    pattern = list(_slots(index, text)) if _WILDCARD.search(text) else _ids(index, text)
    if not len(pattern):
        hint = " Punctuation is not being counted." * bool(text.strip())
        raise UserError(f"Give a word or a phrase to look for.{hint}")
    return pattern


def places_of(index: Index, pattern: Pattern) -> Ints:
    """Where it begins. As for a plain phrase, the search starts from its rarest token."""
    if isinstance(pattern, np.ndarray):
        return index.find(pattern)
    allowed = np.zeros((len(pattern), len(index.words)), bool)
    for row, ids in zip(allowed, pattern, strict=True):
        row[ids[ids >= 0]] = True
    rarest, *others = np.argsort(allowed @ index.counts).tolist()
    starts = max(len(index.ids) - len(pattern) + 1, 0)
    found: Ints = np.flatnonzero(allowed[rarest][index.ids[rarest:][:starts]])
    for offset in others:
        found = found[allowed[offset][index.ids[found + offset]]]
    return found


def _ids(index: Index, text: str) -> Ints:
    return index.phrase(text.replace(r"\*", "*"))


def _slots(index: Index, text: str) -> Iterator[Ints]:
    for term in re.findall(r"\\\*|." if index.cutting.split == "chars" else r"\S+", text):
        if not _WILDCARD.search(term):
            yield from _ids(index, term)[:, None]
            continue
        term = unicodedata.normalize("NFC", term.lower() if index.cutting.lowercase else term)
        parts = [each.replace(r"\*", "*") for each in _WILDCARD.split(term)]
        # Each middle part is taken at its first place for good, so no pattern can be slow.
        middle = "".join(f"(?>.*?{re.escape(each)})" for each in parts[1:-1])
        fits = re.compile(f"(?s){re.escape(parts[0])}{middle}.*{re.escape(parts[-1])}").fullmatch
        yield np.array([each for each in index.ranked.tolist() if fits(index.words[each])], int)
