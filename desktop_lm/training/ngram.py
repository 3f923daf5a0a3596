"""Counting and smoothing an n-gram model: one to keep, or as the baseline for a network."""

from pathlib import Path

import numpy as np

from desktop_lm.arrays import Floats, Ints, count_since
from desktop_lm.jobs import Job
from desktop_lm.runtime.ngrams.counts import count_ngrams
from desktop_lm.runtime.ngrams.kneser_ney import FIXED_DISCOUNTS, kneser_ney
from desktop_lm.runtime.ngrams.model import NgramSettings
from desktop_lm.training.streams import mixture
from desktop_lm.training.tokenising import Tokenised

BASELINE_TOKENS = 3_000_000
"""The baseline counts no more than this, which takes a few seconds and 500 MB."""


def estimate(
    tokenised: Tokenised, shares: list[float], order: int, folder: Path, job: Job
) -> tuple[NgramSettings, int, list[str]]:
    """Write a model's tables. Gives its settings, the number of tokens counted, and notes."""
    tokeniser = tokenised.tokeniser
    mixed = mixture(tokenised.training, shares)
    ids = _with_starts(mixed, tokeniser.start, tokeniser.end)
    counts = count_ngrams(ids, tokeniser.size, tokeniser.start, order, job)
    job.progress("Smoothing")
    smoothed = kneser_ney(counts, tokeniser.start)
    smoothed.table.save(folder)
    notes = []
    if smoothed.fixed_orders:
        notes.append(
            "The corpus is too small or too regular to estimate discounts for order "
            f"{', '.join(map(str, smoothed.fixed_orders))}, so the fixed discounts "
            f"{FIXED_DISCOUNTS} were used."
        )
    if (used := len(mixed) / sum(map(len, tokenised.training))) < 1:
        notes.append(f"To give the corpora their weights, {used:.0%} of the text was counted.")
    settings = NgramSettings(
        order=order,
        smoothing="Kneser-Ney",
        ngrams=[len(grams.word) for grams in counts],
        discounts=smoothed.discounts,
    )
    return settings, int(np.count_nonzero(mixed != tokeniser.end)), notes


def baseline(
    tokenised: Tokenised, shares: list[float], outputs: int | None, job: Job
) -> tuple[str, Floats]:
    """What it is, and its surprisal at each held-out token, over the vocabulary predicted."""
    tokeniser = tokenised.tokeniser
    order = 7 if tokeniser.split == "chars" else 5
    start = min(outputs or tokeniser.size, tokeniser.size)  # of its own: GPT-2's is also its end
    mixed = mixture(tokenised.training, shares, BASELINE_TOKENS)
    training, held_out = (
        _with_starts(np.where(ids < start, ids, tokeniser.unknown or 0), start, tokeniser.end)
        for ids in (mixed, tokenised.held_out.ids)
    )
    table = kneser_ney(count_ngrams(training, start + 1, start, order, job), start).table
    surprisal = -table.back_off(*table.walk(held_out, count_since(held_out == start)))
    whole = len(mixed) == sum(map(len, tokenised.training))
    part = "" if whole else f" of {len(mixed):,} of the tokens"
    return f"Kneser-Ney {order}-gram{part}", surprisal[held_out != start]


def _with_starts(ids: Ints, start: int, end: int) -> Ints:
    return np.insert(ids, np.append(0, np.flatnonzero(ids[:-1] == end) + 1), start)
