"""Measuring a network as it trains. It is saved, and then opened like any model in the library,
so the curves show the very numbers that Read would."""

from pathlib import Path

import numpy as np

from desktop_lm.analysis import generation
from desktop_lm.analysis.sampling import Sampling
from desktop_lm.analysis.scoring import score
from desktop_lm.arrays import Ints, ranges
from desktop_lm.jobs import Job
from desktop_lm.library.folder import open_model
from desktop_lm.runtime.model import LanguageModel, Passages
from desktop_lm.text.books import tidy
from desktop_lm.training.history import Measured
from desktop_lm.training.plans import Plan
from desktop_lm.training.recipe import Pair
from desktop_lm.training.streams import Stream

_LONGEST = 128
"""Tokens in a passage. Many short ones stand for a text better than a few long ones."""


class Monitor:
    def __init__(
        self, plan: Plan, training: list[Stream], shares: list[float], held_out: Stream, start: int
    ) -> None:
        self._plan = plan
        longest = min(plan.length * plan.legs, _LONGEST)
        self._training = [
            _sample(stream, round(plan.measured * share / 2) + 1, longest, start)[0]
            for stream, share in zip(training, shares, strict=True)
        ]
        self._held_out, self.places = _sample(held_out, plan.measured, longest, start)
        """Where the held-out tokens that it measures stand."""

    def examine(self, folder: Path, pairs: tuple[Pair, ...]) -> Measured:
        model = open_model(folder)
        length = 160 if model.tokeniser.split == "chars" else 36
        # The same seed each time, so that the text changes only as the model does.
        sampling = Sampling(temperature=0.8, seed=self._plan.seed)
        (draft,) = generation.generate(generation.begin(model, ""), length, sampling)
        return Measured(
            training=_perplexity(model, self._training),
            held_out=_perplexity(model, [self._held_out]) if len(self.places) else None,
            sample=draft.text.strip(),
            preferences={" | ".join(pair): preference(model, pair) for pair in pairs},
        )


def preference(model: LanguageModel, pair: Pair) -> float | None:
    """In bits. Ignorance must never win, so a pair with an unknown word has no score."""
    first, second = (score(model, tidy(text).strip(), details=False).totals for text in pair)
    return None if first.unknown or second.unknown else second.surprisal - first.surprisal


def _sample(stream: Stream, tokens: int, longest: int, start: int) -> tuple[Passages, Ints]:
    starts, ends, opens = stream.spread(tokens, longest)
    places = ranges(starts - 1, ends)  # one more in front of each, for the start token
    depth = places - np.repeat(starts - 1, ends - starts + 1)
    ids = np.where(depth == 0, start, stream.ids[places])
    wanted = depth >= np.repeat(np.where(opens, 1, 2), ends - starts + 1)
    return Passages(ids, depth, wanted), places[wanted]


def _perplexity(model: LanguageModel, samples: list[Passages]) -> float:
    scores = [model.score(each, Job(), details=False, remember=False) for each in samples]
    return 2 ** min(float(np.concatenate(scores)["surprisal"].mean(dtype=float)), 100)
