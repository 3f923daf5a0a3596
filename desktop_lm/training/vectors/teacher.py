"""Taking steps of learning over one part of a corpus.

Several threads do so at once on the same tables, with no locks (Recht et al. 2011): most of their
rows are different, and a change that is lost now and then does no harm.
"""

import numpy as np
import torch
from torch import Tensor

from desktop_lm.training.recipe import Recipe
from desktop_lm.training.vectors import predicting
from desktop_lm.training.vectors.blocks import BLOCK, DRAWN, Blocks
from desktop_lm.training.vectors.tables import Composed, Rows

RATE, CBOW_RATE = 0.05, 0.12
"""CBOW learns from one pair where skip-gram has several. A toy vocabulary cannot take its rate."""
_MOST_BLOCKS, _FEWEST_STEPS = 64, 200  # in a batch, and in an epoch


class Teacher:
    def __init__(
        self,
        recipe: Recipe,
        epochs: float,
        blocks: Blocks,
        share: tuple[int, int],
        nearness: Tensor,
    ) -> None:
        """`share` is its part, and the number of parts. It computes in `nearness`'s precision."""
        self._blocks, self._share, self._nearness = blocks, share, nearness
        self._lesson = predicting.cbow if recipe.kind == "cbow" else predicting.skip_gram
        is_bold = recipe.kind == "cbow" and blocks.vocabulary > 1_000
        self._rate = recipe.learning_rate or (CBOW_RATE if is_bold else RATE)
        count = max(blocks.length // (BLOCK * share[1]), 1)
        self._size = int(np.clip(count // _FEWEST_STEPS, 1, _MOST_BLOCKS))
        self._steps, self._epoch = count // self._size, -1
        self.total = max(round(epochs * self._steps), 1)

    def teach(self, inputs: Rows | Composed, outputs: Rows, steps: range) -> None:
        precision = self._nearness.dtype
        for step in steps:
            epoch, place = divmod(step, self._steps)
            if epoch != self._epoch:
                self._epoch, self._text = epoch, self._blocks.epoch(epoch, *self._share)
            batch, sentences = (each[place * self._size :][: self._size] for each in self._text)
            if not len(batch):
                continue
            rows = torch.from_numpy(batch.astype(np.int64))
            together = (sentences[:, :, None] == sentences[:, None, :]).view(np.uint8)
            near = torch.from_numpy(together).to(precision).mul_(self._nearness)
            words, move_words = inputs.take(rows[:, :BLOCK].flatten())
            contexts, move_contexts = outputs.take(rows.flatten())
            to_words, to_contexts = self._lesson(
                words.to(precision).view(len(batch), BLOCK, -1),
                contexts.to(precision).view(len(batch), BLOCK + DRAWN, -1),
                near,
                self._rate * (1 - step / self.total),
            )
            move_words(to_words.flatten(0, 1))
            move_contexts(to_contexts.flatten(0, 1))
