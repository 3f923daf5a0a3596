"""A recurrent, feed-forward or log-linear language model, run by onnxruntime in float32.

Its body takes tokens and a state, and gives hidden states and the state to go on from. A text of
any length is read in one pass, with no windows.
"""

import copy
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from desktop_lm.arrays import Floats, Ints, count_leading
from desktop_lm.jobs import Job
from desktop_lm.runtime.graphs import open_graph
from desktop_lm.runtime.head import Head
from desktop_lm.runtime.model import Passages, Scope, Scores, with_start
from desktop_lm.runtime.stateful_settings import StatefulSettings
from desktop_lm.runtime.weights import stored_tensors
from desktop_lm.text.tokens import Tokeniser

LEG = 256
"""A long text is read this many tokens at a time, and the state after each leg is remembered."""
_BATCH = 4096  # tokens of short passages that run side by side


class StatefulModel:
    def __init__(
        self,
        name: str,
        tokeniser: Tokeniser,
        scope: Scope,
        settings: StatefulSettings,
        folder: Path,
    ) -> None:
        self.name, self.tokeniser, self.scope, self.settings = name, tokeniser, scope, settings
        self.outputs, self.folder = settings.predicted, folder
        self.window: int | None = None
        self.reach = settings.reach
        self.stride = 8_192
        self.body = open_graph(folder / "body.onnx")
        self.head = Head(name, tokeniser, self.outputs, folder)
        self.embeddings = stored_tensors(folder)["tokens.weight"]
        self.given: dict[str, Floats] = {}
        """What else its body takes: for a translator, the encoder's memory."""
        self.restart(np.zeros((1, settings.state_width), np.float32))

    def restart(self, state: Floats) -> None:
        self.blank = state
        self._trail: tuple[Ints, list[Floats]] = (np.empty(0, int), [state])
        """The last long text, and the state before each of its legs."""
        self._tips: dict[bytes, Floats] = {}
        """The state after each of the last contexts, from which generation goes on."""
        self._lock = threading.Lock()

    @cached_property
    def inside(self) -> object:
        return self.settings.look_inside(self)

    def with_body(self, body: Any, start: Floats | None = None) -> Self:
        other = copy.copy(self)
        other.body = body
        other.restart(self.blank if start is None else start)
        return other

    def state_after(self, ids: Ints, job: Job) -> Floats:
        if not len(ids):
            return self.blank
        with self._lock:
            return self._read(ids, len(ids), job)[1]

    def predict(self, contexts: Sequence[Ints]) -> Floats:
        read = [with_start(each, self.tokeniser.start).astype(np.int32) for each in contexts]
        with self._lock:
            before = [self._tips.get(ids[:-1].tobytes()) for ids in read]
            states = [
                self._read(ids[:-1], len(ids) - 1, Job())[1] if state is None else state
                for ids, state in zip(read, before, strict=True)
            ]
            hidden, after = self._run(np.array([ids[-1:] for ids in read]), np.concatenate(states))
            self._tips = {ids.tobytes(): after[[row]] for row, ids in enumerate(read)}
        return self.head.logits(hidden[:, 0])

    def score(
        self, passages: Passages, job: Job, *, details: bool = True, remember: bool = True
    ) -> Scores:
        wanted = list(passages.inputs(self.tokeniser.start))
        states: dict[int, Floats] = {}
        waiting = sorted(range(len(wanted)), key=lambda index: len(wanted[index][0]))
        while waiting:  # the longest first
            job.check()
            ids, places = wanted[waiting[-1]]
            if len(ids) > LEG:
                with self._lock:
                    hidden, _ = self._read(ids, places[0], job, remember=remember)
                states[waiting.pop()] = hidden[places - places[0]]
                continue
            batch = [waiting.pop() for _ in range(min(_BATCH // len(ids), len(waiting)))]
            padded = np.zeros((len(batch), len(ids)), int)  # what follows a passage cannot alter it
            for row, index in zip(padded, batch, strict=True):
                row[: len(wanted[index][0])] = wanted[index][0]
            hidden, _ = self._run(padded, self.blank.repeat(len(batch), axis=0))
            states |= {index: hidden[row, wanted[index][1]] for row, index in enumerate(batch)}
        in_order = [states[index] for index in range(len(wanted))]
        return self.head.score(in_order, passages.ids[passages.wanted], job, details=details)

    def _read(
        self, ids: Ints, first: int, job: Job, *, remember: bool = True
    ) -> tuple[Floats, Floats]:
        """The hidden states from token `first` on, and the state after the last token."""
        known, states = self._trail
        shared = min(len(known), len(ids))
        agreed = min(count_leading(known[:shared] == ids[:shared]) // LEG, len(states) - 1)
        leg = min(agreed, first // LEG)
        state, states = states[leg], states[: agreed + 1]
        hidden: list[Floats] = [np.empty((0, self.settings.width), np.float32)]
        for start in range(leg * LEG, len(ids), LEG):
            job.check()
            outputs, state = self._run(ids[None, start : start + LEG], state)
            if start + LEG > first:
                hidden.append(outputs[0, max(first - start, 0) :])
            if remember and start + LEG == len(states) * LEG <= len(ids):
                states.append(state)
                self._trail = ids, states
        return np.concatenate(hidden), state

    def embed(self, ids: Ints) -> Floats:
        distinct, places = np.unique(ids, return_inverse=True)
        return self.embeddings.rows(distinct.tolist())[places.reshape(ids.shape)]

    def _run(self, ids: Ints, state: Floats) -> tuple[Floats, Floats]:
        """Tokens (B, T) and states (B, S) to hidden states (B, T, D) and the states after."""
        inputs = {"embedded": self.embed(ids), "state": state} | self.given
        hidden, after = self.body.run(None, inputs)
        return hidden, after
