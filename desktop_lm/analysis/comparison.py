"""One or more models on one text, aligned by word whatever their tokenisers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from desktop_lm.analysis.conventions import pooling_fault
from desktop_lm.analysis.layout import lay_out
from desktop_lm.analysis.reading import Level, Reading, Units
from desktop_lm.analysis.scoring import Scorer
from desktop_lm.arrays import Bools, Floats, Ints, sum_ranges
from desktop_lm.jobs import Job
from desktop_lm.runtime.model import LanguageModel

_LONG = 100_000  # characters


class Comparison:
    """Words and totals are worked out on creation, and so off the window's thread."""

    def __init__(self, readings: Sequence[Reading], level: Level = "words") -> None:
        self.readings, self.level, self.text = readings, level, readings[0].text
        self.names = [reading.model.name for reading in readings]
        self.words = _same_words([reading.words for reading in readings])
        """For each model, the same words."""
        self.units = self.words[0] if level == "words" else readings[0].pieces
        """The first model's words or pieces."""
        self.totals = [reading.totals for reading in readings]
        self.running_total = readings[0].running_total
        self.is_complete = all(reading.is_complete for reading in readings)
        self.known: Bools = ~np.any([words.unknown for words in self.words], axis=0)
        """The words that every model knows. An unknown word has a whole class's probability."""

    def difference(self, other: int) -> Floats:
        """The first model's surprisal less another's; NaN where either does not know the word."""
        first, second = self.words[0], self.words[other]
        is_unlike = bool(pooling_fault([self.readings[0].model, self.readings[other].model]))
        with np.errstate(invalid="ignore"):  # both may find a word impossible
            gap = first.surprisal - second.surprisal
        return np.where(first.unknown | second.unknown | is_unlike, np.nan, gap)

    def mean_surprisal(self) -> list[float]:
        """Each model's mean over the words that all of them know and score."""
        values = np.array([words.surprisal for words in self.words])
        shared = values[:, self.known & ~np.isnan(values).any(axis=0)]
        return list(shared.mean(axis=1)) if shared.size else [np.nan] * len(self.words)

    def fairness_warning(self) -> str:
        """Why these models' perplexities on this text cannot be ranked; empty if they can."""
        if fault := pooling_fault([reading.model for reading in self.readings]):
            return fault
        ignorant = [reading.model for reading in self.readings if reading.totals.unknown]
        if len(self.readings) < 2 or not ignorant:
            return ""
        smallest = min(ignorant, key=lambda model: model.outputs)
        return (
            f"Perplexity cannot rank these models, since {smallest.name} does not know every word. "
            "A smaller vocabulary cheats: its one unknown token stands for all that it lacks."
        )


def compare(
    models: Sequence[LanguageModel],
    text: str,
    job: Job | None = None,
    *,
    level: Level = "words",
    lines_apart: bool = False,
    previous: Sequence[Reading] = (),
    in_view: Callable[[], tuple[int, int]] = lambda: (0, 0),
    only_in_view: bool = False,
) -> Comparison:
    """Score a text with each model, offering partial comparisons to the job on the way.

    `in_view` gives the offsets between which the user is looking just now; that part goes first.
    """
    job = job or Job()
    earlier = {id(reading.model): reading for reading in previous}
    is_new = any(
        len(text) > _LONG + (len(earlier[id(model)].text) if id(model) in earlier else 0)
        for model in models
    )
    if is_new and (top := in_view())[1] < _LONG // 2:
        openings = [_read_opening(model, text, top, lines_apart, job) for model in models]
        job.offer(lambda: Comparison(openings, level), urgent=True)
        earlier = {id(reading.model): reading for reading in openings}
    scorers = [
        Scorer(model, lay_out(model, text, lines_apart=lines_apart), earlier.get(id(model)))
        for model in models
    ]

    def so_far() -> Comparison:
        return Comparison([scorer.reading() for scorer in scorers], level)

    shown = False  # whether the user has had all that is in view
    while unfinished := [scorer for scorer in scorers if scorer.left]:
        view = in_view()
        wanted = [(each, part) for each in unfinished if (part := each.waiting_between(*view))]
        if not wanted and only_in_view:
            break
        if not wanted and not shown:
            job.offer(so_far, urgent=True)
        shown = not wanted
        scorer, part = wanted[0] if wanted else (unfinished[0], None)
        scorer.advance(job, part)
        if any(each.left for each in scorers) and (shown or scorer.waiting_between(*view)):
            job.offer(so_far)
    return so_far()


def _read_opening(
    model: LanguageModel, text: str, view: tuple[int, int], lines_apart: bool, job: Job
) -> Reading:
    """A view near the top of a long text, scored without waiting for the rest to be tokenised."""
    layout = lay_out(model, text[: view[1] + _LONG // 8], lines_apart=lines_apart)
    scorer = Scorer(model, replace(layout, text=text), None)
    while part := scorer.waiting_between(*view):
        scorer.advance(job, part)
    return scorer.reading()


def _same_words(each_models: list[Units]) -> list[Units]:
    """Where one model cannot part two words, they count as one for all."""
    every_start: list[Ints] = [words.spans[:, 0] for words in each_models]
    if all(np.array_equal(starts, every_start[0]) for starts in every_start[1:]):
        return each_models
    starts = reduce(np.intersect1d, every_start)
    gathered = []
    for words in each_models:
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
    return gathered
