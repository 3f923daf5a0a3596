"""Guessing a network's next few tokens, so that one run can check them all.

A run is bound by reading the weights from memory, so it takes little longer for four tokens than
for one. Each token is still chosen from the model's own distribution: a right guess only means
that the distribution after it is already there (Leviathan et al. 2023).
"""

import numpy as np

from desktop_lm.arrays import Ints

_LONGEST_MATCH = 5


def guess_ahead(context: Ints) -> Ints:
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
