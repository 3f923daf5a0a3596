"""A transformer language model, run by onnxruntime in float32."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from desktop_lm.arrays import Floats, Ints
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.runtime.distributions import summarise
from desktop_lm.runtime.graphs import in_place, open_graph, run
from desktop_lm.runtime.model import Passages, Scope, Scores, unscored
from desktop_lm.runtime.prefix_tree import CHUNK, PrefixTree
from desktop_lm.runtime.transformer_settings import TransformerSettings
from desktop_lm.runtime.weights import stored_tensors
from desktop_lm.text.tokens import Tokeniser

_PACK = 256
"""Short passages run together up to this many tokens; each attends to all, masked or not."""
_LOGITS_AT_ONCE = 13_500_000
"""Numbers the head may produce in one run; a large vocabulary gets fewer rows."""


class TransformerModel:
    def __init__(
        self,
        name: str,
        tokeniser: Tokeniser,
        scope: Scope,
        settings: TransformerSettings,
        folder: Path,
    ) -> None:
        self.name, self.tokeniser, self.scope, self.settings = name, tokeniser, scope, settings
        self.window: int | None = settings.context
        self.reach: int | None = None
        self.stride = CHUNK
        with ThreadPoolExecutor(2) as pool:  # most of the time goes on repacking the weights
            self._body, self._head = pool.map(
                open_graph, [folder / "body.onnx", folder / "head.onnx"]
            )
        self._embeddings = stored_tensors(folder)["tokens.weight"]
        self._tree = PrefixTree(self._body, self._embeddings, settings)
        self._rows = max(_LOGITS_AT_ONCE // settings.vocabulary, 1)
        self._buffer: Floats = np.empty((self._rows, settings.vocabulary), np.float32)
        self._lock = threading.Lock()

    def predict(self, contexts: Sequence[Ints]) -> Floats:
        sequences = [self._with_start(context.tolist()) for context in contexts]
        with self._lock:
            paths = self._tree.paths(sequences, Job())
            return self._logits(self._tree.hidden[[path[-1] for path in paths]], Job()).copy()

    def score(
        self, passages: Passages, job: Job, *, details: bool = True, remember: bool = True
    ) -> Scores:
        tree = self._tree if remember else PrefixTree(self._body, self._embeddings, self.settings)
        states = []
        for pack in self._packs(passages):
            with self._lock:
                paths = tree.paths([inputs for inputs, _ in pack], job)
                slots = [path[at] for path, (_, ats) in zip(paths, pack, strict=True) for at in ats]
                states.append(tree.hidden[slots])
        if not states:
            return unscored(0)
        hidden, targets = np.concatenate(states), passages.ids[passages.wanted]
        runs = -(-len(targets) // self._rows)
        scores = []
        for rows in np.array_split(np.arange(len(targets)), runs):
            with self._lock:
                logits = self._logits(hidden[rows], job)
                scores.append(
                    summarise(logits, targets[rows], self.tokeniser.boundaries, details=details)
                )
        return np.concatenate(scores)

    def _with_start(self, ids: list[int]) -> list[int]:
        """Excerpts get the start token too: attention heads rest on it, and go astray without."""
        start = self.tokeniser.start
        return ids if ids[:1] == [start] else [start, *ids]

    def _packs(self, passages: Passages) -> Iterator[list[tuple[list[int], list[int]]]]:
        """Groups of (input tokens, the places whose output is wanted)."""
        pack: list[tuple[list[int], list[int]]] = []
        size = 0
        cuts = np.flatnonzero(passages.depth == 0)[1:]
        for ids, wanted in zip(
            np.split(passages.ids, cuts), np.split(passages.wanted, cuts), strict=True
        ):
            if not wanted.any():
                continue
            inputs = self._with_start(ids[:-1].tolist())
            if pack and size + len(inputs) > _PACK:
                yield pack
                pack, size = [], 0
            pack.append((inputs, (np.flatnonzero(wanted) + len(inputs) - len(ids)).tolist()))
            size += len(inputs)
        if pack:
            yield pack

    def _logits(self, hidden: Floats, job: Job) -> Floats:
        """Valid until the next call: one buffer serves them all, and so stays small and warm."""
        if len(hidden) > len(self._buffer):
            self._buffer = np.empty((len(hidden), self.settings.vocabulary), np.float32)
        logits, binding = self._buffer[: len(hidden)], self._head.io_binding()
        binding.bind_cpu_input("hidden", hidden)
        binding.bind_ortvalue_output("logits", in_place(logits))
        run(self._head, binding, job)
        if not np.isfinite(logits[:, 0]).all():
            raise UserError(f"{self.name} gives no numbers: its weights are damaged. Add it again.")
        return logits
