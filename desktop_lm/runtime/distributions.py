"""From logits to the numbers that the user sees."""

import numpy as np

from desktop_lm.arrays import Floats, Ints
from desktop_lm.runtime.model import Scores, unscored
from desktop_lm.text.tokens import Boundaries

BITS_PER_NAT = 1 / np.log(2)
_FLOOR = -80.0
"""Logits are raised to this far below the best: exp() is slow where its result underflows."""


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    probabilities: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return probabilities


def summarise(logits: Floats, targets: Ints, boundaries: Boundaries | None) -> Scores:
    """Score one target under each row of logits.

    With z the logits less their maximum and Z the sum of exp(z), surprisal is ln Z - z[target]
    and entropy is ln Z - sum(z exp(z)) / Z. A row at a time stays in the processor's cache.
    """
    count, size = logits.shape
    scores = unscored(count)
    best = logits.max(axis=1)
    chosen = logits[np.arange(count), targets]
    total, weighted, likelier = np.empty((3, count))
    mass = np.full((count, 3), np.nan)
    z, weights = np.empty((2, size), logits.dtype)
    for index, row in enumerate(logits):
        np.maximum(np.subtract(row, best[index], out=z), _FLOOR, out=z)
        np.exp(z, out=weights)
        total[index] = weights.sum()
        weighted[index] = weights @ z
        likelier[index] = np.count_nonzero(row > chosen[index])
        if boundaries:
            mass[index] = np.vecdot(boundaries.matrix, weights)
    scores["surprisal"] = (np.log(total) + (best - chosen)) * BITS_PER_NAT
    scores["entropy"] = (np.log(total) - weighted / total) * BITS_PER_NAT
    scores["rank"] = likelier + 1
    scores["boundary"] = mass / total[:, None]
    return scores
