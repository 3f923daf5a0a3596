"""What a model expected at a place in a text, and the text with that in its place."""

import re
from dataclasses import dataclass

import numpy as np

from desktop_lm.analysis.layout import context_of
from desktop_lm.analysis.reading import Reading
from desktop_lm.arrays import Floats, Ints
from desktop_lm.runtime.distributions import softmax

_TRAILING_PUNCTUATION = re.compile(r"(?<=\w)[.,;:!?\"”’)\]。，！？]+$")


@dataclass(frozen=True)
class Alternative:
    token: int
    label: str
    probability: float


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    replacement: str


def likeliest(values: Floats, count: int) -> Ints:
    """The indices of the largest values, largest first, and ties in order."""
    count = min(count, len(values))
    top = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return top[np.argsort(-values[top], kind="stable")[:count]]


def expected(reading: Reading, token: int, count: int = 8) -> list[Alternative]:
    """The likeliest tokens in the place of token number `token`."""
    model = reading.model
    probabilities = softmax(model.predict([context_of(model, reading.layout, token)])[0])
    return [
        Alternative(index, model.tokeniser.label(index), float(probabilities[index]))
        for index in likeliest(probabilities, count).tolist()
    ]


def substitution(reading: Reading, first: int, end: int, token: int) -> Edit | None:
    """The edit that puts `token` in the place of a range of tokens; None if it is no text."""
    tokeniser, layout, text = reading.model.tokeniser, reading.layout, reading.text
    if token == tokeniser.end or token in tokeniser.unwritable:
        return None
    start, stop = int(layout.spans[first, 0]), int(layout.spans[end - 1, 1])
    # Word tokens leave out their spaces, and the new word may be spaced differently.
    if not tokeniser.boundaries and layout.depth[first]:
        start = len(text[:start].rstrip(" "))
    written, whole = tokeniser.spell([token], text[:start])
    if not whole or not written:
        return None
    punctuation = _TRAILING_PUNCTUATION.search(text, start, stop)
    if punctuation and written[-1].isalnum():
        stop = punctuation.start()
    return Edit(start, stop, written)
