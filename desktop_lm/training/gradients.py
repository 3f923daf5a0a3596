"""How the gradient of a word's surprisal fades with distance. The worker computes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from desktop_lm.analysis.inside.steps import unit_at
from desktop_lm.analysis.layout import passages_for
from desktop_lm.analysis.reading import Reading
from desktop_lm.arrays import Floats, sum_ranges
from desktop_lm.jobs import Job
from desktop_lm.text.tables import Columns
from desktop_lm.training import worker

FURTHEST = 60
"""In words."""
LONGEST = 2_000
"""A recurrent model is started this many tokens back, at the most."""


@dataclass(frozen=True)
class Fading:
    model: str
    words: list[str]
    """From the one before the word, backwards."""
    lengths: Floats
    """Of the gradient with respect to each one's embeddings."""

    @property
    def relative(self) -> Floats:
        """Models scale their embeddings differently, so each is measured by its nearest word."""
        nearest = self.lengths[self.lengths > 0][:1]
        return self.lengths / (nearest[0] if len(nearest) else 1)

    def columns(self) -> Columns:
        return {
            "model": [self.model] * len(self.words),
            "words_back": np.arange(1, len(self.words) + 1),
            "word": self.words,
            "log10_gradient": logarithm(self.lengths),
            "log10_relative": logarithm(self.relative),
        }


def logarithm(lengths: Floats) -> Floats:
    """NaN where a word has no effect at all."""
    return np.log10(np.where(lengths > 0, lengths, np.nan))


def fading(readings: Sequence[tuple[Path, Reading]], offset: int, job: Job) -> list[Fading]:
    """For the word at an offset, under each model, given with its folder."""
    questions = []
    for folder, reading in readings:
        words, model = reading.alignment("words"), reading.model
        index = unit_at(words, offset)
        first, end = int(words.first[index]), max(int(words.end[index]), words.first[index] + 1)
        # The last piece sees least far back, and all must be read in one go.
        ids = passages_for(model, reading.layout, end - 1, end).ids[-LONGEST:]
        ids = ids if ids[0] == model.tokeniser.start else np.append(model.tokeniser.start, ids)
        questions.append((folder, ids, min(end - first, len(ids) - 1), index, end))
    job.progress("Computing gradients")
    function = "desktop_lm.training.networks.influence:gradient_lengths"
    answers = worker.run_in_worker(function, [each[:3] for each in questions], job=job)
    found = []
    for (_, reading), (*_, index, end), lengths in zip(readings, questions, answers, strict=True):
        words, origin = reading.alignment("words"), end - 1 - len(lengths)
        back = np.arange(index - 1, max(index - 1 - FURTHEST, -1), -1)
        squares = np.append(0, lengths**2)  # the first stands for all that the model did not see
        firsts, ends = (np.maximum(each[back] - origin + 1, 0) for each in (words.first, words.end))
        squares[1] = 0  # the start token belongs to no word
        sums = np.nan_to_num(sum_ranges(squares, firsts, ends))
        found.append(Fading(reading.model.name, reading.strings(words.spans[back]), np.sqrt(sums)))
    return found
