"""The neural language model of Bengio et al. (2003).

    x = the embeddings of the last few words, side by side
    logits = b + W x + U tanh(d + H x)

The first two terms are a log-linear model. The hidden layer adds units that answer to words in
combination. W and U share the output embeddings as a factor.
"""

import torch
from torch import Tensor, nn

from desktop_lm.runtime.stateful_settings import FeedForwardSettings
from desktop_lm.training.networks.log_linear import last_words
from desktop_lm.training.networks.network import Network


class FeedForward(Network):
    def __init__(self, settings: FeedForwardSettings) -> None:
        super().__init__(settings, nn.LayerNorm(settings.width), biased=True)
        inputs = settings.context * settings.width
        self.direct = nn.Linear(inputs, settings.width, bias=False)  # W
        self.hidden = nn.Linear(inputs, settings.units)  # H and d
        self.projection = nn.Linear(settings.units, settings.width, bias=False)  # U

    def read(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        words, state = last_words(self.entering(x), state)  # (B, T, n * D)
        units = torch.tanh(self.hidden(words))
        return self.direct(words) + self.projection(units), state
