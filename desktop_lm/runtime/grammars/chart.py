"""The probability of each next word under a grammar (Jelinek and Lafferty 1991; Stolcke 1995).

`inside[i][j]` is the probability that each category yields just words i to j. `expected[i]` is
that of the words before i, with each category about to begin there. Each word divides both by its
own probability, so that they never underflow, and the next word's can be read straight off.
"""

import numpy as np

from desktop_lm.arrays import Floats
from desktop_lm.runtime.grammars.grammar import Grammar
from desktop_lm.text.vocabulary import END


class Chart:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self.tokens: list[int] = []
        self._inside: list[Floats] = []  # by end, (starts, categories)
        self._expected = [grammar.left_corners(np.eye(1, grammar.size)[0])]

    def keep(self, count: int) -> None:
        del self.tokens[count:], self._inside[count:], self._expected[count + 1 :]

    def next_word(self, after: int) -> Floats:
        """All zeros, once the words so far begin no sentence."""
        chances: Floats = self._grammar.lexicon @ self._expected[after]
        chances[END] = self._inside[after - 1][0, 0] if after else 0
        return chances

    def read(self, token: int) -> None:
        grammar, last = self._grammar, len(self.tokens)
        chance = self.next_word(last)[token] if token != END else 0
        ending, needed = np.zeros((last + 1, grammar.size)), np.zeros(grammar.size)
        if chance:
            ending[last] = grammar.lexicon[[token]].toarray()[0] / chance
            for start in range(last, -1, -1):
                own = ending[start] = grammar.upwards(ending[start]) * (self._expected[start] > 0)
                # As a left child, it calls for a right one. As a right child, it ends a parent.
                rules = np.flatnonzero(own[grammar.left])
                weights = (
                    self._expected[start][grammar.parent[rules]]
                    * grammar.chance[rules]
                    * own[grammar.left[rules]]
                )
                needed += np.bincount(grammar.right[rules], weights, grammar.size)
                if start and len(rules := np.flatnonzero(own[grammar.right])):
                    weights = self._inside[start - 1][:, grammar.left[rules]] * (
                        grammar.chance[rules] * own[grammar.right[rules]]
                    )
                    cells = np.arange(start)[:, None] * grammar.size + grammar.parent[rules]
                    ending[:start] += np.bincount(
                        cells.ravel(), weights.ravel(), start * grammar.size
                    ).reshape(start, -1)
        self.tokens.append(token)
        self._inside.append(ending)
        self._expected.append(grammar.left_corners(needed))
