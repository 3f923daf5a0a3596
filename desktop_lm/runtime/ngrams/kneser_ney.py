"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman 1998; Heafield et al. 2013).

    P(w | h) = (a(hw) - D(a(hw))) / a(h*)  +  gamma(h) P(w | h without its first word)

`a` is the adjusted count, and a(h*) its sum over the words seen after h. The discount D takes a
little from each of them, and gamma(h) is the share taken, which goes to the shorter context.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from desktop_lm.arrays import Floats, Ints
from desktop_lm.runtime.ngrams.counts import Counts
from desktop_lm.runtime.ngrams.table import BackoffTable

FIXED_DISCOUNTS = (0.5, 1.0, 1.5)
"""For a corpus too small or too regular to estimate them from."""


@dataclass(frozen=True)
class Estimate:
    table: BackoffTable
    discounts: list[tuple[float, float, float]]
    """For each order: what is taken from a count of 1, of 2, and of 3 or more."""
    fixed_orders: list[int]
    """The orders that had to use `FIXED_DISCOUNTS`."""


def kneser_ney(orders: list[Counts], start: int) -> Estimate:
    size = len(orders[0].word)
    lower: Floats = np.array([1 / (size - 1)])  # below the unigrams: any token but the start
    log_probabilities, log_backoffs, all_discounts, fixed_orders = [], [], [], []
    for n, (grams, adjusted) in enumerate(zip(orders, adjust(orders, start), strict=True), 1):
        discounts = estimate_discounts(adjusted)
        if discounts is None:
            discounts = FIXED_DISCOUNTS
            fixed_orders.append(n)
        taken = np.array([0, *discounts])[np.minimum(adjusted, 3)]
        total = np.bincount(grams.context, adjusted, minlength=len(lower))
        freed = np.bincount(grams.context, taken, minlength=len(lower))
        gamma = np.divide(freed, total, out=np.ones(len(total)), where=total > 0)
        own = (adjusted - taken) / total[grams.context]
        lower = own + gamma[grams.context] * lower[grams.suffix]
        log_probabilities.append(np.log2(lower).astype(np.float32))
        log_backoffs.append(np.log2(gamma).astype(np.float32))
        all_discounts.append(discounts)
    log_probabilities[0][start] = -np.inf
    table = BackoffTable.build(orders, log_probabilities, log_backoffs[1:])
    return Estimate(table, all_discounts, fixed_orders)


def adjust(orders: list[Counts], start: int) -> list[Ints]:
    """Below the top order, an n-gram's count is its continuation count.

    That is the number of different words seen before it: "Francisco" is common, but it follows
    only "San". Nothing precedes the start of a sentence, so such n-grams keep their own counts.
    """
    adjusted = []
    for grams, longer in pairwise(orders):
        continuations = np.bincount(longer.suffix, minlength=len(grams.word))
        adjusted.append(np.where(continuations > 0, continuations, grams.count))
    adjusted.append(orders[-1].count.copy())
    adjusted[0][start] = 0  # it is never predicted
    return adjusted


def estimate_discounts(adjusted: Ints) -> tuple[float, float, float] | None:
    """D(k) = k - (k + 1) Y t(k + 1) / t(k), where t(k) n-grams have count k."""
    t = np.bincount(np.minimum(adjusted, 5), minlength=6).tolist()
    if 0 in t[1:4]:
        return None
    y = t[1] / (t[1] + 2 * t[2])
    one, two, more = (k - (k + 1) * y * t[k + 1] / t[k] for k in (1, 2, 3))
    return (one, two, more) if min(one, two, more) > 0 else None
