"""What can be seen inside a network. Views ask for an ability, never for a kind of model."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np

from desktop_lm.arrays import Floats, Ints
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.runtime.distributions import softmax
from desktop_lm.runtime.model import LanguageModel

Ability = Literal["units", "gates", "attention", "layers", "window", "gradients", "source"]
"""A kind's settings list theirs in `shows`, so that it can be told without opening a model."""

LACKS: dict[Ability, str] = {
    "units": "has no hidden units",
    "gates": "has no gates: only GRUs and LSTMs do",
    "attention": "has no attention: only transformers do",
    "layers": "has no layers that could each predict a word: only transformers do",
    "window": "is neither a log-linear nor a feed-forward model",
    "gradients": "is not a network that predicts the next word, so it has no such gradients",
    "source": "is not a translator, so it has no source to look at",
}

Inputs = Sequence[tuple[Ints, Ints]]
"""For each passage, the tokens to read, and the run of places at its end that is wanted."""
Sweep = Iterator[tuple[Ints, Floats]]
"""Some rows at a time, in any order: their numbers among all the places wanted, and values."""


class HasUnits(Protocol):
    layers: int
    units: int
    memory: str
    """The signal that a unit holds, which clamping fixes."""
    bounded: bool
    """Whether that always lies between -1 and 1."""
    states: tuple[str, ...]
    """The signals to colour a text by and to search, the likeliest to be telling first."""
    gates: tuple[str, ...]

    def sweep(self, inputs: Inputs, layers: range, signals: Sequence[str], job: Job) -> Sweep:
        """Values (rows, layers, signals, units), just after each token has been read."""
        ...

    def clamped(self, layer: int, unit: int, value: float) -> LanguageModel: ...


@dataclass(frozen=True, eq=False)
class Attention:
    """Every head's attention in one passage, kept as queries and keys, which take far less room."""

    queries: Sequence[Floats]
    """By layer, (heads, tokens, d), already divided by the square root of a head's width."""
    keys: Sequence[Floats]
    looks_ahead: bool = False

    def weights(self, layer: int, heads: slice, rows: range) -> Floats:
        """(heads, rows, tokens seen): how each of some tokens shares out its attention."""
        queries = self.queries[layer][heads, rows.start : rows.stop]
        if self.looks_ahead:
            return softmax(queries @ self.keys[layer][heads].mT)
        scores = queries @ self.keys[layer][heads, : rows.stop].mT
        scores[..., rows.start :] += np.triu(np.full((len(rows),) * 2, -np.inf, np.float32), 1)
        return softmax(scores)


class HasAttention(Protocol):
    layers: int
    heads: int

    def attention(self, passages: Sequence[Ints], job: Job) -> Iterator[Attention]: ...

    def without(self, heads: Collection[tuple[int, int]]) -> LanguageModel:
        """The model with each (layer, head) switched off: it then adds nothing to the stream."""
        ...


class HasLayers(Protocol):
    layers: int

    def streams(self, inputs: Inputs, job: Job) -> Sweep:
        """Vectors (rows, 1 + layers, width): going into the first layer, and coming out of each."""
        ...

    def logits(self, vectors: Floats) -> Floats:
        """What the model would predict, if these were the last layer's."""
        ...


@dataclass(frozen=True)
class Window:
    """One prediction of a model that sees a fixed number of tokens."""

    tokens: Ints
    """Fewer than it can see, near the start of a text."""
    embeddings: Floats
    units: Floats | None
    shares: Floats | None
    """(1 + tokens, outputs): the bias, and what each token adds to it, if that is all there is."""
    logits: Floats


class HasWindow(Protocol):
    def window(self, context: Ints) -> Window: ...


def can_show(settings: object, ability: Ability) -> bool:
    return ability in getattr(settings, "shows", ())


def inside(model: LanguageModel, ability: Ability) -> Any:
    """The part of a model that has an ability."""
    if not can_show(getattr(model, "settings", None), ability):
        raise UserError(f"{model.name} {LACKS[ability]}.")
    return model.inside  # type: ignore[attr-defined]


def gathered(sweep: Sweep, count: int) -> Floats:
    """All the rows of a sweep, in order."""
    whole: Floats = np.empty(0, np.float32)
    for rows, values in sweep:
        whole = whole if len(whole) else np.empty((count, *values.shape[1:]), np.float32)
        whole[rows] = values
    return whole
