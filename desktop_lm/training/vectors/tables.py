"""The tables that are learnt: a row for each word, and for fastText a row for each n-gram too."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from desktop_lm.arrays import ranges
from desktop_lm.runtime.vectors.subwords import Hashing

_AT_A_TIME = 20_000  # words


Taken = tuple[Tensor, Callable[[Tensor], None]]
"""Some words' vectors, and a function that adds a change to each."""


def add_rows(matrix: Tensor, rows: Tensor, changes: Tensor, most: float) -> None:
    """All of a row's changes in a batch start from the same place, so many of them together would
    overshoot. They are scaled down to count as `most` of them."""
    places, times = rows.numpy(), np.empty(len(matrix), np.float32)
    times[places] = 0  # only these are read, and clearing all would cost more than the step
    np.add.at(times, places, np.float32(1))
    damping = torch.from_numpy(np.minimum(most / times[places], 1))
    matrix.index_add_(0, rows, changes.float().mul_(damping[:, None]))


class Rows:
    def __init__(self, matrix: Tensor) -> None:
        self.matrix = matrix

    def take(self, rows: Tensor) -> Taken:
        add = partial(add_rows, self.matrix, rows, most=1)
        return self.matrix.index_select(0, rows), add


class Composed:
    """fastText: a word's vector is the mean of its own row and its n-grams' rows."""

    def __init__(self, words: Sequence[str], hashing: Hashing, dimensions: int) -> None:
        firsts = range(0, len(words), _AT_A_TIME)
        parts = [
            hashing.buckets_of([w.encode() for w in words[at : at + _AT_A_TIME]]) for at in firsts
        ]
        owners = np.concatenate([at + each for at, (_, each) in zip(firsts, parts, strict=True)])
        # Only the buckets in use get a row. They follow the words' own rows.
        self.buckets, places = np.unique(
            np.concatenate([each for each, _ in parts]), return_inverse=True
        )
        own = np.arange(len(words))
        owners = np.concatenate([own, owners])
        self._members = np.concatenate([own, len(words) + places])[np.argsort(owners, stable=True)]
        self._bounds = np.append(0, np.cumsum(np.bincount(owners)))
        self.matrix = scattered(len(words) + len(self.buckets), dimensions)

    def take(self, rows: Tensor) -> Taken:
        """Each distinct word is put together once."""
        distinct, inverse = np.unique(rows.numpy(), return_inverse=True)
        starts, ends = self._bounds[distinct], self._bounds[distinct + 1]
        places, sizes, parts = map(
            torch.from_numpy, (inverse, ends - starts, self._members[ranges(starts, ends)])
        )
        means = functional.embedding_bag(parts, self.matrix, sizes.cumsum(0) - sizes)

        def add(changes: Tensor) -> None:
            """Every part moves as far as its word should. As it is only a fraction of any word, it
            can take that many more changes."""
            totals = torch.zeros_like(means)
            add_rows(totals, places, changes, 1)
            each = totals.index_select(0, torch.repeat_interleave(sizes))
            add_rows(self.matrix, parts, each, len(parts) / len(totals))

        return means.index_select(0, places), add


def scattered(rows: int, dimensions: int) -> Tensor:
    """Small and random, to start from."""
    return torch.empty(rows, dimensions).uniform_(-1 / dimensions, 1 / dimensions)
