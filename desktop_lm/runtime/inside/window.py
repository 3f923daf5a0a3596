"""Inside the two networks that see a fixed window of tokens."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from desktop_lm.arrays import Floats, Ints
from desktop_lm.jobs import Job
from desktop_lm.runtime.graphs import outputs_of
from desktop_lm.runtime.inside.abilities import Inputs, Sweep, Window, gathered
from desktop_lm.runtime.model import LanguageModel, with_start
from desktop_lm.runtime.rewiring import MappedWeights, Rewiring

if TYPE_CHECKING:
    from desktop_lm.runtime.stateful import StatefulModel

_AFTER_UNITS = "projection.weight"


class LogLinearInside:
    def __init__(self, model: "StatefulModel") -> None:
        self._model = model

    def window(self, context: Ints) -> Window:
        """The model is linear, so a token's share is what it adds when the others are all 0."""
        model, seen = self._model, self._seen(context)
        count = len(seen.tokens)
        alone = np.eye(count + 1, count, -1, np.float32)[..., None] * seen.embeddings
        hidden, _ = outputs_of(model.body, self._feed(alone), Job())
        shares = model.head.logits(np.ascontiguousarray(hidden[:, -1]))
        shares[1:] -= shares[0]
        return replace(seen, shares=shares)

    def _seen(self, context: Ints) -> Window:
        model = self._model
        tokens = with_start(context, model.tokeniser.start)[-(model.reach or 0) :]
        embeddings = model.embed(tokens)
        return Window(tokens, embeddings, None, None, model.predict([context])[0])

    def _feed(self, embedded: Floats) -> dict[str, Floats]:
        blank = np.zeros((len(embedded), self._model.settings.state_width), np.float32)
        return {"embedded": embedded, "state": blank}


class FeedForwardInside(LogLinearInside):
    layers, memory, bounded = 1, "activation", True
    states: tuple[str, ...] = ("activation",)
    gates: tuple[str, ...] = ()

    def __init__(self, model: "StatefulModel", units: int) -> None:
        super().__init__(model)
        self.units, self._weights = units, MappedWeights(model.folder)

    def window(self, context: Ints) -> Window:
        seen = self._seen(context)
        last = [(seen.tokens, np.array([len(seen.tokens) - 1]))]
        return replace(seen, units=gathered(self.sweep(last, range(1), (), Job()), 1).ravel())

    def sweep(self, inputs: Inputs, layers: range, signals: Sequence[str], job: Job) -> Sweep:
        done = 0
        for ids, places in inputs:
            embedded = self._model.embed(ids[None])
            (units,) = outputs_of(self._tapped, self._feed(embedded), job)
            yield np.arange(done, done := done + len(places)), units[0, places, None, None]

    def clamped(self, layer: int, unit: int, value: float) -> LanguageModel:
        graph = Rewiring(self._weights)
        graph.hold(graph.meeting(_AFTER_UNITS), [self.units], {unit: value})
        return self._model.with_body(graph.open())

    @cached_property
    def _tapped(self) -> Any:
        graph = Rewiring(self._weights)
        graph.tap([graph.meeting(_AFTER_UNITS)])
        return graph.open()
