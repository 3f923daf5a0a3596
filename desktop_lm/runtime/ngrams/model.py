"""The n-gram language model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from desktop_lm.arrays import Floats, Ints
from desktop_lm.jobs import Job
from desktop_lm.runtime.distributions import BITS_PER_NAT
from desktop_lm.runtime.model import Passages, Scope, Scores, unscored
from desktop_lm.runtime.ngrams.summaries import Summaries
from desktop_lm.runtime.ngrams.table import MISSING, BackoffTable
from desktop_lm.text.tokens import Tokeniser

_NEVER = -1000.0
"""Stands for the logarithm of 0, since logits must be finite."""


class NgramSettings(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind", tag="ngram"):
    order: Annotated[int, msgspec.Meta(gt=0)]
    smoothing: str
    ngrams: list[int]
    """How many n-grams of each order it holds."""
    discounts: list[tuple[float, float, float]]

    def describe(self) -> dict[str, str]:
        return {
            "Type": f"{self.smoothing} {self.order}-gram",
            "N-grams by order": " · ".join(f"{count:,}" for count in self.ngrams),
        }

    def open(self, name: str, tokeniser: Tokeniser, scope: Scope, folder: Path) -> "NgramModel":
        table = BackoffTable.load(folder, self.order)
        if len(table.words[0]) != tokeniser.size:
            raise ValueError("its vocabulary does not match its tables")
        return NgramModel(name, tokeniser, scope, table)


class NgramModel:
    def __init__(self, name: str, tokeniser: Tokeniser, scope: Scope, table: BackoffTable) -> None:
        self.name, self.tokeniser, self.scope, self.table = name, tokeniser, scope, table
        self.outputs = tokeniser.size
        self.window: int | None = None
        self.reach: int | None = table.order - 1
        self.stride = 40_000
        self._summaries = Summaries(table, tokeniser.boundaries)

    def predict(self, contexts: Sequence[Ints]) -> Floats:
        return np.array([self._distribution(context) for context in contexts])

    def score(
        self, passages: Passages, job: Job, *, details: bool = True, remember: bool = True
    ) -> Scores:
        contexts, grams = (
            [rows[passages.wanted] for rows in by_length]
            for by_length in self.table.walk(passages.ids, passages.depth)
        )
        log_probabilities = self.table.back_off(contexts, grams)
        scores = unscored(len(log_probabilities))
        scores["surprisal"] = np.abs(log_probabilities)
        if details or self.tokeniser.boundaries:
            job.check()
            self._summaries.fill(scores, grams[0], contexts, log_probabilities)
        return scores

    def _distribution(self, context: Ints) -> Floats:
        table = self.table
        ids = np.append(context[max(0, len(context) - table.order + 1) :], 0).astype(np.int64)
        contexts, _ = table.walk(ids, np.arange(len(ids)))
        result = table.log_probabilities[0].astype(np.float64)
        for length in range(1, table.order):
            row = contexts[length][-1]
            if row != MISSING:
                seen = slice(*table.first_child[length][row : row + 2])
                result += table.log_backoffs[length][row]
                result[table.words[length][seen]] = table.log_probabilities[length][seen]
        logits: Floats = (np.maximum(result, _NEVER) / BITS_PER_NAT).astype(np.float32)
        return logits
