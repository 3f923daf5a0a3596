"""Surprisal by region and condition, and contrasts between conditions, with by-item intervals."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from desktop_lm.analysis.experiments.measured import Measured
from desktop_lm.analysis.experiments.running import Results
from desktop_lm.analysis.experiments.statistics import RESAMPLES, bootstrap
from desktop_lm.analysis.experiments.stimuli import WHOLE, Stimuli
from desktop_lm.analysis.findings import Chart, Finding, series_by, stacked
from desktop_lm.arrays import Floats
from desktop_lm.text.tables import Columns

MOST_CONDITIONS = 64
_INTERVALS = f"with 95% intervals from {RESAMPLES:,} resamples of the items"


def has_conditions(stimuli: Stimuli) -> bool:
    is_designed = stimuli.kind == "factorial" or (
        stimuli.kind == "pairs" and len(stimuli.regions) > 1
    )
    return is_designed and 1 < len(stimuli.conditions) <= MOST_CONDITIONS


def by_region(results: Results) -> Finding:
    parts, chart = [], None
    for measured in _designs(results):
        stimuli = measured.stimuli
        regions = list(range(len(stimuli.regions)))
        values = np.stack([_cells(measured, region) for region in regions], axis=2)
        names = _distinct(stimuli.regions)
        parts.append(
            _estimated(
                results, stimuli, values, names, "condition", stimuli.conditions, "surprisal"
            )
        )
        facets = {
            name: [
                replace(each, name=each.name.replace("_", " "))
                for each in series_by(
                    _rows_of(parts[-1], name), "condition", names, "region", "surprisal"
                )
            ]
            for name in results.names
        }
        chart = chart or Chart(
            "lines",
            facets,
            f"surprisal ({results.options.unit})",
            names,
            across=f"region of {stimuli.name}" if len(results.suites) > 1 else "",
            marked=stimuli.critical,
        )
    about = (
        f"Mean surprisal, {_INTERVALS}. In each region, only the items that are scored in every "
        "condition count."
    )
    return Finding(about, stacked(parts), chart)


def contrasts(results: Results) -> Finding:
    parts, chart = [], None
    for measured in _designs(results):
        stimuli, critical = measured.stimuli, measured.stimuli.critical
        regions = [*range(len(stimuli.regions)), WHOLE] if len(stimuli.regions) > 1 else [WHOLE]
        cells = dict(
            zip(
                _distinct(list(map(stimuli.region_name, regions))),
                (_cells(measured, each, 0) for each in regions),
                strict=True,
            )
        )
        drawn = [list(cells)[critical]]
        if WHOLE != critical < len(stimuli.regions) - 1:
            spillover = list(cells)[critical + 1]
            drawn.append(f"{drawn[0]} + {spillover}")
            cells[drawn[1]] = cells[drawn[0]] + cells[spillover]
        cells = {name: cells[name] for name in (*drawn, *cells)}
        weights = dict(_weights(stimuli))
        values = np.stack(
            [each @ np.array(list(weights.values())).T for each in cells.values()], axis=2
        )
        parts.append(
            part := _estimated(
                results, stimuli, values, list(cells), "contrast", list(weights), "difference"
            )
        )
        facets = {
            name: series_by(
                _rows_of(part, name, "region"), "model", list(weights), "contrast", "difference"
            )
            for name in drawn
        }
        chart = chart or Chart(
            "intervals",
            facets,
            f"difference in surprisal ({results.options.unit})",
            list(weights),
            reference=0,
        )
    about = (
        f"Mean differences within items, {_INTERVALS}. The critical region comes first, alone "
        "and with the next as spillover. An empty region counts as 0."
    )
    return Finding(about, stacked(parts), chart)


def _designs(results: Results) -> list[Measured]:
    return [Measured(results, n) for n, each in enumerate(results.suites) if has_conditions(each)]


def _cells(measured: Measured, region: int, empty: float = np.nan) -> Floats:
    """(models, items, conditions). An item that lacks any of its conditions has none."""
    is_whole = ~np.isnan(measured.surprisal(region, empty=0)).any(
        axis=2
    ) & ~measured.turns_on_unknown(region)
    return np.where(
        is_whole[..., None], measured.surprisal(region, empty=empty) * measured.scale, np.nan
    )


def _weights(stimuli: Stimuli) -> Iterator[tuple[str, Floats]]:
    """Each level against the first: overall, within each level of another factor, and the
    difference between those, which is the interaction. Other factors are averaged over."""
    factors = {
        name: np.array(levels) for name, levels in stimuli.factors.items() if len(set(levels)) > 1
    }
    steps = {
        name: [(each, levels[0]) for each in list(dict.fromkeys(levels.tolist()))[1:]]
        for name, levels in factors.items()
    }

    def mean_of(**levels: str) -> Floats:
        chosen = np.all([factors[name] == level for name, level in levels.items()], axis=0)
        return chosen / chosen.sum() if chosen.any() else np.full(len(chosen), np.nan)

    def effect(name: str, step: tuple[str, str], **within: str) -> Floats:
        return mean_of(**{name: step[0]}, **within) - mean_of(**{name: step[1]}, **within)

    def titled(name: str, step: tuple[str, str]) -> str:
        is_plain = sum(step[0] in levels for levels in factors.values()) == 1
        return f"{name}: " * (not is_plain) + f"{step[0]} − {step[1]}"

    for name in factors:
        yield from ((titled(name, step), effect(name, step)) for step in steps[name])
    for first, second in combinations(factors, 2):
        for one, other in ((first, second), (second, first)):
            for step, level in product(steps[one], dict.fromkeys(factors[other].tolist())):
                yield f"{titled(one, step)}, in {level}", effect(one, step, **{other: level})
        for a, b in product(steps[first], steps[second]):
            weights = effect(first, a, **{second: b[0]}) - effect(first, a, **{second: b[1]})
            yield f"({titled(first, a)}) × ({titled(second, b)})", weights


def _estimated(
    results: Results,
    stimuli: Stimuli,
    values: Floats,
    regions: list[str],
    heading: str,
    names: list[str],
    measure: str,
) -> Columns:
    """From values (models, items, regions, names)."""
    by_item = values.swapaxes(0, 1).reshape(values.shape[1], -1)
    mean, low, high, counts = bootstrap(by_item, results.options.seed)
    labels = list(product(results.names, regions, names))
    return {
        "suite": [stimuli.name] * len(labels),
        **{
            name: [label[i] for label in labels]
            for i, name in enumerate(("model", "region", heading))
        },
        measure: mean,
        "low": low,
        "high": high,
        "items": counts,
    }


def _rows_of(columns: Columns, value: str, name: str = "model") -> Columns:
    rows = [row for row, each in enumerate(columns[name]) if each == value]
    return {heading: [cells[row] for row in rows] for heading, cells in columns.items()}


def _distinct(names: list[str]) -> list[str]:
    return [
        name if names.count(name) == 1 and name else f"{name} {n + 1}".strip()
        for n, name in enumerate(names)
    ]
