"""What was measured as a network trained. A finished model keeps it as training.json."""

import math
from pathlib import Path
from typing import NamedTuple

import msgspec

from desktop_lm.text.tables import Columns

FILE = "training.json"
ERRORS = "errors (%)"


class Measured(NamedTuple):
    training: float
    held_out: float | None
    sample: str
    preferences: dict[str, float | None]


class Point(msgspec.Struct, frozen=True, kw_only=True):
    step: int
    tokens: int
    seconds: float
    progress: float
    training: float
    """Perplexity on a fixed sample of the training text, with no dropout."""
    held_out: float | None
    sample: str
    preferences: dict[str, float | None] = {}
    """For each pinned pair, by how many bits the first sentence is likelier; None if the model
    lacks one of their words."""
    is_snapshot: bool = False


class History(msgspec.Struct, frozen=True, kw_only=True):
    points: tuple[Point, ...] = ()
    measure: str = "perplexity"
    """Of the curves. Lower is better."""
    network: str = ""
    computed_on: str = ""
    measured_tokens: int = 0
    """How many held-out tokens the curve and the baseline are measured on."""
    baseline: float | None = None
    baseline_name: str = ""
    reached: float = 0
    """The progress of a run that has no curve."""
    is_complete: bool = False

    @property
    def best(self) -> Point | None:
        """By the held-out curve or, with nothing held out, the latest.

        A count of errors is noisy, so there it is the latest within a standard error of the least.
        """
        least = min((point.held_out or 0 for point in self.points), default=0)
        if self.measure == ERRORS and self.measured_tokens:
            least += math.sqrt(least * (100 - least) / self.measured_tokens)
        return next((each for each in self.points[::-1] if not (each.held_out or 0) > least), None)

    @property
    def progress(self) -> float:
        return self.points[-1].progress if self.points else self.reached

    @property
    def seconds(self) -> float:
        return self.points[-1].seconds if self.points else 0.0

    @property
    def pairs(self) -> list[str]:
        return list(self.points[-1].preferences) if self.points else []

    def columns(self) -> Columns:
        points, measure = self.points, self.measure.partition(" ")[0]
        return {
            "step": [point.step for point in points],
            "tokens": [point.tokens for point in points],
            "seconds": [point.seconds for point in points],
            f"training_{measure}": [point.training for point in points],
            f"held_out_{measure}": [point.held_out for point in points],
            f"baseline_{measure}": [self.baseline] * len(points),
            **{pair: [point.preferences.get(pair) for point in points] for pair in self.pairs},
            "sample": [point.sample for point in points],
        }


def history_of(folder: Path, file: str = FILE) -> History | None:
    try:
        return msgspec.json.decode((folder / file).read_bytes(), type=History)
    except (OSError, msgspec.DecodeError, ValueError, RecursionError):
        return None
