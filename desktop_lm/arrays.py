"""Names for the NumPy arrays that every layer passes around, and index arithmetic on them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Spans = Ints
"""Shape (n, 2): start and end offsets into a text, in code points, the end excluded."""


def ranges(starts: Ints, ends: Ints) -> Ints:
    """`range(start, end)` for every pair, joined into one array."""
    lengths = ends.astype(np.int64) - starts
    before = np.cumsum(lengths) - lengths
    indices: Ints = np.arange(lengths.sum()) + np.repeat(starts - before, lengths)
    return indices


def count_leading(flags: Bools) -> int:
    """How many flags are true before the first that is false."""
    return int(np.argmin(np.append(flags, False)))


def count_since(marks: Bools) -> Ints:
    """How far each place is from the latest mark: 0 on a mark, 1 after it, and so on."""
    places = np.arange(len(marks))
    distances: Ints = places - np.maximum.accumulate(np.where(marks, places, 0))
    return distances


def sum_ranges(values: Floats | Bools, starts: Ints, ends: Ints) -> Floats:
    """`values[start:end].sum()` for every pair; NaN if the range is empty or holds a NaN."""
    padded = np.zeros(len(values) + 1)  # an end may lie just past the last value
    padded[:-1] = values
    sums = np.add.reduceat(padded, np.column_stack([starts, ends]).ravel())[::2]
    return np.where(ends > starts, sums, np.nan)


Item = TypeVar("Item")


def batches(items: Iterable[Item], size: Callable[[Item], int], most: int) -> Iterator[list[Item]]:
    """Each ends with the item that brings its size to `most`."""
    batch: list[Item] = []
    total = 0
    for item in items:
        batch.append(item)
        if (total := total + size(item)) >= most:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
