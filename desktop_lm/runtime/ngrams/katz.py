"""Good-Turing discounting with Katz's backoff (Katz 1987).

Things seen r times turn out, in as much text again, to come about r* = (r + 1) t(r + 1) / t(r)
times, where t(r) n-grams were seen r times. Small counts are cut accordingly. Only words never
seen after the context share what that frees, in proportion to the shorter context.
"""

import numpy as np

from desktop_lm.arrays import Floats, Ints
from desktop_lm.runtime.ngrams.smoothing import Level, Method, Parameters

TRUSTED = 5
"""Higher counts are left as they are."""


class Katz(Method):
    title = "Good-Turing and Katz"
    summary = "Cuts small counts as Good and Turing advise, and backs off for unseen words."
    interpolates = False
    fallback: Parameters = tuple(1 - 0.5 / r for r in range(1, TRUSTED + 1))

    def fit(self, counts: Ints) -> Parameters | None:
        """The share that each count keeps. With few data, fewer of them can be cut."""
        t = [int(np.count_nonzero(counts == r)) for r in range(TRUSTED + 2)]
        for k in range(TRUSTED, 0, -1):
            if all(t[1 : k + 1]) and (spared := (k + 1) * t[k + 1] / t[1]) < 1:
                turing = [(r + 1) * t[r + 1] / (r * t[r]) for r in range(1, k + 1)]
                kept = tuple((each - spared) / (1 - spared) for each in turing)
                if all(0 < each < 1 for each in kept):
                    return kept
        return None

    def shares(self, level: Level, parameters: Parameters) -> tuple[Floats, Floats]:
        kept = level.count * self._kept(level.count, parameters)
        total = self._total(level, parameters)
        return kept / total[level.context], 1 - level.by_context(kept) / total

    def weight(self, level: Level, left: Floats, shorter: Floats) -> tuple[Floats, Floats]:
        """If every word has been seen, none needs what is left, and they take it back."""
        has_all = level.by_context(level.count > 0) >= level.vocabulary
        unseen = np.maximum(1 - level.by_context(shorter), 1e-12)
        return 1 / np.where(has_all, 1 - left, 1), np.where(has_all, 1, left / unseen)

    def working(self, count: int, level: Level, parameters: Parameters) -> tuple[str, str]:
        total, kept = self._total(level, parameters)[0], self._kept(np.array(count), parameters)
        every = level.count @ self._kept(level.count, parameters)
        return (
            f"{kept:.3f} × {count:,} / {total:,.0f}" if count else "0",
            f"1 − {every:,.2f} / {total:,.0f}",
        )

    def _kept(self, counts: Ints, parameters: Parameters) -> Floats:
        return np.array([1, *parameters, 1])[np.minimum(counts, len(parameters) + 1)]

    def _total(self, level: Level, parameters: Parameters) -> Floats:
        """A context with no small counts would free nothing, so it is taken as seen once more."""
        is_cut = (level.count > 0) & (level.count <= len(parameters))
        return np.where(level.by_context(is_cut) == 0, level.total + 1, level.total)
