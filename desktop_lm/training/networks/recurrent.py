"""What the recurrent networks share: layers of cells, each reading the one below."""

from collections.abc import Callable
from typing import ClassVar

import torch
from torch import Tensor, nn

from desktop_lm.runtime.stateful_settings import RecurrentSettings
from desktop_lm.training.networks.dropout import Dropout
from desktop_lm.training.networks.network import Network

Recur = Callable[[nn.RNNBase, Tensor, list[Tensor]], tuple[Tensor, list[Tensor]]]
"""(layer, inputs (T, B, I), its state's parts (1, B, H)) to its outputs and its last state."""


def recur(layer: nn.RNNBase, x: Tensor, state: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
    """Run one layer over all the tokens, in PyTorch's fused kernel."""
    if torch.is_autocast_enabled(x.device.type):  # the kernel follows the precision of its input
        x, *state = (each.to(torch.get_autocast_dtype(x.device.type)) for each in (x, *state))
    if len(state) == 1:
        y, last = layer(x, state[0])
        return y, [last]
    y, last = layer(x, tuple(state))
    return y, list(last)


def stack(
    cell: Callable[[int, int], nn.RNNBase], width: int, units: int, layers: int
) -> nn.ModuleList:
    return nn.ModuleList(cell(units if layer else width, units) for layer in range(layers))


def reverse(x: Tensor, real: Tensor) -> Tensor:
    """Each text of (B, T, D) backwards. `real` (B, T) is 0 at padding, which stays at the end."""
    places = torch.arange(x.shape[1], device=x.device)
    mirrored = torch.where(real > 0, real.long().sum(dim=1, keepdim=True) - 1 - places, places)
    return x.gather(1, mirrored[..., None].expand_as(x))


class Recurrent(Network):
    cell: ClassVar[Callable[[int, int], nn.RNNBase]]
    operator: ClassVar[tuple[str, dict[str, int]]]
    """The same cell in ONNX, with its attributes."""
    gate_order: ClassVar[tuple[int, ...]]
    """PyTorch's blocks of weights, in the order that ONNX wants them."""

    def __init__(self, settings: RecurrentSettings) -> None:
        super().__init__(settings, nn.LayerNorm(settings.width), biased=True)
        width, units = settings.width, settings.units
        self.parts, self.units = settings.parts, units
        self.layers = stack(type(self).cell, width, units, settings.layers)
        self.projection = nn.Identity() if units == width else nn.Linear(units, width, bias=False)
        self.drop = Dropout(0.5)

    def read(self, x: Tensor, state: Tensor, recur: Recur = recur) -> tuple[Tensor, Tensor]:
        hidden, state = self.through(self.layers, self.entering(x), state, recur)
        return self.projection(hidden), state

    def through(
        self, layers: nn.ModuleList, x: Tensor, state: Tensor, recur: Recur
    ) -> tuple[Tensor, Tensor]:
        """Inputs (B, T, D) up through a stack of layers, to outputs (B, T, H) and a new state."""
        x, parts = x.transpose(0, 1), state[None].chunk(len(layers) * self.parts, dim=2)
        before, after = [part.contiguous() for part in parts], list[Tensor]()
        for layer in layers:
            assert isinstance(layer, nn.RNNBase)
            x, last = recur(layer, self.drop(x) if after else x, before[len(after) :][: self.parts])
            after += last
        return x.transpose(0, 1), torch.cat(after, dim=2)[0]
