"""Counting every n-gram of a corpus, by sorting."""

from dataclasses import dataclass

import numpy as np

from desktop_lm.arrays import Ints
from desktop_lm.jobs import Job


@dataclass(frozen=True)
class Counts:
    """The distinct n-grams of one order, sorted by context and then by word.

    For "the old man", `context` is the row of "the old" and `suffix` the row of "old man",
    both in the order below. Unigrams have one row for each token id, and the empty context 0.
    """

    context: Ints
    word: Ints
    suffix: Ints
    count: Ints


def count_ngrams(ids: Ints, size: int, start: int, order: int, job: Job) -> list[Counts]:
    """Counts of orders 1 to `order`. In `ids`, each sentence runs from a start to an end token."""
    nothing = np.zeros(size, np.int32)
    orders = [Counts(nothing, np.arange(size), nothing, np.bincount(ids, minlength=size))]
    row_ending_here = ids  # of the last order counted, at each position; -1 where none fits
    for n in range(2, order + 1):
        job.progress(f"Counting {n}-grams", n - 2, order - 1)
        ends = np.flatnonzero((row_ending_here[:-1] >= 0) & (ids[1:] != start)) + 1
        # An n-gram is one integer, whatever n: its context's row, then its last word.
        keys = row_ending_here[ends - 1].astype(np.int64) * size + ids[ends]
        ranking = np.argsort(keys)
        keys, ends = keys[ranking], ends[ranking]
        is_new = np.diff(keys, prepend=-1) > 0
        firsts = np.flatnonzero(is_new)
        context, word = (part.astype(np.int32) for part in np.divmod(keys[firsts], size))
        count = np.diff(firsts, append=len(keys)).astype(np.int32)
        orders.append(Counts(context, word, row_ending_here[ends[firsts]], count))
        row_ending_here = np.full(len(ids), -1, np.int32)
        row_ending_here[ends] = np.cumsum(is_new, dtype=np.int32) - 1
    return orders
