"""Long short-term memory (Hochreiter and Schmidhuber 1997; Gers et al. 2000).

x is this word's embedding; h' and c' are the hidden state and the cell after the last word.

    i = sigmoid(Wi x + Ui h' + bi)      the input gate: what to write
    f = sigmoid(Wf x + Uf h' + bf)      the forget gate: what to keep
    g = tanh(Wg x + Ug h' + bg)         the candidate
    o = sigmoid(Wo x + Uo h' + bo)      the output gate: what to show
    c = f * c' + i * g
    h = o * tanh(c)

The cell is only ever scaled and added to, so where f is near 1 it holds its value for as long as
is useful, and the gradient flows back along it undiminished.
"""

from typing import ClassVar

from torch import nn

from desktop_lm.training.networks.recurrent import Recurrent


class Lstm(Recurrent):
    cell = nn.LSTM  # its weights are stacked as i, f, g, o
    operator: ClassVar = ("LSTM", {})
    gate_order = (0, 3, 1, 2)
