"""Which words are used most differently in two corpora (Hamilton et al. 2016).

Two sets of vectors have arbitrary axes. Procrustes alignment turns one, without bending it, until
the words they share lie as close as they can. A word that is still far from itself has moved.
"""

import numpy as np

from desktop_lm.analysis.vectors.neighbours import nearest_rows
from desktop_lm.arrays import Floats, Ints
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.runtime.vectors.space import Space, fold, unit
from desktop_lm.text.tables import Columns

MOST_SHARED = 5_000
"""Only words that are common in both are compared: a rare word's vector is mostly noise."""
_LISTED, _NEIGHBOURS = 60, 4


def shared_words(first: Space, second: Space) -> Ints:
    """Pairs of rows, by the worse of their two ranks. Each model's rarer half is left out."""
    pairs: dict[str, tuple[int, int]] = {}
    for row, word in enumerate(first.words[: min(max(len(first) // 2, 100), 20 * MOST_SHARED)]):
        other = second.row_of(word)
        if other is not None and other < max(len(second) // 2, 100) and any(map(str.isalpha, word)):
            pairs.setdefault(fold(word), (row, other))
    return np.array(sorted(pairs.values(), key=max)[:MOST_SHARED], int).reshape(-1, 2)


def distances(first: Space, second: Space, rows: Ints) -> Floats:
    """1 less each word's cosine with itself, once the two are centred and aligned."""
    a, b = (space.units(own) for space, own in zip((first, second), rows.T, strict=True))
    a, b = unit(a - a.mean(axis=0)), unit(b - b.mean(axis=0))
    left, _, right = np.linalg.svd(a.T @ b, full_matrices=False)
    moved: Floats = np.maximum(1 - np.vecdot(unit(a @ left), unit(b @ right.T)), 0)
    return moved


def moved_most(first: Space, second: Space, job: Job) -> tuple[Columns, int]:
    """The words that moved most, with their neighbours in each; and how many were compared."""
    job.progress("Aligning")
    rows = shared_words(first, second)
    if len(rows) <= min(first.dimensions, second.dimensions):
        raise UserError(
            f"{first.name} and {second.name} share {len(rows)} common words, too few to align "
            "them: with fewer words than dimensions, any two sets fit."
        )
    moved = distances(first, second, rows)
    if moved.max() < 1e-4:
        raise UserError("No word has moved: these are the same vectors.")
    top = np.argsort(-moved, stable=True)[:_LISTED]
    columns: Columns = {"word": [first.words[row] for row in rows[top, 0]], "distance": moved[top]}
    for heading, space, own in (("first", first, rows[top, 0]), ("second", second, rows[top, 1])):
        near = nearest_rows(space, own, _NEIGHBOURS, job)[0].tolist()
        columns[f"neighbours_in_{heading}"] = [
            ", ".join(space.words[row] for row in each) for each in near
        ]
    return columns, len(rows)
