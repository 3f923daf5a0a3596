"""One prediction of a log-linear or feed-forward model, taken apart."""

from dataclasses import dataclass

import numpy as np

from desktop_lm.analysis.expectations import likeliest
from desktop_lm.analysis.layout import context_of
from desktop_lm.analysis.reading import Reading
from desktop_lm.arrays import Floats
from desktop_lm.runtime.distributions import softmax
from desktop_lm.runtime.inside.abilities import HasWindow, Window, inside
from desktop_lm.text.tables import Columns

_CANDIDATES = 7


@dataclass(frozen=True)
class Prediction:
    window: Window
    seen: list[str]
    candidates: list[str]
    """The likeliest next tokens and, last if it is not among them, the real one."""
    actual: int
    shares: Floats | None
    """(1 + seen, candidates)."""
    scores: Floats
    probabilities: Floats
    log_total: float
    """ln Z, where Z is the sum of exp(score) over the whole vocabulary."""

    def columns(self) -> Columns:
        names = [
            "bias",
            *(f"{len(self.seen) - i} back: {word}" for i, word in enumerate(self.seen)),
        ]
        shares = {} if self.shares is None else dict(zip(names, self.shares, strict=True))
        return {
            "next": self.candidates,
            **shares,
            "score": self.scores,
            "probability": self.probabilities,
        }


def take_apart(reading: Reading, token: int) -> Prediction:
    model, label = reading.model, reading.model.tokeniser.label
    simple: HasWindow = inside(model, "window")
    window = simple.window(context_of(model, reading.layout, token))
    actual = int(reading.layout.ids[token])
    actual = actual if actual < model.outputs else model.tokeniser.unknown or 0
    listed = list(dict.fromkeys([*likeliest(window.logits, _CANDIDATES).tolist(), actual]))
    return Prediction(
        window,
        [label([each]) for each in window.tokens.tolist()],
        [label([each]) for each in listed],
        listed.index(actual),
        None if window.shares is None else window.shares[:, listed],
        window.logits[listed],
        softmax(window.logits)[listed],
        float(np.logaddexp.reduce(window.logits.astype(float))),
    )
