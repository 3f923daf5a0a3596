"""An LSTM that labels: each word (a transducer), or a sentence or a pair of them (an acceptor).

A second LSTM may read backwards, so that each word's vector knows both of its sides. A sentence's
vector is the largest value of each unit over its words. A pair is compared by its two vectors,
their difference and their product (Conneau et al. 2017).
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from desktop_lm.runtime.encoder_settings import LabellerSettings
from desktop_lm.training.networks.lstm import Lstm
from desktop_lm.training.networks.recurrent import Recur, recur, reverse, stack


class Labeller(Lstm):
    def __init__(self, settings: LabellerSettings) -> None:
        super().__init__(settings)
        self.task, width, units = settings.task, settings.width, settings.units
        self.backwards = stack(nn.LSTM, width, units, settings.layers * settings.both_ways)
        features = settings.top_width * (2 if self.task == "pair-classifier" else 1)
        self.projection = nn.Linear(features, width)

    def encode(
        self, x: Tensor, state: Tensor, real: Tensor, recur: Recur = recur
    ) -> tuple[Tensor, Tensor]:
        """Embeddings (B, T, D) to a vector for each word, and the forward state after them."""
        x = self.entering(x)
        hidden, after = self.through(self.layers, x, state, recur)
        if len(self.backwards):
            back = self.through(self.backwards, reverse(x, real), torch.zeros_like(state), recur)[0]
            hidden = torch.cat([hidden, reverse(back, real)], dim=2)
        return hidden, after

    def head(self, hidden: Tensor) -> Tensor:
        """The vector of a word or a sentence, or those of a pair side by side, to its logits."""
        if self.task == "pair-classifier":
            u, v = hidden.chunk(2, dim=-1)
            hidden = torch.cat([u, v, (u - v).abs(), u * v], dim=-1)
        features = functional.relu(self.projection(self.drop(hidden)))
        return functional.linear(self.leaving(features), self.output_embeddings, self.bias)
