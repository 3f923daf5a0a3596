"""How a word's surprisal changes as the model is shown more of what came before it."""

from dataclasses import dataclass

import numpy as np

from desktop_lm.analysis.layout import first_visible, passages
from desktop_lm.analysis.reading import Level, Reading, corrected
from desktop_lm.arrays import Floats, Ints
from desktop_lm.jobs import Job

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


def context_curve(reading: Reading, level: Level, index: int, job: Job) -> ContextCurve:
    model, layout, units = reading.model, reading.layout, reading.alignment(level)
    first, end = units.first[index : index + 1], units.end[index : index + 1]
    origin = int(first_visible(model, layout, end)[0])  # the token after the word must fit too
    available = max(index - int(np.searchsorted(units.first, origin)), 0)
    lengths = _lengths(available)
    added = ["", *reading.strings(units.spans[index - lengths[1:]])]
    surprisal = np.full(len(lengths), np.nan)
    surprisal[-1] = reading.units(level).surprisal[index]

    def so_far() -> ContextCurve:
        return ContextCurve(model.name, lengths, added, surprisal.copy())

    for point, length in enumerate(lengths[:-1].tolist() if end > first else []):
        job.progress("Varying the context", lengths[:point].sum(), lengths[:-1].sum())
        excerpt = passages(model, layout, units.first[[index - length]], first, end + 1)
        scores = model.score(excerpt, job, details=False, remember=False)
        raw = scores["surprisal"][:-1][~layout.is_end[first[0] : end[0]]].sum(keepdims=True)
        surprisal[point] = corrected(
            raw, scores["boundary"], first * 0, end - first, units.before[[index]], units.after[[index]]
        )[0]
        job.offer(so_far)
    return so_far()


def _lengths(available: int) -> Ints:
    lengths = list(range(min(available, _EVERY_LENGTH_TO) + 1))
    while lengths[-1] < available:
        lengths.append(min(round(lengths[-1] * _GROWTH), available))
    return np.array(lengths)
