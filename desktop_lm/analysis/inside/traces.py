"""What a layer's units do along a text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from desktop_lm.analysis.inside.steps import Steps, grouped, inputs_for
from desktop_lm.analysis.reading import Reading
from desktop_lm.arrays import Floats, Ints
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.runtime.inside.abilities import HasUnits, gathered, inside
from desktop_lm.text.tables import Columns

Order = Literal["number", "likeness", "strength", "slowness"]
SHUT, WIDE_OPEN = 0.1, 0.9
"""Past these, a gate counts as saturated (Karpathy et al. 2015)."""
_VALUES_AT_ONCE = 4_000_000


def signals_of(units: HasUnits) -> list[str]:
    return list(dict.fromkeys([*units.states, units.memory, *units.gates]))


def chosen(what: str, number: int | None, count: int) -> range:
    """One layer, head or unit; or given none, all."""
    if number is not None and not 0 <= number < count:
        raise UserError(f"There is no {what} {number}: they count from 0 to {count - 1}.")
    return range(count) if number is None else range(number, number + 1)


@dataclass(frozen=True, eq=False)
class Trace:
    steps: Steps
    """In pieces. A piece of several tokens has the values after its last."""
    layer: int
    values: dict[str, Floats]
    """By signal, (pieces, units)."""

    def ordered(self, signal: str, order: Order, unit: int, piece: int) -> Ints:
        """The units: most like `unit`, strongest at `piece`, or slowest to change, first."""
        values = self.values[signal]
        if order == "number":
            return np.arange(values.shape[1])
        if order == "strength":
            return np.argsort(-np.abs(values[piece]), kind="stable")
        z = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-9)
        alike = np.abs(z[:, unit] @ z) if order == "likeness" else np.vecdot(z[1:].T, z[:-1].T)
        return np.argsort(-alike, kind="stable")

    def liveliest(self, signal: str) -> int:
        """A unit worth a first look: it moves far, and not only at the start."""
        values = self.values[signal][~self.steps.is_start[self.steps.firsts]]
        return int(values.std(axis=0).argmax()) if len(values) else 0

    def columns(self, units: Sequence[int]) -> Columns:
        positions = self.steps.steps.start + self.steps.ends - 1
        values = {name: each[:, units].ravel() for name, each in self.values.items()}
        return _columns(self.layer, units, positions, self.steps.labels, values)


def trace(reading: Reading, steps: range, layer: int, job: Job) -> Trace:
    units: HasUnits = inside(reading.model, "units")
    job.progress(f"Looking inside {reading.model.name}")
    signals, pieces = signals_of(units), grouped(reading, steps, "pieces")
    inputs = inputs_for(reading.model, reading.layout, steps)
    layers = chosen("layer", layer, units.layers)
    values = gathered(units.sweep(inputs, layers, signals, job), len(steps))[pieces.ends - 1, 0]
    return Trace(pieces, layer, dict(zip(signals, values.swapaxes(0, 1), strict=True)))


def unit_columns(
    reading: Reading, job: Job, layer: int | None = None, unit: int | None = None
) -> Iterator[Columns]:
    """Every signal of the units, token by token, a part of the text at a time."""
    units: HasUnits = inside(reading.model, "units")
    layers, wanted = chosen("layer", layer, units.layers), chosen("unit", unit, units.units)
    signals = [each for each in signals_of(units) if "(" not in each]
    for steps, values in _parts(reading, range(len(reading.layout.ids)), layers, signals, job):
        positions, labels = np.array(steps), grouped(reading, steps, None).labels
        for number, own in enumerate(layers):
            by_signal = values[:, number, :, wanted.start : wanted.stop].swapaxes(0, 1)
            named = {name: each.ravel() for name, each in zip(signals, by_signal, strict=True)}
            yield _columns(own, wanted, positions, labels, named)


@dataclass(frozen=True)
class Saturation:
    gates: list[str]
    shut: Floats
    wide_open: Floats
    """(layers, gates, units): the share of the tokens at which each is so."""
    tokens: int

    def columns(self) -> Columns:
        layer, gate, unit = np.indices(self.shut.shape).reshape(3, -1)
        return {
            "layer": layer,
            "gate": [self.gates[each] for each in gate.tolist()],
            "unit": unit,
            "shut": self.shut.ravel(),
            "open": self.wide_open.ravel(),
        }


def saturation(reading: Reading, steps: range, job: Job) -> Saturation:
    units: HasUnits = inside(reading.model, "gates")
    gates = [each for each in units.gates if each.endswith("gate")]
    shut, wide_open = np.zeros((2, units.layers, len(gates), units.units))
    for _, values in _parts(reading, steps, range(units.layers), gates, job):
        shut += (values < SHUT).sum(axis=0) / len(steps)
        wide_open += (values > WIDE_OPEN).sum(axis=0) / len(steps)
    return Saturation(gates, shut, wide_open, len(steps))


def _parts(
    reading: Reading, steps: range, layers: range, signals: Sequence[str], job: Job
) -> Iterator[tuple[range, Floats]]:
    model = reading.model
    units: HasUnits = inside(model, "units")
    size = max(_VALUES_AT_ONCE // (len(layers) * len(signals) * units.units), model.window or 256)
    for done in range(0, len(steps), size):
        job.progress(f"Looking inside {model.name}", done, len(steps))
        part = steps[done : done + size]
        inputs = inputs_for(model, reading.layout, part)
        yield part, gathered(units.sweep(inputs, layers, signals, job), len(part))


def _columns(
    layer: int, units: Sequence[int], positions: Ints, labels: list[str], values: dict[str, Floats]
) -> Columns:
    return {
        "layer": np.full(len(positions) * len(units), layer),
        "unit": np.tile(units, len(positions)),
        "position": positions.repeat(len(units)),
        "token": [label for label in labels for _ in units],
        **{name.replace(" ", "_"): each for name, each in values.items()},
    }
