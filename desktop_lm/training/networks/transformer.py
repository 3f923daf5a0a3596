"""One transformer decoder (Vaswani et al. 2017) that can be GPT-2, GPT-NeoX or Llama.

Shapes: `...` is any batch, T tokens, D the model's width, H heads and d a head's width.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from desktop_lm.runtime.transformer_settings import TransformerSettings
from desktop_lm.training.networks.dropout import Dropout
from desktop_lm.training.networks.network import Network

Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]
"""(layer, queries, keys, values) to the attended values, all shaped (..., T, heads, d)."""

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "gelu": functional.gelu,
    "gelu_tanh": partial(functional.gelu, approximate="tanh"),
    "relu": functional.relu,
    "silu": functional.silu,
}


def attend_with(
    bias: Tensor | float, _layer: int, queries: Tensor, keys: Tensor, values: Tensor
) -> Tensor:
    """softmax(QK'/sqrt(d) + bias)V. The bias hides what must not be seen."""
    queries, keys, values = (x.transpose(-3, -2) for x in (queries, keys, values))  # (..., H, T, d)
    if (shared := keys.shape[-3]) < (heads := queries.shape[-3]):
        keys, values = (x.repeat_interleave(heads // shared, dim=-3) for x in (keys, values))
    # Written out, this is several times faster in bfloat16 than PyTorch's fused kernel.
    scores = (queries * queries.shape[-1] ** -0.5) @ keys.mT + bias  # (..., H, T, T)
    attended: Tensor = scores.softmax(-1).to(values.dtype) @ values
    return attended.transpose(-3, -2)


def attend_causally(layer: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Each token sees itself and the tokens before it."""
    future = queries.new_full((queries.shape[-3],) * 2, -torch.inf).triu(1)
    return attend_with(future, layer, queries, keys, values)


def rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """Rotary positions (Su et al. 2021): turn dimensions i and i + r by the i-th of r angles."""
    r, cos, sin = cos.shape[-1], cos.to(x.dtype), sin.to(x.dtype)
    first, second, rest = x[..., :r], x[..., r : 2 * r], x[..., 2 * r :]
    turned = [first * cos - second * sin, second * cos + first * sin]
    return torch.cat([*turned, rest] if rest.shape[-1] else turned, dim=-1)


def make_norm(settings: TransformerSettings) -> nn.Module:
    norm = nn.RMSNorm if settings.norm == "rms" else nn.LayerNorm
    return norm(settings.width, eps=settings.norm_epsilon)


class Attention(nn.Module):
    def __init__(self, settings: TransformerSettings, layer: int) -> None:
        super().__init__()
        self.layer, self.head_width = layer, settings.head_width
        width, bias = settings.width, settings.attention_bias
        self.query = nn.Linear(width, settings.heads * self.head_width, bias)
        # Groups of query heads may share one key and value head (Ainslie et al. 2023).
        self.key = nn.Linear(width, settings.key_value_heads * self.head_width, bias)
        self.value = nn.Linear(width, settings.key_value_heads * self.head_width, bias)
        self.output = nn.Linear(settings.heads * self.head_width, width, bias)

    def forward(
        self,
        x: Tensor,
        turn: tuple[Tensor, Tensor] | None,
        attend: Attend,
        source: Tensor | None = None,
    ) -> Tensor:
        """The tokens attend to each other, unless there is a `source` to attend to."""
        source = x if source is None else source
        parts = self.query(x), self.key(source), self.value(source)
        queries, keys, values = (part.unflatten(-1, (-1, self.head_width)) for part in parts)
        if turn is not None:
            queries, keys = rotate(queries, *turn), rotate(keys, *turn)
        attended = attend(self.layer, queries, keys, values)  # (..., T, H, d)
        mixed: Tensor = self.output(attended.flatten(-2))  # (..., T, D)
        return mixed


class FeedForward(nn.Module):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__()
        width, inner, bias = settings.width, settings.inner_width, settings.feed_forward_bias
        self.activation = ACTIVATIONS[settings.activation]
        self.gate = nn.Linear(width, inner, bias) if settings.gated else None
        self.up = nn.Linear(width, inner, bias)
        self.down = nn.Linear(inner, width, bias)

    def forward(self, x: Tensor) -> Tensor:
        if self.gate is None:
            neurons = self.activation(self.up(x))
        else:  # a gated linear unit (Shazeer 2020)
            neurons = self.activation(self.gate(x)) * self.up(x)
        result: Tensor = self.down(neurons)
        return result


class Block(nn.Module):
    def __init__(self, settings: TransformerSettings, layer: int) -> None:
        super().__init__()
        self.parallel = settings.parallel_residual
        self.attention_norm = make_norm(settings)
        self.attention = Attention(settings, layer)
        self.feed_forward_norm = make_norm(settings)
        self.feed_forward = FeedForward(settings)
        self.drop = Dropout(0.5)

    def forward(self, x: Tensor, turn: tuple[Tensor, Tensor] | None, attend: Attend) -> Tensor:
        attended = x + self.drop(self.attention(self.attention_norm(x), turn, attend))
        source = x if self.parallel else attended
        result: Tensor = attended + self.drop(self.feed_forward(self.feed_forward_norm(source)))
        return result


class Transformer(Network):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__(settings, make_norm(settings), biased=settings.output_bias)
        self.settings = settings
        learnt = not settings.rotary_rates
        self.positions = nn.Embedding(settings.context, settings.width) if learnt else None
        self.blocks = nn.ModuleList(Block(settings, layer) for layer in range(settings.layers))

    def body(self, x: Tensor, positions: Tensor, attend: Attend = attend_causally) -> Tensor:
        """Token embeddings (..., T, D) and their positions (..., T) to hidden states."""
        x, turn = self.entering(x), None
        if self.positions is None:
            rates = torch.tensor(self.settings.rotary_rates, device=x.device)
            angles = positions.float()[..., None, None] * rates  # (..., T, 1, r)
            turn = angles.cos(), angles.sin()
        else:
            x = x + self.positions(positions)
        for block in self.blocks:
            x = block(x, turn, attend)
        return x

    def read(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """It has no state: it looks back at the tokens themselves."""
        return self.body(x, torch.arange(x.shape[-2], device=x.device)), state
