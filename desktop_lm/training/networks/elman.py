"""The simple recurrent network (Elman 1990), as a language model (Mikolov et al. 2010).

    h = tanh(W x + U h' + b)        x is this word's embedding, and h' the last word's h

All of the past has to pass through U and tanh again at every word, so its trace soon fades.
"""

from typing import ClassVar

from torch import nn

from desktop_lm.training.networks.recurrent import Recurrent


class Elman(Recurrent):
    cell = nn.RNN
    operator: ClassVar = ("RNN", {})
    gate_order = (0,)
