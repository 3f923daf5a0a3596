"""Guessing a network's next few tokens, so that one run can check them all.

A run is bound by reading the weights from memory, so it takes little longer for four tokens than
for one. Each token is still chosen from the model's own distribution: a right guess only means
that the distribution after it is already there (Leviathan et al. 2023). A draft model
chooses with the very noise that the model will, so it is nearly always right, and a seed gives the
same text with or without it.
"""

import itertools
import statistics
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import cast
from weakref import WeakKeyDictionary

import numpy as np

from desktop_lm.arrays import Floats, Ints
from desktop_lm.jobs import Job
from desktop_lm.memory import free_memory
from desktop_lm.runtime.model import CanDraft, LanguageModel

_LONGEST_MATCH = 5
DEPTH = 8
"""Tokens that a draft model guesses at a time."""
PAYBACK = 200
"""Making a draft model takes about as long as it then saves over this many tokens."""
SMALLEST = 20_000_000
"""Parameters. A smaller model's time does not go on reading them."""
_TRIAL, _RETRIAL = 3, 64  # each way of writing gets this many turns, and then one in so many


class Pace:
    """How fast one model writes with its draft model and without, which decides what is used."""

    def __init__(self) -> None:
        self.asked, self.has_draft = 0, False
        self._turns = itertools.count(1)
        self._recent = {way: deque[tuple[float, int]](maxlen=16) for way in (True, False)}

    def wants_draft(self) -> bool:
        for way, recent in self._recent.items():
            if len(recent) < _TRIAL:
                return way
        is_faster = self._seconds_a_token(True) < self._seconds_a_token(False)
        return is_faster != (next(self._turns) % _RETRIAL == 0)

    def note(self, drafted: bool, seconds: float, tokens: int) -> None:
        self._recent[drafted].append((seconds, tokens))

    def _seconds_a_token(self, drafted: bool) -> float:
        seconds, tokens = zip(*self._recent[drafted], strict=True)
        return float(statistics.median(seconds) / statistics.mean(tokens))


_paces = WeakKeyDictionary[LanguageModel, Pace]()


def get_ready(model: LanguageModel, length: int, job: Job) -> None:
    """Make the model's draft, once it has been asked for enough text to repay that."""
    pace = _paces.setdefault(model, Pace())
    pace.asked += length
    if pace.has_draft or pace.asked < PAYBACK or not isinstance(model, CanDraft):
        return
    if SMALLEST < model.draft_size < free_memory() / 4:
        model.prepare_draft(job)
        pace.has_draft = True


@contextmanager
def guessed(
    model: LanguageModel, context: Ints, room: int, choose: Callable[[Floats], int]
) -> Iterator[list[int]]:
    """Up to `room` guesses. The caller checks them, and deletes those from the first wrong one."""
    pace, started = _paces[model], time.perf_counter()
    guesses: list[int] = repeat_of(context)[:room].tolist()
    is_open = pace.has_draft and room > 1 and len(guesses) < _LONGEST_MATCH - 1
    if drafts := is_open and pace.wants_draft():
        guesses = cast(CanDraft, model).guess(context, min(DEPTH, room), choose)
    yield guesses
    if is_open:
        pace.note(drafts, time.perf_counter() - started, 1 + len(guesses))


def repeat_of(context: Ints) -> Ints:
    """What followed when the text last ended as it does now; more of it for a longer match."""
    ends = np.arange(len(context) - 1)
    guess = context[:0]
    for back in range(min(_LONGEST_MATCH, len(context))):
        ends = ends[ends >= back]
        ends = ends[context[ends - back] == context[-1 - back]]
        if not len(ends):
            break
        guess = context[ends[-1] + 1 :][:back]  # one matching token is too little to go on
    return guess
