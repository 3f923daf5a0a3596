"""How the next token is chosen from a model's distribution."""

from dataclasses import dataclass
from random import randrange

import numpy as np

from desktop_lm.arrays import Floats
from desktop_lm.errors import UserError
from desktop_lm.runtime.distributions import softmax

MOST_AT_ONCE = 64
"""Beams or samples."""
_BLOCK = 256


@dataclass(frozen=True)
class Sampling:
    temperature: float = 1.0
    """0 is greedy: always the likeliest token."""
    top_k: int = 0
    """Keep only this many tokens, and any tied with the last; 0 keeps all."""
    top_p: float = 1.0
    """Keep the fewest tokens that hold this much probability (Holtzman et al. 2020)."""
    beams: int = 1
    """More than 1 searches for the likeliest text, and ignores the other settings."""
    seed: int = 0

    def __post_init__(self) -> None:
        for holds, rule in (
            (0 <= self.temperature < np.inf, "The temperature must be 0 or more."),
            (self.top_k >= 0, "Top-k must be 0 (no limit) or more."),
            (0 < self.top_p <= 1, "Top-p must be above 0, and at most 1."),
            (1 <= self.beams <= MOST_AT_ONCE, f"Beams must be from 1 to {MOST_AT_ONCE}."),
            (self.seed >= 0, "The seed must be 0 or more."),
        ):
            if not holds:
                raise UserError(rule)

    @property
    def is_random(self) -> bool:
        return self.temperature > 0 and self.beams == 1

    def describe(self) -> str:
        if not self.is_random:
            return f"beam search, {self.beams} beams" if self.beams > 1 else "greedy"
        top_k = f", top-k {self.top_k}" if self.top_k else ""
        top_p = f", top-p {self.top_p:g}" if self.top_p < 1 else ""
        return f"temperature {self.temperature:g}{top_k}{top_p}, seed {self.seed}"

    def reshape(self, logits: Floats) -> Floats:
        """The chance of each token being chosen: temperature, then top-k, then top-p."""
        if not self.is_random:
            return np.eye(1, len(logits), int(logits.argmax()), dtype=np.float32).ravel()
        chances = softmax((logits - logits.max()) / max(self.temperature, 1e-6))
        if 0 < self.top_k < len(logits):
            chances[logits < np.partition(logits, -self.top_k)[-self.top_k]] = 0
        if self.top_p < 1:
            falling = np.sort(chances)[::-1]
            held = np.cumsum(falling, dtype=np.float64)
            chances[chances < falling[np.searchsorted(held, self.top_p * held[-1])]] = 0
        chances /= chances.sum()
        return chances

    def choose(self, logits: Floats, sample: int, position: int) -> int:
        """Each sample and position has noise of its own, so stepping and running agree."""
        if not self.is_random:
            return int(logits.argmax())
        chances = self.reshape(logits)
        random = np.random.default_rng([self.seed, sample, position])
        # First a block of tokens, then a token in it, which takes far fewer random numbers.
        starts = np.arange(0, len(chances), _BLOCK)
        start = int(starts[_race(np.add.reduceat(chances, starts), random)])
        return start + _race(chances[start : start + _BLOCK], random)


def new_seed() -> int:
    """Short enough to note down."""
    return randrange(100_000)


def _race(weights: Floats, random: "np.random.Generator") -> int:
    """Of exponential clocks running at these rates, each is first with just its share of them.

    Unlike a search of the running sum, the outcome almost never turns on rounding.
    """
    return int((weights / random.standard_exponential(len(weights))).argmax())
