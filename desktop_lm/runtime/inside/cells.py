"""The gates of each recurrent cell, worked out from what it read and the hidden states it gave.

ONNX's operators keep their gates and past cells to themselves. training/networks has the equations.
Shapes: T tokens, B texts side by side, H units.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from desktop_lm.arrays import Floats

Derive = Callable[[Sequence[Floats], Sequence[Floats], Floats], dict[str, Floats]]
"""The blocks (T, B, H) of W x + b and of U h' + c, and the last part of the state before them."""
OPEN = 1e4
"""A gate's input at which it is 1, and minus which it is 0."""


@dataclass(frozen=True)
class Cell:
    operator: str
    memory: str
    states: tuple[str, ...]
    gates: tuple[str, ...]
    """In the order of the blocks of weights."""
    derive: Derive
    pins: Callable[[float], dict[int, float]]
    """The input that some blocks must be given, for a unit to keep a value for ever."""


def sigmoid(x: Floats) -> Floats:
    squashed: Floats = 0.5 + 0.5 * np.tanh(0.5 * x)  # the same function, and it cannot overflow
    return squashed


def _lstm(read: Sequence[Floats], recalled: Sequence[Floats], c: Floats) -> dict[str, Floats]:
    i, f, g, o = map(np.add, read, recalled)
    i, f, g, o = sigmoid(i), sigmoid(f), np.tanh(g), sigmoid(o)
    cells = i * g
    for kept, cell in zip(f, cells, strict=True):
        cell += kept * c
        c = cell
    gates = dict(zip(CELLS["lstm"].gates, (i, f, g, o), strict=True))
    return gates | {"cell": cells, "tanh(cell)": np.tanh(cells)}


def _gru(read: Sequence[Floats], recalled: Sequence[Floats], _: Floats) -> dict[str, Floats]:
    r, z = sigmoid(read[0] + recalled[0]), sigmoid(read[1] + recalled[1])
    return dict(zip(CELLS["gru"].gates, (r, z, np.tanh(read[2] + r * recalled[2])), strict=True))


CELLS = {
    "lstm": Cell(
        "LSTM",
        "cell",
        ("tanh(cell)", "hidden"),
        ("input gate", "forget gate", "candidate", "output gate"),
        _lstm,
        lambda _: {0: -OPEN, 1: OPEN},
    ),
    "gru": Cell(
        "GRU",
        "hidden",
        ("hidden",),
        ("reset gate", "update gate", "candidate"),
        _gru,
        lambda _: {1: OPEN},
    ),
    "elman": Cell(
        "RNN",
        "hidden",
        ("hidden",),
        (),
        lambda *_: {},
        lambda value: {0: math.atanh(value) if abs(value) < 1 else value * OPEN},
    ),
}
