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
        self.layers = nn.ModuleList(
            type(self).cell(units if layer else width, units) for layer in range(settings.layers)
        )
        self.projection = nn.Identity() if units == width else nn.Linear(units, width, bias=False)
        self.drop = Dropout(0.5)

    def read(self, x: Tensor, state: Tensor, recur: Recur = recur) -> tuple[Tensor, Tensor]:
        x = self.entering(x).transpose(0, 1)  # (T, B, D)
        before = [part.contiguous() for part in torch.split(state[None], self.units, dim=2)]
        after: list[Tensor] = []
        for layer in self.layers:
            assert isinstance(layer, nn.RNNBase)
            x, last = recur(layer, self.drop(x) if after else x, before[len(after) :][: self.parts])
            after += last
        return self.projection(x).transpose(0, 1), torch.cat(after, dim=2)[0]
