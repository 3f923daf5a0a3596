"""What could make a result mean something other than it seems to."""

import re
from collections.abc import Iterator

import numpy as np

from desktop_lm.analysis.experiments.measured import Measured
from desktop_lm.analysis.experiments.roles import TEXTS
from desktop_lm.analysis.experiments.running import Results
from desktop_lm.analysis.experiments.stimuli import WHOLE, Stimuli
from desktop_lm.analysis.findings import Finding
from desktop_lm.arrays import Bools, Floats, Ints
from desktop_lm.text.segments import bare

NOT_SCORED = "Not scored"
_STRAY = re.compile(r"^\s|\s$|\s\s|[\u00a0\u200b\t]")
_LISTED = 12

Caution = tuple[str, str, Ints]
"""Its name, what it means, and the numbers of the rows."""


def warnings(results: Results) -> Finding:
    rows, places = [], []
    for number, stimuli in enumerate(results.suites):
        rows += [(stimuli.name, "File", 0, remark, "") for remark in stimuli.suite.remarks]
        places += [(stimuli, 0)] * len(stimuli.suite.remarks)
        for name, meaning, numbers in (*_of_the_table(stimuli), *_of_the_scores(results, number)):
            if len(numbers := np.unique(numbers)):
                # Every row that is not scored is named.
                listed = numbers if name == NOT_SCORED else numbers[:_LISTED]
                rows.append(
                    (
                        stimuli.name,
                        name,
                        len(numbers),
                        meaning,
                        _runs(listed) + " …" * (len(listed) < len(numbers)),
                    )
                )
                places.append(
                    (
                        stimuli,
                        max(int(np.searchsorted(stimuli.numbers, numbers[0], "right")) - 1, 0),
                    )
                )
    columns = {
        name: [row[i] for row in rows]
        for i, name in enumerate(("suite", "warning", "count", "meaning", "rows"))
    }
    about = "Rows are numbered as in your file." if rows else "Nothing to warn of."
    return Finding(about, dict(columns), opens=lambda row: Stimuli.shown(*places[row]))


def _of_the_table(stimuli: Stimuli) -> Iterator[Caution]:
    suite, sheet, numbers, grid = stimuli.suite, stimuli.sheet, stimuli.numbers, stimuli.grid
    for fault in dict.fromkeys(fault for _, fault in stimuli.faults):
        yield (
            NOT_SCORED,
            f"{fault[0].upper()}{fault[1:]}.",
            np.array([n for n, own in stimuli.faults if own == fault]),
        )
    columns = suite.columns("word", *TEXTS)
    stray = [
        n
        for n, row in zip(sheet.numbers, sheet.rows, strict=True)
        if any(_STRAY.search(row[i]) for i in columns)
    ]
    yield (
        "Stray spaces",
        (
            "Those at the ends of a cell are removed, and no-break spaces made plain. Any others "
            "are scored as they stand."
        ),
        np.array(stray, int),
    )
    starred = np.array(
        [text[:1] in ("*", "?", "#") and stimuli.kind != "words" for text in stimuli.texts], bool
    )
    yield (
        "Judgement marks",
        "The sentence begins with *, ? or #, which the model reads as text.",
        numbers[starred],
    )
    if stimuli.kind not in ("pairs", "factorial"):
        return
    firsts = numbers[stimuli.first_of_item]
    if stimuli.kind == "factorial":
        for name, texts in zip(stimuli.conditions, grid.T, strict=True):
            meaning = f'The item has no "{name}", and is left out of the means.'
            yield "Missing conditions", meaning, firsts[stimuli.is_partial & (texts < 0)]
        yield (
            "No items",
            "No column names the items, so the n-th rows of each condition are taken to be one.",
            firsts[: not suite.columns("item")],
        )
    yield (
        "Identical sentences",
        "All of the item's conditions are the same string.",
        firsts[~_differ(stimuli, stimuli.texts) & ((grid >= 0).sum(axis=1) > 1)],
    )
    if stimuli.critical > 0:
        starts = stimuli.spans[stimuli.firsts[:-1] + stimuli.critical, 0].tolist()
        before = [text[:start].rstrip() for text, start in zip(stimuli.texts, starts, strict=True)]
        adjacent = _differ(stimuli, [bare(each.rpartition(" ")[2]) for each in before])
        yield (
            "Differ before the critical region",
            (
                "An effect there may come from any of these differences. Check that they are the "
                "ones you meant."
            ),
            firsts[_differ(stimuli, before) & ~adjacent],
        )
        yield (
            "Differ just before the critical region",
            "The word before it differs, so even a bigram could give an effect.",
            firsts[adjacent],
        )


def _of_the_scores(results: Results, suite: int) -> Iterator[Caution]:
    stimuli, measured = results.suites[suite], Measured(results, suite)
    lengths = np.diff(stimuli.spans)[:, 0]
    owners = np.arange(len(stimuli.texts)).repeat(np.diff(stimuli.firsts))
    is_ranked = stimuli.kind in ("pairs", "factorial", "ranking")
    pieces = measured.in_grid(measured.by_text(stimuli.critical, "pieces")) if is_ranked else None

    def rows_of(regions: Bools) -> Ints:
        if stimuli.kind != "words":
            return np.asarray(stimuli.numbers[owners[regions]])
        return np.compress(np.append(regions, False)[stimuli.region_of_row], stimuli.sheet.numbers)

    for model, (name, own) in enumerate(zip(results.names, measured.scores, strict=True)):
        lost = np.isnan(own.raw) & (lengths > 0) & (own.done & stimuli.is_sound)[owners]
        yield (
            NOT_SCORED,
            (
                f"{name} has no token of its own for a region: it ignores it, or joins it to the "
                "one "
                "before."
            ),
            rows_of(lost),
        )
        kept = (
            "They are kept, at your wish."
            if results.options.keep_unknown
            else "Whatever turns on one is left out."
        )
        yield "Unknown words", f"{name} lacks a word here. {kept}", rows_of(own.unknown > 0)
        meaning = (
            f"{name} gives a word here no chance. Correlations and differences that it makes "
            "infinite leave it out."
        )
        yield "Impossible words", meaning, rows_of(np.isinf(own.raw))
        if pieces is not None:
            where = "sentences" if stimuli.critical == WHOLE else "critical regions"
            unequal = _spread(pieces[model]) & measured.is_done[model]
            yield (
                "Unequal piece counts",
                (
                    f"To {name}, the {where} have different numbers of pieces, and more pieces "
                    "tend "
                    "to cost more."
                ),
                stimuli.numbers[stimuli.first_of_item[unequal]],
            )


def _differ(stimuli: Stimuli, strings: list[str]) -> Bools:
    return np.array(
        [len({strings[i] for i in own if i >= 0}) > 1 for own in stimuli.grid.tolist()], bool
    )


def _spread(values: Floats) -> Bools:
    spread: Bools = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    return spread


def _runs(numbers: Ints) -> str:
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
