"""An n-gram model in backoff form, as a trie of sorted arrays that can be memory-mapped.

    log P(w | h) = the stored value, if hw was seen
                 = log backoff(h) + log P(w | h without its first word), if not

Logarithms are to base 2. Index k of each list is about contexts of k tokens.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from desktop_lm.arrays import Floats, Ints, ranges
from desktop_lm.runtime.ngrams.counts import Counts

MISSING = -1
_ARRAYS = ("words", "log_probabilities", "first_child", "log_backoffs")


@dataclass(frozen=True)
class BackoffTable:
    words: list[Ints]
    """The last word of each (k + 1)-gram."""
    log_probabilities: list[Floats]
    first_child: list[Ints]
    """Context i is continued by rows first_child[i] to first_child[i + 1] of `words`."""
    log_backoffs: list[Floats]

    @property
    def order(self) -> int:
        return len(self.words)

    @staticmethod
    def build(
        orders: Sequence[Counts], log_probabilities: list[Floats], log_backoffs: list[Floats]
    ) -> "BackoffTable":
        """`log_backoffs` starts with contexts of one token."""
        log_backoffs = [np.zeros(1, np.float32), *log_backoffs]
        word_type = np.min_scalar_type(len(orders[0].word))
        children = (
            np.bincount(grams.context, minlength=len(contexts))
            for grams, contexts in zip(orders, log_backoffs, strict=True)
        )
        return BackoffTable(
            [grams.word.astype(word_type) for grams in orders],
            log_probabilities,
            [np.append(0, np.cumsum(counts)).astype(np.int32) for counts in children],
            log_backoffs,
        )

    def save(self, folder: Path) -> None:
        for name in _ARRAYS:
            for n, array in enumerate(getattr(self, name), 1):
                np.save(folder / f"{n}-{name}.npy", array)

    @staticmethod
    def load(folder: Path, order: int) -> "BackoffTable":
        def mapped(name: str) -> list[np.ndarray]:
            paths = (folder / f"{n}-{name}.npy" for n in range(1, order + 1))
            return [np.asarray(np.load(path, mmap_mode="r", allow_pickle=False)) for path in paths]

        return BackoffTable(*map(mapped, _ARRAYS))

    def children(self, length: int, contexts: Ints) -> tuple[Ints, Ints]:
        """The rows that continue `contexts`, and for each the index of its context in them."""
        starts, ends = self.first_child[length][contexts], self.first_child[length][contexts + 1]
        return ranges(starts, ends), np.repeat(np.arange(len(contexts)), ends - starts)

    def spelled_out(self, length: int, rows: Ints) -> Ints:
        """The tokens of n-grams, shaped (rows, length + 1)."""
        columns = []
        for k in range(length, -1, -1):
            columns.append(self.words[k][rows])
            first_child = self.first_child[k]
            rows = np.searchsorted(first_child, rows.astype(first_child.dtype), side="right") - 1
        return np.column_stack(columns[::-1])

    def find(self, length: int, contexts: Ints, words: Ints) -> Ints:
        """The row of each context followed by its word, or MISSING."""
        if length == 0:
            return words
        rows = np.full(len(words), MISSING)
        stored, first_child = self.words[length], self.first_child[length]
        asked = np.flatnonzero(contexts != MISSING)
        low, high = first_child[contexts[asked]], first_child[contexts[asked] + 1]
        asked, low, size = asked[high > low], low[high > low], (high - low)[high > low]
        words = words[asked]
        # All the binary searches at once, each for the last child that is not past its word.
        for _ in range(int(size.max(initial=1) - 1).bit_length()):
            half = size >> 1
            low += half * (stored[low + half] <= words)
            size -= half
        found = stored[low] == words
        rows[asked[found]] = low[found]
        return rows

    def walk(self, ids: Ints, depth: Ints) -> tuple[list[Ints], list[Ints]]:
        """For each token and length: the row of its context, and of the context with the token."""
        contexts: list[Ints] = [np.zeros(len(ids), np.int64)]
        grams = [ids]
        for length in range(1, self.order):
            contexts.append(np.where(depth >= length, np.roll(grams[-1], 1), MISSING))
            grams.append(self.find(length, contexts[-1], ids))
        return contexts, grams

    def back_off(self, contexts: Sequence[Ints], grams: Sequence[Ints]) -> Floats:
        """The formula at the top of this file, from the shortest context to the longest."""
        result = self.log_probabilities[0][grams[0]].astype(np.float64)
        for length in range(1, len(grams)):
            result += self.log_backoff(length, contexts[length])
            seen = grams[length] != MISSING
            result[seen] = self.log_probabilities[length][grams[length][seen]]
        return result

    def log_backoff(self, length: int, contexts: Ints) -> Floats:
        """0 for a context that was never seen: the shorter one then gets everything."""
        result = np.zeros(len(contexts))
        seen = contexts != MISSING
        result[seen] = self.log_backoffs[length][contexts[seen]]
        return result
