"""What a translator makes of its source, and where it looks in it as it writes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from desktop_lm.arrays import Floats, Ints
from desktop_lm.jobs import Job
from desktop_lm.runtime.graphs import outputs_of
from desktop_lm.runtime.rewiring import MappedWeights, Rewiring


@dataclass(frozen=True, eq=False)
class SourceSide:
    """S is the source's tokens, with its end; T the decoder's steps."""

    states: Floats
    """The encoder's (S, units)."""
    own: Floats
    """Its attention to itself (layers, heads, S, S). An LSTM has no layers of that."""
    cross: Floats
    """The decoder's attention (layers, heads, T, S)."""


def source_side(model: Any, ids: Ints, job: Job) -> SourceSide:
    """`ids` are what the decoder reads. Each softmax in these graphs is an attention."""
    if hasattr(model, "packed"):
        inputs = model.packed([ids])
    else:
        inputs = {"embedded": model.embed(ids[None]), "state": model.blank} | model.given
    weights, states = MappedWeights(model.folder), model.given["memory"][0]

    def attention(file: str, inputs: dict[str, Any], rows: int) -> Floats:
        graph = Rewiring(weights, file)
        if not (taps := [node.output[0] for node in graph.nodes("Softmax")]):
            return np.empty((0, 0, rows, len(states)), np.float32)
        graph.tap(taps)
        return np.reshape(outputs_of(graph.open(), inputs, job), (len(taps), -1, rows, len(states)))

    own = attention("encoder.onnx", model.encoder_inputs(model.source), len(states))
    return SourceSide(states, own, attention("body.onnx", inputs, len(ids)))
