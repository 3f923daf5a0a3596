"""A transformer's memory of the tokens it has seen, as a tree of shared prefixes.

Each node of the tree has a slot in the cache of keys and values, and attends only to its
ancestors. So one mechanism serves an edited text (the unchanged prefix is kept), many short
sentences packed into one run, several samples, and the beams of a search.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from desktop_lm.arrays import Floats
from desktop_lm.jobs import Job
from desktop_lm.runtime.cache import HIDDEN, Cache, CpuCache, close_gaps
from desktop_lm.runtime.draft import DraftModel
from desktop_lm.runtime.transformer_settings import TransformerSettings
from desktop_lm.runtime.weights import StoredTensor

CHUNK = 512
"""Tokens a run: fewer would leave threads waiting, and more would waste attention."""
_ROOT = -1
PACK = 256
"""Short passages run together up to this many tokens; each attends to all, masked or not."""


class PrefixTree:
    def __init__(
        self,
        cache: Cache,
        embeddings: StoredTensor,
        settings: TransformerSettings,
        given: dict[str, Floats],
    ) -> None:
        self._given = given
        self._cache, self._embeddings, self._settings = cache, embeddings, settings
        self._slots: dict[tuple[int, int], int] = {}  # (parent's slot, token) to slot, in order
        self.hidden: Floats = np.empty((0, settings.width), np.float32)
        """The body's output for each slot."""

    def paths(self, sequences: Sequence[Sequence[int]], job: Job) -> list[list[int]]:
        """Each sequence's slots, running the body on the tokens that are not yet in the tree."""
        paths = [self._known_path(sequence) for sequence in sequences]
        if sum(map(len, paths)) == sum(map(len, sequences)):
            return paths
        paths = self._keep_only(paths)
        first_new = len(self._slots)
        new: dict[tuple[int, int], int] = {}
        lineages = []  # for each new node, a path that passes through it, and its depth
        for sequence, path in zip(sequences, paths, strict=True):
            for depth in range(len(path), len(sequence)):
                edge = (path[-1] if path else _ROOT, sequence[depth])
                if edge not in new:
                    new[edge] = first_new + len(new)
                    lineages.append((path, depth))
                path.append(new[edge])
        self._reserve(first_new + len(new), first_new)
        edges = list(new.items())
        # Attention takes memory for tokens times slots, so a fuller cache gets shorter runs.
        longest = 1.1 * (CHUNK if first_new + len(edges) <= 1.1 * CHUNK else CHUNK // 2)
        size = math.ceil(len(edges) / math.ceil(len(edges) / longest))
        for first in range(0, len(edges), size):
            chunk = edges[first : first + size]
            self._run([token for (_, token), _ in chunk], lineages[first : first + size], job)
            self._slots.update(chunk)
        return paths

    def guesses(
        self, context: Sequence[int], draft: DraftModel, choose: Callable[[Floats], int], job: Job
    ) -> Iterator[int]:
        """The tokens that a draft model writes next. It reads the real model's keys and values,
        and puts its own in slots that the tree does not count as taken."""
        assert isinstance(self._cache, CpuCache)
        self._keep_only(self.paths([context[:-1]], job))
        token = context[-1]
        for slot in itertools.count(len(context) - 1):
            self._reserve(slot + 1, slot)
            inputs = self._inputs([token], [slot], np.zeros((1, slot + 1), np.float32))
            self._cache.run(inputs, hidden := self.hidden[slot : slot + 1], job, draft.body)
            yield (token := choose(draft.logits(hidden)))

    def _known_path(self, sequence: Sequence[int]) -> list[int]:
        path, parent = [], _ROOT
        for token in sequence:
            slot = self._slots.get((parent, token))
            if slot is None:
                break
            path.append(parent := slot)
        return path

    def _keep_only(self, paths: list[list[int]]) -> list[list[int]]:
        """Drop every other node and close the gaps, since attention pays for each slot in use."""
        kept = sorted(set().union(*paths))
        if len(kept) == len(self._slots):
            return paths
        moved = {old: new for new, old in enumerate(kept)} | {_ROOT: _ROOT}
        self._slots = {
            (moved[parent], token): moved[slot]
            for (parent, token), slot in self._slots.items()
            if slot in moved
        }
        self._cache.keep(kept)
        close_gaps(self.hidden, kept)
        return [[moved[slot] for slot in path] for path in paths]

    def _reserve(self, slots: int, used: int) -> None:
        if slots <= len(self.hidden):
            return
        capacity = 128 * math.ceil(min(2 * slots, max(slots, self._settings.context)) / 128)
        self._cache.reserve(used, capacity)
        self.hidden = np.pad(self.hidden, ((0, capacity - len(self.hidden)), (0, 0)))

    def _run(self, tokens: list[int], lineages: list[tuple[list[int], int]], job: Job) -> None:
        first, total = len(self._slots), len(self._slots) + len(tokens)
        mask = np.full((len(tokens), total), HIDDEN)
        for row, (path, depth) in enumerate(lineages):
            parent_row = path[depth - 1] - first if depth else -1
            if parent_row >= 0:  # a node sees what its parent sees
                mask[row] = mask[parent_row]
            else:
                mask[row, path[:depth]] = 0
            mask[row, first + row] = 0
        inputs = self._inputs(tokens, [depth for _, depth in lineages], mask)
        self._cache.run(inputs, self.hidden[first:total], job)

    def _inputs(self, tokens: list[int], positions: list[int], mask: Floats) -> dict[str, Any]:
        return self._given | {
            "embedded": self._embeddings.rows(tokens),
            "positions": np.array(positions, np.int64),
            "mask": mask,
            "total": np.array(mask.shape[1:], np.int32),
        }
