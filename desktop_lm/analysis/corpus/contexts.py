"""A word's frequency against the number of different words before it: the idea of Kneser-Ney."""

import numpy as np

from desktop_lm.analysis.corpus.frequencies import MOST_DRAWN, labels, noun
from desktop_lm.analysis.findings import Chart, Finding, Series
from desktop_lm.jobs import Job
from desktop_lm.library.indexes import Index
from desktop_lm.runtime.ngrams.counts import Counts, count_ngrams
from desktop_lm.text.vocabulary import START

_NAMED = 9


def bigrams(index: Index, job: Job) -> Counts:
    return list(count_ngrams(index.ids, len(index.words), START, 2, job))[-1]


def contexts(index: Index, job: Job) -> Finding:
    pairs, ids = bigrams(index, job), index.ranked
    distinct = np.bincount(pairs.word, minlength=len(index.words))
    best = np.zeros(len(distinct), np.int64)  # a count, above the word before that has it
    np.maximum.at(best, pairs.word, pairs.count.astype(np.int64) << 32 | pairs.context)
    x, y = np.log10(index.counts[ids]), np.log10(distinct[ids])
    below = y - x * (x @ y / max(x @ x, 1e-9))  # the line that most words follow
    order = np.argsort(below, stable=True)
    rows, named = ids[order], np.r_[order[:_NAMED], np.argsort(-below)[:3], 0]
    series = [
        Series("", x[:MOST_DRAWN], y[:MOST_DRAWN], is_cloud=True),
        Series("", x[named], y[named], is_cloud=True, labels=list(labels(index, ids[named]))),
    ]
    return Finding(
        f"A {noun(index)} low in the plot is common only after a few others, so it is a poor "
        "guess in a new context. Kneser-Ney therefore backs off to this number, and not to the "
        "count.",
        {
            "word": labels(index, rows),
            "count": index.counts[rows],
            "contexts": distinct[rows],
            "usually_after": labels(index, best[rows] & 0xFFFFFFFF),
            "share": (best[rows] >> 32) / index.counts[rows],
        },
        Chart(
            "lines",
            {"": series},
            f"different {noun(index)}s before it",
            across="count",
            logarithmic="xy",
        ),
        titles={"word": noun(index).capitalize()},
    )
