"""A transformer language model, run by onnxruntime in float32."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from desktop_lm.arrays import Floats, Ints
from desktop_lm.jobs import Job
from desktop_lm.runtime.graphs import open_graph
from desktop_lm.runtime.head import Head
from desktop_lm.runtime.model import Passages, Scope, Scores, with_start
from desktop_lm.runtime.prefix_tree import CHUNK, PrefixTree
from desktop_lm.runtime.transformer_settings import TransformerSettings
from desktop_lm.runtime.weights import stored_tensors
from desktop_lm.text.tokens import Tokeniser

_PACK = 256
"""Short passages run together up to this many tokens; each attends to all, masked or not."""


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
        self.outputs = settings.predicted
        self.window: int | None = settings.context
        self.reach: int | None = None
        self.stride = CHUNK
        with ThreadPoolExecutor(1) as pool:  # most of the time goes on repacking the weights
            body = pool.submit(open_graph, folder / "body.onnx")
            self._head, self._body = Head(name, tokeniser, self.outputs, folder), body.result()
        self._embeddings = stored_tensors(folder)["tokens.weight"]
        self._tree = PrefixTree(self._body, self._embeddings, settings)
        self._lock = threading.Lock()

    def predict(self, contexts: Sequence[Ints]) -> Floats:
        sequences = [with_start(context, self.tokeniser.start).tolist() for context in contexts]
        with self._lock:
            paths = self._tree.paths(sequences, Job())
            return self._head.logits(self._tree.hidden[[path[-1] for path in paths]])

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
        return self._head.score(states, passages.ids[passages.wanted], job, details=details)

    def _packs(self, passages: Passages) -> Iterator[list[tuple[list[int], list[int]]]]:
        """Groups of (input tokens, the places whose output is wanted)."""
        pack: list[tuple[list[int], list[int]]] = []
        size = 0
        for inputs, places in passages.inputs(self.tokeniser.start):
            if pack and size + len(inputs) > _PACK:
                yield pack
                pack, size = [], 0
            pack.append((inputs.tolist(), places.tolist()))
            size += len(inputs)
        if pack:
            yield pack
