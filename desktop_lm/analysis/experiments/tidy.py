"""Every score, in the long form that R likes: a row for each model, text and region."""

import numpy as np

from desktop_lm.analysis.experiments.measured import Measured
from desktop_lm.analysis.experiments.running import Results
from desktop_lm.analysis.experiments.stimuli import WHOLE, Stimuli
from desktop_lm.analysis.findings import Finding, stacked
from desktop_lm.analysis.reports import whole_numbers
from desktop_lm.text.tables import Columns, free_heading


def scores(results: Results) -> Finding:
    """Rows that could not be scored keep their places, with blanks."""
    parts, owners = [], []
    for number, stimuli in enumerate(results.suites):
        if stimuli.kind == "words":
            continue
        measured, regions = Measured(results, number), range(len(stimuli.regions))
        labels = _labels(stimuli)
        values = {
            name: np.stack([measured.by_text(region, array) for region in regions], axis=2).reshape(
                len(results.models), -1
            )
            for name, array in (
                ("surprisal", ""),
                ("surprisal_raw", "raw"),
                ("pieces", "pieces"),
                ("unknown", "unknown"),
            )
        }
        whole = measured.by_text(WHOLE).repeat(len(regions), axis=1)
        for model, name in enumerate(results.names):
            part: Columns = {"model": [name] * len(stimuli.spans), **labels}
            part["surprisal"] = values["surprisal"][model] * measured.scale
            if len(regions) > 1:
                part |= {
                    "surprisal_raw": values["surprisal_raw"][model] * measured.scale,
                    "sentence_surprisal": whole[model] * measured.scale,
                }
            part |= {each: whole_numbers(values[each][model]) for each in ("pieces", "unknown")}
            parts.append(part | _own_columns(stimuli, part))
            owners.append(stimuli)
    ends = np.cumsum([len(each.spans) for each in owners])

    def opens(row: int) -> tuple[str, int]:
        stimuli = owners[place := int(np.searchsorted(ends, row, "right"))]
        text, region = divmod(row - int(ends[place]) + len(stimuli.spans), len(stimuli.regions))
        return stimuli.shown(text, region if len(stimuli.regions) > 1 else None)

    about = (
        "A row for each model, sentence and region. “row” is the row of your file, and "
        "“sentence” the string that was scored."
    )
    return Finding(about, stacked(parts), opens=opens)


def _labels(stimuli: Stimuli) -> Columns:
    count = len(stimuli.regions)
    texts, conditions = (
        np.arange(len(stimuli.texts)).repeat(count),
        stimuli.condition.repeat(count).tolist(),
    )
    labels: Columns = {
        "suite": [stimuli.name] * len(texts),
        "row": stimuli.numbers[texts],
        "item": [stimuli.items[each] for each in stimuli.item[texts].tolist()],
    }
    if stimuli.factors:
        labels["condition"] = [stimuli.conditions[each] for each in conditions]
    for name, levels in stimuli.factors.items() if len(stimuli.factors) > 1 else ():
        labels[f"{name}_2" if name in labels else name] = [levels[each] for each in conditions]
    labels["sentence"] = sentences = [stimuli.texts[each] for each in texts.tolist()]
    if count > 1:
        labels["region_number"] = np.tile(np.arange(count) + 1, len(stimuli.texts))
        labels["region"] = stimuli.regions * len(stimuli.texts)
        labels["text"] = [
            text[start:end]
            for text, (start, end) in zip(sentences, stimuli.spans.tolist(), strict=True)
        ]
    return labels


def _own_columns(stimuli: Stimuli, taken: Columns) -> Columns:
    """Those of the user's that are not in the table already."""
    sheet, rows = stimuli.sheet, stimuli.rows.repeat(len(stimuli.regions)).tolist()
    found: Columns = {}
    for index in stimuli.suite.columns(
        "other", "phenomenon", "measure", "channel", "correct", "position"
    ):
        found[free_heading(sheet.headings[index], taken, found)] = [
            sheet.rows[row][index] for row in rows
        ]
    return found
