"""Updating a table of embeddings, of which each step touches only a few rows."""

import torch
from torch import Tensor

MEMORY = 0.999
"""How slowly a row forgets the size of its past gradients."""


class Embeddings:
    """RMSProp with weight decay, and one step size for each row.

    Adam would visit every row at every step, and keep two more copies of the table. Here a step
    costs the same for 100,000 words as for 1,000.
    """

    def __init__(self, table: Tensor) -> None:
        self.table = table.requires_grad_(False)
        self.squares = table.new_zeros(len(table))
        """Each row's mean squared gradient."""

    def take(self, tokens: Tensor) -> Tensor:
        """A copy of some rows, to gather their gradients in."""
        return self.table.index_select(0, tokens).requires_grad_()

    @torch.no_grad()
    def update(self, tokens: Tensor, rows: Tensor, step: int, rate: float, decay: Tensor) -> None:
        """`decay` is the factor that shrinks each of the rows."""
        assert rows.grad is not None
        self.squares *= MEMORY
        self.squares[tokens] += (1 - MEMORY) * rows.grad.norm(dim=1) ** 2 / rows.shape[1]
        typical = (self.squares[tokens] / (1 - MEMORY ** (step + 1))).sqrt() + 1e-8
        rows.mul_(decay[:, None]).addcmul_(rows.grad, (-rate / typical)[:, None])
        self.table.index_copy_(0, tokens, rows)
