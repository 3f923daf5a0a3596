"""From logits to the numbers that the user sees."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numpy as np

from desktop_lm.arrays import Floats, Ints
from desktop_lm.runtime.model import Scores, unscored
from desktop_lm.text.tokens import Boundaries

Result = TypeVar("Result")
BITS_PER_NAT = 1 / np.log(2)
_CACHED = 800_000
"""Logits taken at a time, which stay in the processor's cache through every pass over them."""
_THREADS = min(os.cpu_count() or 1, 4)
_POOL, _POOL_IN_USE = ThreadPoolExecutor(_THREADS), threading.Lock()


def in_threads(work: Callable[[int], Result], numbers: range) -> list[Result]:
    """For work in NumPy, which lets other threads run meanwhile."""
    if len(numbers) < 2:
        return list(map(work, numbers))
    # Products that each wanted all of the cores would take twenty times as long.
    with _POOL_IN_USE, _thread_pools().limit(limits=1, user_api="blas"):
        return list(_POOL.map(work, numbers))


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController  # not needed to open the window

    return ThreadpoolController()


def softmax(logits: Floats) -> Floats:
    weights: Floats = logits - logits.max(axis=-1, keepdims=True)
    np.exp(weights, out=weights)
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def summarise(
    logits: Floats,
    targets: Ints,
    boundaries: Boundaries | None,
    *,
    details: bool = True,
    rows: Ints | None = None,
) -> Scores:
    """Score each target under its row of logits, which must be finite, and are overwritten.

    `rows` must not fall. Without it, there is one target a row.
    """
    scores, rows = unscored(len(targets)), np.arange(len(targets)) if rows is None else rows
    size = max(_CACHED // logits.shape[1], 1)
    firsts = range(0, len(logits), size)

    def work(share: int) -> None:
        spare = np.empty_like(logits[:size])
        for first in firsts[share::_THREADS]:
            own = slice(*np.searchsorted(rows, [first, first + size]))
            _fill(
                scores[own],
                logits[first : first + size],
                rows[own] - first,
                targets[own],
                boundaries,
                details,
                spare,
            )

    in_threads(work, range(min(_THREADS, len(firsts))))
    return scores


def _fill(
    scores: Scores,
    z: Floats,
    rows: Ints,
    targets: Ints,
    boundaries: Boundaries | None,
    details: bool,
    spare: Floats,
) -> None:
    """With Z the sum of exp(z), surprisal is ln Z - z[target], entropy ln Z - sum(z exp(z)) / Z."""
    z -= z.max(axis=1, keepdims=True)
    chosen = z[rows, targets]
    weights = np.exp(z, out=spare[: len(z)])
    total = weights.sum(axis=1)
    scores["surprisal"] = (np.log(total)[rows] - chosen) * BITS_PER_NAT
    if details:
        scores["entropy"] = ((np.log(total) - np.vecdot(weights, z) / total) * BITS_PER_NAT)[rows]
        scores["rank"] = [
            1 + np.count_nonzero(z[row] > own) for row, own in zip(rows, chosen, strict=True)
        ]
    if boundaries:
        classes = list(zip(rows.tolist(), boundaries.class_of[targets].tolist(), strict=True))
        masses = {(row, own): weights[row] @ boundaries.matrix[own] for row, own in set(classes)}
        scores["boundary"] = [masses[each] for each in classes] / total[rows]
