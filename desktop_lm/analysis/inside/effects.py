"""What tampering with a network does: to its scores, its expectations and its writing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from desktop_lm.analysis import generation
from desktop_lm.analysis.comparison import Comparison, compare
from desktop_lm.analysis.expectations import likeliest
from desktop_lm.analysis.layout import context_of
from desktop_lm.analysis.reading import Level
from desktop_lm.analysis.sampling import Sampling
from desktop_lm.arrays import Floats
from desktop_lm.jobs import Job
from desktop_lm.runtime.distributions import softmax
from desktop_lm.runtime.model import LanguageModel
from desktop_lm.text.tables import Columns

TEMPERATURE = 0.8
_EXPECTED = 7


@dataclass(frozen=True, eq=False)
class Effect:
    comparison: Comparison
    """Of the altered model, and then the model as it is."""

    @property
    def surprisal(self) -> tuple[Floats, Floats]:
        altered, intact = self.comparison.readings
        level = self.comparison.level
        return intact.units(level).surprisal, altered.units(level).surprisal

    @property
    def change(self) -> Floats:
        before, after = self.surprisal
        return np.where(self.comparison.units.unknown, np.nan, after - before)

    def columns(self, scale: float) -> Columns:
        before, after = self.surprisal
        scored = np.flatnonzero(~np.isnan(after))
        words = self.comparison.readings[0].strings(self.comparison.units.spans[scored])
        return {
            self.comparison.level[:-1]: words,
            "surprisal": scale * before[scored],
            "altered": scale * after[scored],
            "change": scale * self.change[scored],
        }


def effect_on_scores(
    model: LanguageModel,
    altered: LanguageModel,
    text: str,
    job: Job,
    *,
    level: Level = "words",
    lines_apart: bool = False,
    between: tuple[int, int] | None = None,
) -> Effect:
    """`between` two offsets, or else on the whole text."""
    return Effect(
        compare(
            [altered, model],
            text,
            job.quietly(),
            level=level,
            lines_apart=lines_apart,
            in_view=lambda: between or (0, 0),
            only_in_view=between is not None,
        )
    )


def effect_on_expectations(effect: Effect, token: int) -> list[tuple[str, float, float]]:
    """The tokens that either model finds likeliest at a place: label, before and after."""
    altered, intact = effect.comparison.readings
    context = context_of(intact.model, intact.layout, token)
    before, after = (softmax(each.model.predict([context])[0]) for each in (intact, altered))
    return [
        (intact.model.tokeniser.label([top]), float(before[top]), float(after[top]))
        for top in likeliest(np.maximum(before, after), _EXPECTED).tolist()
    ]


def effect_on_writing(effect: Effect, offset: int, seed: int, job: Job) -> Iterator[str]:
    """What the model, and then the altered one, write after an offset, with the same luck."""
    for reading in reversed(effect.comparison.readings):
        model, apart = reading.model, reading.layout.lines_apart
        start = generation.begin(model, reading.text[:offset], lines_apart=apart)
        length = 300 if model.tokeniser.split == "chars" else 40
        sampling = Sampling(TEMPERATURE, seed=seed)
        (draft,) = generation.generate(start, length, sampling, job.quietly())
        yield draft.text[len(start.text) :]
