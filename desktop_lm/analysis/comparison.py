"""Several models on one text, aligned by word whatever their tokenisers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from desktop_lm.analysis.reading import Reading, Units
from desktop_lm.arrays import Bools, Floats, sum_ranges


@dataclass(frozen=True)
class Comparison:
    names: list[str]
    words: list[Units]
    """For each model, the same words."""

    @property
    def known(self) -> Bools:
        """The words that every model knows. An unknown word has a whole class's probability."""
        known: Bools = ~np.any([words.unknown for words in self.words], axis=0)
        return known

    def difference(self, other: int) -> Floats:
        """The first model's surprisal less another's; NaN where either does not know the word."""
        first, second = self.words[0], self.words[other]
        return np.where(first.unknown | second.unknown, np.nan, first.surprisal - second.surprisal)

    def mean_surprisal(self) -> list[float]:
        """Each model's mean over the words that all of them know and score."""
        values = np.array([words.surprisal for words in self.words])
        shared = values[:, self.known & ~np.isnan(values).any(axis=0)]
        return list(shared.mean(axis=1)) if shared.size else [np.nan] * len(self.words)


def compare(readings: Sequence[Reading]) -> Comparison:
    """Where one model cannot part two words, they count as one for all."""
    if len(readings) == 1:
        return Comparison([readings[0].model.name], [readings[0].words])
    every_start = (reading.words.spans[:, 0] for reading in readings)
    starts = reduce(lambda ours, theirs: ours[np.isin(ours, theirs, kind="table")], every_start)
    gathered = []
    for words in (reading.words for reading in readings):
        first = np.searchsorted(words.spans[:, 0], starts)
        end = np.append(first, len(words))[1:]
        gathered.append(
            Units(
                np.column_stack([starts, words.spans[end - 1, 1]]),
                words.first[first],
                words.end[end - 1],
                sum_ranges(words.surprisal, first, end),
                sum_ranges(words.surprisal_raw, first, end),
                words.entropy[first],
                words.rank[first],
                sum_ranges(words.unknown, first, end) > 0,
            )
        )
    return Comparison([reading.model.name for reading in readings], gathered)


def fairness_warning(readings: Sequence[Reading]) -> str:
    """Why these models' perplexities on this text cannot be ranked; empty if they can."""
    ignorant = [reading.model for reading in readings if reading.totals.unknown]
    if len(readings) < 2 or not ignorant:
        return ""
    smallest = min(ignorant, key=lambda model: model.tokeniser.size)
    return (
        f"Perplexities are not ranked: {smallest.name} does not know every word. A smaller "
        "vocabulary cheats, since its one unknown token stands for all the words it lacks."
    )
