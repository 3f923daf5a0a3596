"""Dropout (Srivastava et al. 2014): in training, silence some numbers and scale up the rest."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """PyTorch's own draws a random number for each value, which takes a processor longer than
    the layer it follows. Here one draw of 64 bits decides eight values."""

    def __init__(self, share: float = 1.0) -> None:
        """The training loop sets one rate for the whole network; this place takes a share of it."""
        super().__init__()
        self.share, self.rate = share, 0.0

    def forward(self, x: Tensor) -> Tensor:
        dropped = round(256 * self.share * self.rate)  # of the 256 values of a byte
        if not self.training or not dropped:
            return x
        draws = torch.empty(-(-x.numel() // 8), dtype=torch.int64, device=x.device)
        chances = draws.random_(-(2**63), None).view(torch.uint8)[: x.numel()].view(x.shape)
        return x * (chances >= dropped).to(x.dtype).mul_(256 / (256 - dropped))
