"""Scoring a text: whole, or bit by bit from the part that is on screen."""

from collections.abc import Callable

import numpy as np

from desktop_lm.analysis.alignment import Alignment
from desktop_lm.analysis.layout import Layout, lay_out, passages_for
from desktop_lm.analysis.reading import Level, Reading
from desktop_lm.arrays import Bools
from desktop_lm.jobs import Job
from desktop_lm.runtime.model import LanguageModel, Scores, unscored

Focus = Callable[[], tuple[int, int]]
"""Gives the offsets between which the user is looking just now."""

_FOCUS_LIMIT = 3_000  # tokens: more than fit on any screen


def score(
    model: LanguageModel,
    text: str,
    job: Job | None = None,
    *,
    lines_apart: bool = False,
    details: bool = True,
    previous: Reading | None = None,
    focus: Focus | None = None,
) -> Reading:
    """Score every token of a text, offering partial readings to the job on the way.

    `lines_apart` makes each line a text of its own. Without `details`, entropies and ranks may
    be left out. Scores that an edit cannot have changed are taken over from `previous`.
    """
    job = job or Job()
    layout = lay_out(model, text, lines_apart=lines_apart)
    scores = carry_over(previous, model, layout)
    alignments: dict[Level, Alignment] = {}
    waiting = np.isnan(scores["surprisal"])
    left, end = int(np.count_nonzero(waiting)), 0
    while left:
        job.progress(f"Reading with {model.name}", len(waiting) - left, len(waiting))
        in_view = _waiting_in_view(layout, waiting, focus) if focus else None
        first, end = _run_from(waiting, *(in_view or (end, len(waiting))), model.stride)
        scores[first:end] = model.score(passages_for(model, layout, first, end), job, details=details)
        waiting[first:end] = False
        left -= end - first
        if left:
            job.offer(lambda: Reading(model, layout, scores.copy(), alignments), urgent=bool(in_view))
    return Reading(model, layout, scores, alignments)


def carry_over(previous: Reading | None, model: LanguageModel, layout: Layout) -> Scores:
    """The scores of the tokens before an edit, and of the whole sentences after it."""
    scores = unscored(len(layout.ids))
    if previous is None or previous.model is not model:
        return scores
    old, shared = previous.layout, min(len(previous.scores), len(scores))

    def agreeing(step: int) -> int:
        same = old.ids[::step][:shared] == layout.ids[::step][:shared]
        same &= old.depth[::step][:shared] == layout.depth[::step][:shared]
        return int(np.argmin(np.append(same, False)))

    before = agreeing(1)
    scores[:before] = previous.scores[:before]
    after = agreeing(-1)
    sentence_starts = np.flatnonzero(layout.depth[len(scores) - after :] == 0)
    if len(sentence_starts):
        after -= int(sentence_starts[0])
        scores[-after:] = previous.scores[-after:]
    return scores


def _waiting_in_view(layout: Layout, waiting: Bools, focus: Focus) -> tuple[int, int] | None:
    first, end = np.searchsorted(layout.spans[:, 1], focus()).tolist()
    # A word needs its first piece, and the token after its last.
    first, end = max(first - 8, 0), min(end + 8, first + _FOCUS_LIMIT, len(waiting))
    return (first, end) if waiting[first:end].any() else None


def _run_from(waiting: Bools, start: int, limit: int, longest: int) -> tuple[int, int]:
    """The next run of waiting tokens between `start` and `limit`, or else from the top."""
    first = start + int(np.argmax(waiting[start:])) if start < limit else 0
    if not waiting[first]:
        first = int(np.argmax(waiting))
    run = waiting[first : min(first + longest, limit)]
    return first, first + int(np.argmin(np.append(run, False)))
