"""The gated recurrent unit (Cho et al. 2014). x is this word's embedding, h' the last word's h.

    r = sigmoid(Wr x + Ur h' + br)              the reset gate: how much of the past to consult
    z = sigmoid(Wz x + Uz h' + bz)              the update gate: how much of the past to keep
    n = tanh(Wn x + bn + r * (Un h' + cn))      the candidate
    h = z * h' + (1 - z) * n

Where z is near 1, a unit is copied from word to word, and so is its gradient.
"""

from typing import ClassVar

from torch import nn

from desktop_lm.training.networks.recurrent import Recurrent


class Gru(Recurrent):
    cell = nn.GRU  # its weights are stacked as r, z, n
    operator: ClassVar = ("GRU", {"linear_before_reset": 1})
    gate_order = (1, 0, 2)
