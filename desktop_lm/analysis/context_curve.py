"""How a word's surprisal changes as the model is shown more of what came before it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from desktop_lm.analysis.alignment import Alignment
from desktop_lm.analysis.comparison import Comparison
from desktop_lm.analysis.layout import first_visible, passages, passages_for
from desktop_lm.analysis.reading import Level, Reading, corrected
from desktop_lm.arrays import Floats, Ints
from desktop_lm.jobs import Job
from desktop_lm.runtime.model import Passages

_EVERY_LENGTH_TO = 16
_GROWTH = 1.5


@dataclass(frozen=True)
class ContextCurve:
    model: str
    lengths: Ints
    """How many words (or pieces) were visible. The last is all that the model can see."""
    added: list[str]
    """The earliest visible word at each length."""
    surprisal: Floats
    unknown: bool


def context_curves(comparison: Comparison, index: int, job: Job) -> list[ContextCurve]:
    """Each model's curve for one of the comparison's units; by piece, only the first model's."""
    level, offset = comparison.level, int(comparison.units.spans[index, 0])
    curves: list[ContextCurve] = []
    for reading in comparison.readings if level == "words" else comparison.readings[:1]:
        for curve in _trace(reading, level, reading.units(level).at(offset) or 0, job):
            job.offer(lambda: [*curves, curve])  # noqa: B023 (it is called at once)
        curves.append(curve)
    return curves


def _trace(reading: Reading, level: Level, index: int, job: Job) -> Iterator[ContextCurve]:
    """The curve as it fills in."""
    model, layout, units = reading.model, reading.layout, reading.alignment(level)
    first, end = units.first[[index]], units.end[[index]]
    # The token after the word must fit too. A word that the tokeniser ignores has no curve.
    origin = first_visible(model, layout, end)[0] if end > first else len(layout.ids)
    lengths = _lengths(max(index - int(np.searchsorted(units.first, origin)), 0))
    added = ["", *reading.strings(units.spans[index - lengths[1:]])]
    surprisal = np.full(len(lengths), np.nan)
    unknown = bool(reading.units(level).unknown[index])
    yield ContextCurve(model.name, lengths, added, surprisal.copy(), unknown)
    for point, length in enumerate(lengths.tolist() if end > first else []):
        job.progress("Varying the context", lengths[:point].sum(), lengths.sum())
        if length == lengths[-1]:
            shown = passages_for(model, layout, first[0], end[0] + 1)
        else:
            shown = passages(model, layout, units.first[[index - length]], first, end + 1)
        surprisal[point] = _surprisal(reading, units, index, shown, job)
        yield ContextCurve(model.name, lengths, added, surprisal.copy(), unknown)


def _surprisal(reading: Reading, units: Alignment, index: int, shown: Passages, job: Job) -> float:
    scores = reading.model.score(shown, job, details=False, remember=False)
    own = ~reading.layout.is_end[units.first[index] : units.end[index]]
    raw = scores["surprisal"][:-1][own].sum(keepdims=True)
    marked = [units.before[index], units.after[index]]
    return float(corrected(raw, *np.where(marked, scores["boundary"][[0, -1]], 1))[0])


def _lengths(available: int) -> Ints:
    lengths = list(range(min(available, _EVERY_LENGTH_TO) + 1))
    while lengths[-1] < available:
        lengths.append(min(round(lengths[-1] * _GROWTH), available))
    return np.array(lengths)
