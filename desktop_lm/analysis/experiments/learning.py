"""A suite across a model's snapshots: what it had learnt by when."""

import numpy as np

from desktop_lm.analysis.experiments.running import Results
from desktop_lm.analysis.findings import Chart, Finding, Series
from desktop_lm.library.shelf import SNAPSHOTS

_MOST_LINES = 8


def curve(results: Results, finding: Finding, value: str, *lines: str) -> Finding:
    """A finding's `value` by the tokens read, with a line for each of the values in `lines`."""
    stages = {
        entry.name: (
            entry.folder.parents[1] if entry.folder.parent.name == SNAPSHOTS else entry.folder,
            entry.manifest.training.tokens_read,
        )
        for entry in results.models
        if entry.manifest and entry.manifest.training
    }
    finals = {entry.folder: entry.name for entry in results.models}
    rows = [row for row, name in enumerate(finding.columns["model"]) if name in stages]
    own = {name: [cells[row] for row in rows] for name, cells in finding.columns.items()}
    own["tokens_read"] = [stages[name][1] for name in own["model"]]
    own["model"] = [finals[stages[name][0]] for name in own["model"]]
    labels = [", ".join(own[name][row] for name in lines) for row in range(len(rows))]
    arrays = [
        np.array(own.get(name, [np.nan] * len(rows)), float)
        for name in ("tokens_read", value, "low", "high")
    ]
    facets: dict[str, list[Series]] = {}
    for model, label in dict.fromkeys(zip(own["model"], labels, strict=True)):
        chosen = [
            row for row in range(len(rows)) if (own["model"][row], labels[row]) == (model, label)
        ]
        x, y, low, high = (each[chosen] for each in arrays)
        if len(facets.setdefault(model, [])) < _MOST_LINES:
            facets[model].append(Series(label, x, y, low, high))
    limits = (0, 1) if value in ("accuracy", "share") else None
    chart = Chart("lines", facets, value.replace("_", " "), across="tokens read", limits=limits)
    return Finding(
        finding.about, {"model": own["model"], "tokens_read": own["tokens_read"], **own}, chart
    )
