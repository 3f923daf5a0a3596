"""Entropy, rank and boundary probabilities under an n-gram model, without visiting every word.

After a context, most words have the shorter context's probability times one backoff weight. A
sum over the vocabulary is therefore the shorter context's sum, scaled, and then corrected for
the few words that were seen after this context.
"""

import numpy as np

from desktop_lm.arrays import Floats, Ints
from desktop_lm.runtime.model import Scores
from desktop_lm.runtime.ngrams.table import BackoffTable
from desktop_lm.text.tokens import Boundaries

_TIE = 1e-6
"""Log probabilities closer than this share a rank."""
_SPREAD = 1024.0
"""More bits than any probability has, so that one sort can order by context, then by value."""
_NONE, _FLOOR = -120.0, -500.0
"""Stand for the logarithm of 0: in a backoff weight, and in a probability."""


class Summaries:
    def __init__(self, table: BackoffTable, boundaries: Boundaries | None) -> None:
        self._table, self._boundaries = table, boundaries
        self._classes = boundaries.matrix if boundaries else np.empty((0, len(table.words[0])))
        unigrams = table.log_probabilities[0].astype(np.float64)
        possible = np.flatnonzero(np.isfinite(unigrams))
        self._sorted_unigrams = np.sort(unigrams[possible])
        self._unigram_sums = self._terms(unigrams[possible], possible).sum(axis=1)

    def fill(self, scores: Scores, ids: Ints, contexts: list[Ints], chosen: Floats) -> None:
        """Complete `scores`, given each token's contexts by length and its log probability."""
        table = self._table
        backoffs = [
            np.maximum(table.log_backoff(length, rows), _NONE)
            for length, rows in enumerate(contexts)
        ]
        # The log probability that a word needs, at each length, to end up above the token.
        bar = np.maximum(chosen, _FLOOR) + _TIE - np.sum(backoffs, axis=0)
        likelier = len(self._sorted_unigrams) - np.searchsorted(self._sorted_unigrams, bar)
        sums = np.repeat(self._unigram_sums[:, None], len(chosen), axis=1)  # (entropy + classes, n)
        for length in range(1, table.order):
            bar += backoffs[length]
            sums[0] -= backoffs[length]
            sums *= np.exp2(backoffs[length])
            tokens = np.flatnonzero(contexts[length] >= 0)
            distinct, example, which = np.unique(
                contexts[length][tokens], return_index=True, return_inverse=True
            )
            rows, owner = table.children(length, distinct)
            words = table.words[length][rows].astype(np.int64)
            own = np.maximum(table.log_probabilities[length][rows], _FLOOR, dtype=np.float64)
            examples = tokens[example][owner]
            shorter = [by_token[examples] for by_token in contexts[:length]]
            grams = [table.find(k, by_word, words) for k, by_word in enumerate(shorter)]
            replaced = np.maximum(
                table.back_off(shorter, grams) + backoffs[length][examples], _FLOOR
            )
            changes = self._terms(own, words) - self._terms(replaced, words)
            for total, change in zip(sums, changes, strict=True):
                total[tokens] += np.bincount(owner, change, minlength=len(distinct))[which]
            bars = which * _SPREAD + np.clip(bar[tokens], _FLOOR + _TIE, 1)
            likelier[tokens] += np.searchsorted(np.sort(owner * _SPREAD + replaced), bars)
            likelier[tokens] -= np.searchsorted(np.sort(owner * _SPREAD + own), bars)
        scores["entropy"], scores["rank"] = (
            np.abs(sums[0]),
            np.where(np.isfinite(chosen), likelier + 1, np.nan),
        )
        if self._boundaries:
            scores["boundary"] = sums[1 + self._boundaries.class_of[ids], np.arange(len(ids))]

    def _terms(self, log_probabilities: Floats, words: Ints) -> Floats:
        """What each word adds to the entropy, and to the probability of each class."""
        factors = np.vstack([-log_probabilities, self._classes[:, words]])
        terms: Floats = factors * np.exp2(log_probabilities)
        return terms
