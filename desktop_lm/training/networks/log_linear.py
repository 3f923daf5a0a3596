"""A log-linear model: each of the last few words adds its own vote to every possible next word.

    logits = b + W1[word before] + W2[word before that] + ...

Each W would have a row and a column for every word, so it is kept as a product of embeddings and
a small matrix (Mnih and Hinton 2007). The votes only add up: no word can change what another
says. "eat" cannot mean steak after "farmers" and hay after "cows", if "grow" means the reverse.
"""

import torch
from torch import Tensor, nn

from desktop_lm.runtime.stateful_settings import LogLinearSettings
from desktop_lm.training.networks.network import Network


def last_words(x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
    """At each token, the embeddings of the latest n side by side (B, T, n * D); and the last of
    those, which is the state. Before the start of a text they are zeros."""
    length, width = x.shape[1:]
    words = torch.cat([torch.unflatten(state, 1, (-1, width)), x], dim=1)  # (B, n + T, D)
    shifted = [words[:, back + 1 : back + 1 + length] for back in range(state.shape[1] // width)]
    windows = torch.cat(shifted, dim=2)
    return windows, windows[:, -1]


class LogLinear(Network):
    def __init__(self, settings: LogLinearSettings) -> None:
        super().__init__(settings, nn.Identity(), biased=True)
        self.votes = nn.Linear(settings.context * settings.width, settings.width, bias=False)

    def read(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        words, state = last_words(self.entering(x), state)
        return self.votes(words), state
