"""One word a row: the user's sheet with predictors added, and their correlation with a measure."""

from collections import Counter
from functools import lru_cache

import numpy as np

from desktop_lm.analysis.conventions import PER_BIT
from desktop_lm.analysis.experiments.running import Results
from desktop_lm.analysis.experiments.statistics import bootstrap, correlation
from desktop_lm.analysis.experiments.stimuli import Stimuli
from desktop_lm.analysis.findings import Chart, Finding, Series, stacked
from desktop_lm.analysis.inside.sources import of_corpus
from desktop_lm.analysis.reports import whole_numbers
from desktop_lm.arrays import Floats
from desktop_lm.errors import UserError
from desktop_lm.library import corpora
from desktop_lm.text.segments import bare, word_spans
from desktop_lm.text.tables import Columns

_BINS, _MOST_POINTS = 10, 3_000


def is_measured(stimuli: Stimuli) -> bool:
    return stimuli.kind == "words" and bool(stimuli.suite.columns("measure"))


def with_predictors(results: Results) -> Finding:
    parts, places = [], []
    for number, stimuli in enumerate(results.suites):
        if stimuli.kind == "words":
            regions = stimuli.region_of_row
            added = {
                "_".join([name, *model.split()] if len(results.models) > 1 else [name]): np.append(
                    values, np.nan
                )[regions]
                for (model, name), values in _predictors(results, number).items()
            }
            counts: Columns = {
                name: whole_numbers(each)
                for name, each in added.items()
                if name.startswith(("unknown", "length", "pieces"))
            }
            parts.append(stimuli.sheet.beside(range(len(regions)), {**added, **counts}))
            places += [(stimuli, region) for region in regions.tolist()]
    about = (
        "Your rows, in their order. Entropy is that before the word. Length is in characters, "
        "without punctuation at its ends."
    )
    about += (
        " Frequency is per million words, whatever the case; its logarithm adds 1 to each count."
        * bool(results.options.frequencies)
    )
    return Finding(about, stacked(parts), opens=lambda row: _shown(*places[row]))


def correlations(results: Results) -> Finding:
    rows, chart = [], None
    for number, stimuli in enumerate(results.suites):
        if not is_measured(stimuli):
            continue
        predictors, opens = _usable(results, number), np.zeros(len(stimuli.spans), bool)
        opens[stimuli.firsts[:-1][np.diff(stimuli.firsts) > 0]] = True
        for (model, name), values in list(predictors.items()):
            if name == "surprisal":
                predictors[model, "previous surprisal"] = np.where(
                    opens, np.nan, np.roll(values, 1)
                )
        for column in stimuli.suite.columns("measure"):
            heading, measure = stimuli.sheet.headings[column], _by_word(stimuli, column)
            for (model, name), x in predictors.items():
                rows.append(
                    {"suite": stimuli.name, "measure": heading, "model": model, "predictor": name}
                    | correlation(x, measure)
                )
            facets = {
                name: _drawn(predictors[name, "surprisal"], measure, results.options.seed)
                for name in results.names[:4]
            }
            chart = chart or Chart(
                "lines", facets, heading, across=f"surprisal ({results.options.unit})"
            )
    about = (
        "Over the words that all the models know and find possible; a word with several rows "
        "has their mean. The "
        "95% interval of r treats words as independent, which they are not quite."
    )
    return Finding(about, {name: [row[name] for row in rows] for name in rows[0]}, chart)


def _predictors(results: Results, suite: int) -> dict[tuple[str, str], Floats]:
    """By model, or none, and name: a value for each word."""
    stimuli, options, scale = results.suites[suite], results.options, PER_BIT[results.options.unit]
    owners = np.arange(len(stimuli.texts)).repeat(np.diff(stimuli.firsts))
    words = [
        bare(stimuli.texts[text][start:end])
        for text, (start, end) in zip(owners.tolist(), stimuli.spans.tolist(), strict=True)
    ]
    found: dict[tuple[str, str], Floats] = {}
    for name, own in zip(results.names, results.of(suite), strict=True):
        surprisal = own.surprisal if options.corrected else own.raw
        values = {
            "surprisal": surprisal * scale,
            "entropy": own.entropy * scale,
            "pieces": own.pieces,
            "unknown": np.sign(own.unknown),
        }
        found |= {(name, heading): each for heading, each in values.items()}
    found["", "length"] = np.array(list(map(len, words)), float)
    if options.frequencies:
        counts = _word_counts(options.frequencies)
        own_counts, millions = (
            np.array([counts[_form(word)] for word in words], float),
            counts.total() / 1e6,
        )
        found |= {
            ("", "frequency"): own_counts / millions,
            ("", "log10_frequency"): np.log10((own_counts + 1) / millions),
        }
    return found


def _usable(results: Results, suite: int) -> dict[tuple[str, str], Floats]:
    unknown = np.any([each.unknown > 0 for each in results.of(suite)], axis=0) & (
        not results.options.keep_unknown
    )
    wanted = ("surprisal", "entropy", "length", "log10")
    return {
        key: np.where(unknown, np.nan, each)
        for key, each in _predictors(results, suite).items()
        if key[1].startswith(wanted)
    }


def _by_word(stimuli: Stimuli, column: int) -> Floats:
    values, regions = stimuli.sheet.numeric(column), stimuli.region_of_row
    kept = ~np.isnan(values) & (regions >= 0)
    sums, counts = (
        np.bincount(regions[kept], each, len(stimuli.spans)) for each in (values[kept], None)
    )
    means: Floats = sums / np.where(counts, counts, np.nan)
    return means


def _drawn(x: Floats, y: Floats, seed: int) -> list[Series]:
    x, y = (each[np.isfinite(x + y)] for each in (x, y))
    bins = [
        each for each in np.array_split(np.argsort(x), max(min(_BINS, len(x) // 5), 1)) if len(each)
    ]
    means = np.array(
        [[x[each].mean(), *np.ravel(bootstrap(y[each, None], seed)[:3])] for each in bins]
    ).reshape(-1, 4)
    some = slice(None, None, len(x) // _MOST_POINTS + 1)
    return [
        Series("words", x[some], y[some], is_cloud=True),
        Series("means of equal groups", means[:, 0], means[:, 1], means[:, 2], means[:, 3]),
    ]


@lru_cache(maxsize=1)
def _word_counts(corpus_id: str) -> Counter[str]:
    if not (corpus := corpora.find(corpus_id)):
        raise UserError("The corpus for frequencies is not in the library. Choose another.")
    written: Counter[str] = Counter()
    for block in of_corpus(corpus, "words").blocks():
        block = block.replace("--", " ").replace("—", " ")
        written.update(
            block.split()
            if block.isascii()
            else (block[a:b] for a, b in word_spans(block).tolist())
        )
    counts: Counter[str] = Counter()
    for word, count in written.items():
        counts[_form(word)] += count
    return counts


def _form(word: str) -> str:
    return bare(word).casefold().replace("’", "'")


def _shown(stimuli: Stimuli, region: int) -> tuple[str, int]:
    if region < 0:
        return "", 0
    return stimuli.texts[int(np.searchsorted(stimuli.firsts, region, "right")) - 1], int(
        stimuli.spans[region, 0]
    )
