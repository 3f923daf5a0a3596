"""Encoder-decoders. One network reads the source, and a language model writes from what it read.

Shapes: B pairs side by side, S source tokens and T target tokens, H units. `real` (B, S) is 1 at
a token and 0 at the padding after it. The two languages share their subwords and embeddings.
"""

from functools import partial

import torch
from torch import Tensor, nn

from desktop_lm.runtime.encoder_settings import (
    LstmTranslatorSettings,
    TransformerTranslatorSettings,
)
from desktop_lm.training.networks.lstm import Lstm
from desktop_lm.training.networks.recurrent import Recur, recur, reverse, stack
from desktop_lm.training.networks.transformer import (
    Attend,
    Attention,
    Block,
    Transformer,
    attend_causally,
    attend_with,
    make_norm,
)


def padding_bias(real: Tensor) -> Tensor:
    """Added to attention scores, it leaves the padding a weight of 0."""
    return (real - 1) * 1e9


class LstmTranslator(Lstm):
    """Without attention, all that the decoder knows of the source is its first state (Sutskever et
    al. 2014). With it, each step also looks back at every source word (Luong et al. 2015):

        a = softmax(memory W h)        context = a memory        output = tanh(U [h; context])
    """

    def __init__(self, settings: LstmTranslatorSettings) -> None:
        super().__init__(settings)
        units, half = settings.units, settings.units // 2
        self.forwards, self.backwards = (stack(nn.LSTM, settings.width, half, 1) for _ in range(2))
        self.bridge = nn.Linear(2 * half, settings.state_width)
        self.score = nn.Linear(units, 2 * half, bias=False) if settings.attention else None  # W
        self.combine = nn.Linear(units + 2 * half, units) if settings.attention else None  # U

    def encode(self, x: Tensor, real: Tensor, recur: Recur = recur) -> tuple[Tensor, Tensor]:
        """The memory (B, S, H), and the decoder's first state."""
        x = self.entering(x)
        blank = x.new_zeros(x.shape[0], self.bridge.in_features)
        ahead = self.through(self.forwards, x, blank, recur)[0]
        back = reverse(self.through(self.backwards, reverse(x, real), blank, recur)[0], real)
        summary = torch.cat([reverse(ahead, real)[:, 0], back[:, 0]], dim=1)  # each has read it all
        return self.drop(torch.cat([ahead, back], dim=2)), torch.tanh(self.bridge(summary))

    def decode(
        self, x: Tensor, state: Tensor, memory: Tensor, real: Tensor, recur: Recur = recur
    ) -> tuple[Tensor, Tensor]:
        h, state = self.through(self.layers, self.entering(x), state, recur)  # (B, T, H)
        if self.score is not None and self.combine is not None:
            scores = self.score(h) @ memory.mT + padding_bias(real)[:, None]  # (B, T, S)
            context = scores.softmax(-1).to(memory.dtype) @ memory
            h = torch.tanh(self.combine(self.drop(torch.cat([h, context], dim=2))))
        return self.projection(h), state


class TransformerTranslator(Transformer):
    """Vaswani et al. (2017). In each block, the decoder also attends to the encoder's output."""

    def __init__(self, settings: TransformerTranslatorSettings) -> None:
        super().__init__(settings)
        layers = range(settings.layers)
        self.encoder = nn.ModuleList(Block(settings, layer) for layer in layers)
        self.encoder_norm = make_norm(settings)
        self.cross = nn.ModuleList(Attention(settings, layer) for layer in layers)
        self.cross_norms = nn.ModuleList(make_norm(settings) for _ in layers)

    def encode(self, x: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """The memory (B, S, D), and an empty state."""
        x = self._placed(x, torch.arange(x.shape[1], device=x.device))
        for block in self.encoder:
            x = block(x, None, partial(attend_with, padding_bias(real)[:, None, None]))
        return self.encoder_norm(x), x[:, 0, :0]

    def decode(
        self, x: Tensor, state: Tensor, memory: Tensor, real: Tensor
    ) -> tuple[Tensor, Tensor]:
        positions, bias = torch.arange(x.shape[1], device=x.device), padding_bias(real)
        return self.attending(x, positions, attend_causally, memory, bias[:, None, None]), state

    def attending(
        self, x: Tensor, positions: Tensor, attend: Attend, memory: Tensor, bias: Tensor | float
    ) -> Tensor:
        x = self._placed(x, positions)
        for block, cross, norm in zip(self.blocks, self.cross, self.cross_norms, strict=True):
            assert isinstance(block, Block)
            x = x + block.drop(block.attention(block.attention_norm(x), None, attend))
            x = x + block.drop(cross(norm(x), None, partial(attend_with, bias), memory))
            x = x + block.drop(block.feed_forward(block.feed_forward_norm(x)))
        return x

    def _placed(self, x: Tensor, positions: Tensor) -> Tensor:
        assert self.positions is not None
        placed: Tensor = self.entering(x) + self.scale * self.positions(positions)
        return placed
