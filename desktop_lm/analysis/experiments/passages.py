"""Several models on the same sentences or passages, compared on the words that all of them know."""

import numpy as np

from desktop_lm.analysis.conventions import PER_BIT, pooling_fault
from desktop_lm.analysis.experiments.formulas import TIE
from desktop_lm.analysis.experiments.measured import Measured
from desktop_lm.analysis.experiments.running import Results
from desktop_lm.analysis.experiments.statistics import RESAMPLES, ratio_interval
from desktop_lm.analysis.experiments.stimuli import WHOLE, Stimuli
from desktop_lm.analysis.findings import Chart, Finding, Series, stacked
from desktop_lm.analysis.reading import Totals
from desktop_lm.arrays import Floats, Ints
from desktop_lm.errors import UserError
from desktop_lm.text.tables import Columns
from desktop_lm.text.tokens import BY_SENTENCE

_MOST_DRAWN = 100


def is_whole(stimuli: Stimuli) -> bool:
    return stimuli.kind == "sentences" and stimuli.critical == WHOLE


def perplexities(results: Results) -> Finding:
    parts, chart, is_unfair = list[Columns](), None, False
    for number, stimuli in _texts(results):
        measured, (texts, sums, counts, words) = Measured(results, number), _shared(results, number)
        pieces, unknown = (
            measured.by_text(WHOLE, name)[:, texts].sum(axis=1) for name in ("pieces", "unknown")
        )
        size, totals = sum(len(stimuli.texts[each].encode()) for each in texts.tolist()), []
        for model, (entry, own) in enumerate(zip(results.models, measured.scores, strict=True)):
            has_ends = entry.manifest and entry.manifest.tokeniser.split in BY_SENTENCE
            ends = (
                (int(np.nansum(own.endings[texts])), np.nansum(own.ending[texts]))
                if has_ends
                else (0, 0)
            )
            totals.append(
                Totals(
                    words,
                    int(pieces[model]),
                    int(unknown[model]),
                    size,
                    np.nansum(own.total[texts]),
                    *ends,
                )
            )
        mean, low, high = (
            each * measured.scale for each in ratio_interval(sums.T, counts, results.options.seed)
        )
        names = ("perplexity_per_word", "perplexity_per_token", "bits_per_byte", "unknown_rate")
        parts.append(
            {
                "suite": [stimuli.name] * len(totals),
                "model": results.names,
                "shared_surprisal": mean,
                "low": low,
                "high": high,
                "shared_words": np.full(len(totals), counts.sum()),
                **{name: [getattr(each, name) for each in totals] for name in names},
            }
        )
        is_unfair |= bool(unknown.any()) and len(totals) > 1
        series = [Series("", np.arange(len(totals), dtype=float), mean, low, high)]
        chart = chart or Chart(
            "intervals",
            {"": series},
            f"mean surprisal of the words that all know ({results.options.unit})",
            results.names,
        )
    about = (
        "Each row is read afresh. Shared surprisal is the mean over the words that all the "
        f"models know, with a 95% interval from {RESAMPLES:,} resamples of the rows."
    )
    about += (
        " Rank by it, and not by perplexity: a smaller vocabulary cheats, since its one unknown "
        "token stands for all that it lacks." * is_unfair
    )
    return Finding(about, stacked(parts), chart)


def likelier(results: Results) -> Finding:
    parts, places, chart, scale = [], [], None, PER_BIT[results.options.unit]
    for number, stimuli in _texts(results):
        texts, sums, counts, _ = _shared(results, number)
        means, (best, second) = (
            sums / np.where(counts, counts, np.nan) * scale,
            np.sort(sums, axis=0)[:2],
        )
        winners = np.where(second - best < TIE, len(sums), sums.argmin(axis=0))
        part: Columns = {
            "suite": [stimuli.name] * len(texts),
            "row": stimuli.numbers[texts],
            "text": [stimuli.texts[each] for each in texts.tolist()],
            "likelier": [[*results.names, "(tie)"][each] for each in winners.tolist()],
            "by": (second - best) * scale,
            "shared_words": counts,
        }
        parts.append(part | dict(zip(results.names, means, strict=True)))
        places += [(stimuli, text) for text in texts.tolist()]
        labels = [stimuli.texts[each][:80] for each in texts[:_MOST_DRAWN].tolist()]
        series = [
            Series(name, np.arange(len(labels), dtype=float), own[:_MOST_DRAWN])
            for name, own in zip(results.names, means, strict=True)
        ]
        chart = chart or Chart(
            "intervals",
            {"": series},
            f"mean surprisal of the words that all know ({results.options.unit})",
            labels,
        )
    columns = stacked(parts)
    tally = "; ".join(f"{name} {list(columns['likelier']).count(name):,}" for name in results.names)
    about = (
        f"Likelier: {tally}. Each model's mean surprisal on the words that all know, and the "
        "winner's lead in their sum."
    )
    return Finding(about, columns, chart, lambda row: Stimuli.shown(*places[row]))


def _texts(results: Results) -> list[tuple[int, Stimuli]]:
    if fault := pooling_fault([each.manifest for each in results.models]):
        raise UserError(fault)
    return [(n, each) for n, each in enumerate(results.suites) if is_whole(each)]


def _shared(results: Results, suite: int) -> tuple[Ints, Floats, Ints, int]:
    """The texts that all have scored; by model, the sums over their shared words; how many those
    are in each; and how many words there are in all."""
    scores = results.of(suite)
    texts = np.flatnonzero(
        np.all([each.done for each in scores], axis=0) & results.suites[suite].is_sound
    )
    rows = [
        [words for text in texts.tolist() if (words := each.words[text]) is not None]
        for each in scores
    ]
    words = np.array([np.concatenate([np.empty(0), *each]) for each in rows])
    owner, known = (
        np.arange(len(texts)).repeat(list(map(len, rows[0]))),
        ~np.isnan(words).any(axis=0),
    )
    sums = np.array([np.bincount(owner[known], each[known], len(texts)) for each in words], float)
    return texts, sums, np.bincount(owner[known], minlength=len(texts)), words.shape[1]
