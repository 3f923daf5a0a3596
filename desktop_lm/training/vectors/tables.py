"""The tables that are learnt: a row for each word, and for fastText a row for each n-gram too."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from desktop_lm.arrays import Ints, ranges
from desktop_lm.runtime.vectors.subwords import Hashing

_AT_A_TIME = 20_000  # words


def add_rows(matrix: Tensor, rows: Tensor, changes: Tensor, most: float) -> None:
    """All of a row's changes in a batch start from the same place, so many of them together would
    overshoot. They are scaled down to count as `most` of them."""
    damping = (most / torch.bincount(rows)[rows]).clamp_(max=1)
    damped = changes.float().mul_(damping[:, None])
    matrix.scatter_add_(0, rows[:, None].expand_as(damped), damped)


def most_steps(words: int) -> float:
    """The fewer the words, the more alike all the pulls on one of them."""
    return min(max(words / 1_000, 0.5), 4)


class Rows:
    def __init__(self, matrix: Tensor) -> None:
        self.matrix = matrix

    def take(self, rows: Tensor) -> Tensor:
        return self.matrix.index_select(0, rows)

    def add(self, rows: Tensor, changes: Tensor) -> None:
        add_rows(self.matrix, rows, changes, most_steps(len(self.matrix)))


class Composed:
    """fastText: a word's vector is the mean of its own row and its n-grams' rows."""

    def __init__(self, words: Sequence[str], hashing: Hashing, dimensions: int) -> None:
        firsts = range(0, len(words), _AT_A_TIME)
        parts = [
            hashing.buckets_of([w.encode() for w in words[at : at + _AT_A_TIME]]) for at in firsts
        ]
        owners = np.concatenate([at + each for at, (_, each) in zip(firsts, parts, strict=True)])
        buckets, places, sharing = np.unique(
            np.concatenate([each for each, _ in parts]), return_inverse=True, return_counts=True
        )
        # An n-gram that only one word has would be that word's own row over again.
        is_shared = sharing > 1
        self.buckets: Ints = buckets[is_shared]
        rows = len(words) + (np.cumsum(is_shared) - 1)[places[is_shared[places]]]
        owners = np.concatenate([np.arange(len(words)), owners[is_shared[places]]])
        self._members = np.concatenate([np.arange(len(words)), rows])[
            np.argsort(owners, stable=True)
        ]
        self._bounds = np.append(0, np.cumsum(np.bincount(owners)))
        self.matrix = scattered(len(words) + len(self.buckets), dimensions)
        self._most = most_steps(len(words))

    def take(self, rows: Tensor) -> Tensor:
        """Each distinct word is put together once."""
        self._distinct, self._places = np.unique(rows.numpy(), return_inverse=True)
        starts, ends = self._bounds[self._distinct], self._bounds[self._distinct + 1]
        self._taken, self._sizes = (
            torch.from_numpy(self._members[ranges(starts, ends)]),
            torch.from_numpy(ends - starts),
        )
        means = functional.embedding_bag(
            self._taken, self.matrix, self._sizes.cumsum(0) - self._sizes
        )
        return means.index_select(0, torch.from_numpy(self._places))

    def add(self, _rows: Tensor, changes: Tensor) -> None:
        """To the words last taken. Every part of a word moves as far as the word should."""
        totals = torch.zeros(len(self._distinct), changes.shape[1])
        add_rows(totals, torch.from_numpy(self._places), changes, self._most)
        # Each part is only a fraction of its word, so it can take that many more changes.
        most = self._most * len(self._taken) / len(totals)
        add_rows(self.matrix, self._taken, totals.repeat_interleave(self._sizes, dim=0), most)


def scattered(rows: int, dimensions: int) -> Tensor:
    """Small and random, to start from."""
    return torch.empty(rows, dimensions).uniform_(-1 / dimensions, 1 / dimensions)
