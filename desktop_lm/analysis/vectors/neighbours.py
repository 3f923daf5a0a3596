"""The words nearest to a word, or to a sum of words. All by the cosine of the full vectors."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np

from desktop_lm.analysis.expectations import likeliest
from desktop_lm.arrays import Floats, Ints
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.runtime.vectors.space import Space, Word, fold

Method = Literal["3CosAdd", "3CosMul"]
_SUGGESTED_FROM = 100_000
_COSINES_AT_A_TIME = 4_000_000


@dataclass(frozen=True)
class Hit:
    word: str
    row: int
    similarity: float
    excluded: bool = False
    """It is a word of the question. One of them is often the nearest of all."""


def look_up(space: Space, word: str) -> Word:
    if found := space.find(word):
        return found
    wanted = fold(word)
    similar = [
        each
        for each in space.words[:_SUGGESTED_FROM]
        if abs(len(each) - len(word)) < 3 and wanted[:1] in each[:2].lower()
    ]
    close = difflib.get_close_matches(wanted, similar, 4, 0.7)
    hint = f" Did you mean {', '.join(close)}?" if close else ""
    raise UserError(f"{space.name} does not have “{word}”.{hint}")


def completions(space: Space, start: str, count: int = 8) -> list[str]:
    """The commonest words that begin so."""
    forms = (start, start.lower(), start.capitalize())
    return list(islice((word for word in space.words if word.startswith(forms)), count))


def scores(
    space: Space, plus: Sequence[Word], minus: Sequence[Word] = (), method: Method = "3CosAdd"
) -> Floats:
    """Each word's fit to the sum. Every vector counts with length 1.

    3CosAdd is the cosine with the sum (Mikolov et al. 2013). 3CosMul multiplies and divides the
    cosines, each moved to lie from 0 to 1, so that no one of them can swamp the others (Levy and
    Goldberg 2014).
    """
    units = np.array([word.unit for word in (*plus, *minus)])
    if method == "3CosAdd" or len(units) == 1:
        return space.cosines(units[: len(plus)].sum(axis=0) - units[len(plus) :].sum(axis=0))
    shifted = (1 + space.cosines(units)) / 2
    quotient: Floats = shifted[: len(plus)].prod(axis=0) / (
        shifted[len(plus) :].prod(axis=0) + 1e-6
    )
    return quotient


def best(space: Space, fits: Floats, asked: Sequence[Word], count: int) -> list[Hit]:
    """The best `count` words besides those asked about, with those in their places among them."""
    own = {word.row for word in asked if word.row is not None}
    others = [row for row in likeliest(fits, count + len(own)).tolist() if row not in own]
    rows = sorted([*others[:count], *own], key=lambda row: (-fits[row], row))
    return [Hit(space.words[row], row, float(fits[row]), row in own) for row in rows]


def neighbours(space: Space, word: Word, count: int = 10) -> list[Hit]:
    return [hit for hit in best(space, scores(space, [word]), [word], count) if not hit.excluded]


def nearest_rows(space: Space, rows: Ints, count: int, job: Job) -> tuple[Ints, Floats]:
    """For many words at once: the rows of their nearest others, nearest first, and the cosines."""
    count, step = min(count, len(space) - 1), max(_COSINES_AT_A_TIME // len(space), 16)
    nearest, cosines = np.empty((len(rows), count), int), np.empty((len(rows), count))
    for first in range(0, len(rows), step):
        job.progress("Finding neighbours", first, len(rows))
        part = slice(first, first + step)
        products = space.cosines(space.matrix[rows[part]])
        products[np.arange(len(products)), rows[part]] = -np.inf
        for place, own in enumerate(products, first):
            nearest[place] = likeliest(own, count)
            cosines[place] = own[nearest[place]]
    return nearest, cosines
