"""Predictions in SyntaxGym's notation, such as (5;%ambiguous%) > (5;%clear%). Never run as code.

    either  = both {"|" both}           both = test {"&" test}
    test    = sum [("<" | ">" | "=") sum]
    sum     = term {("+" | "-") term}
    term    = "(" region ";%" condition "%)" | number | "-" term | "[" either "]"

A region is a number from 1, a heading, or * for the whole sentence. A test gives 1 if it holds,
0 if it fails, and a half for a tie; so "and" is the least of two, and "or" the greatest.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from desktop_lm.arrays import Floats
from desktop_lm.errors import UserError

TIE = 1e-3
"""In bits. Float32 cannot be trusted to order scores that are closer."""
Lookup = Callable[[str, str], Floats]
"""A region and a condition to its surprisal in each item."""

_TOKEN = re.compile(r"\(([^();]+);\s*%([^%]+)%\s*\)|\d+\.?\d*|\.\d+|\S")
_CLOSING = {"[": "]", "(": ")"}
_LONGEST = 400  # tokens
_LEVELS: list[dict[str, Callable[[Floats, Floats], Floats]]] = [
    {"|": np.maximum},
    {"&": np.minimum},
    {
        ">": lambda a, b: exceeds(a, b),
        "<": lambda a, b: exceeds(b, a),
        "=": lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, np.isclose(a, b, 1e-5, TIE)),
    },
    {"+": np.add, "-": np.subtract},
]
_TESTS = 2


def exceeds(a: Floats, b: Floats) -> Floats:
    """Two impossible things tie."""
    is_tie, is_known = np.isclose(a, b, 0, TIE), ~(np.isnan(a) | np.isnan(b))
    return np.where(is_known, np.where(is_tie, 0.5, a > b), np.nan)


@dataclass(frozen=True)
class _Node:
    value: Callable[[Lookup], Floats]
    is_test: bool = False


class Formula:
    def __init__(self, source: str) -> None:
        self.source = source.strip()
        self.references: list[tuple[str, str]] = []
        self._tokens = list(_TOKEN.finditer(source))[::-1]
        if len(self._tokens) > _LONGEST or source.count("[") + source.count("((") > 40:
            raise self._fault("it is too long")
        whole = self._level(0)
        if self._tokens:
            raise self._fault(f'"{source[self._tokens[-1].start() :][:20]}" is out of place')
        if not whole.is_test or not self.references:
            raise self._fault("it must compare regions, with <, > or =")
        self.verdicts = whole.value

    def _level(self, level: int) -> _Node:
        if level == len(_LEVELS):
            return self._term()
        left = self._level(level + 1)
        while self._tokens and (sign := self._tokens[-1][0]) in _LEVELS[level]:
            self._tokens.pop()
            right = self._level(level + 1)
            wanted = "a comparison" if level < _TESTS else "a number"
            if {left.is_test, right.is_test} != {level < _TESTS}:
                raise self._fault(f"{sign} needs {wanted} on each side")
            left = _joined(_LEVELS[level][sign], left, right, is_test=level <= _TESTS)
        return left

    def _term(self) -> _Node:
        if not self._tokens:
            raise self._fault("it stops short")
        token = self._tokens.pop()
        if token[1]:
            self.references.append(place := (token[1].strip(), token[2].strip()))
            return _Node(lambda look_up: look_up(*place))
        if token[0] in _CLOSING:
            inner = self._level(0)
            if not self._tokens or self._tokens.pop()[0] != _CLOSING[token[0]]:
                raise self._fault(f"a {_CLOSING[token[0]]} is missing")
            return inner
        if token[0] == "-":
            return _joined(np.subtract, _Node(lambda _: np.zeros(1)), self._term(), is_test=False)
        if not token[0].replace(".", "").isdecimal():
            found = self.source[token.start() :][:20]
            raise self._fault(f'"{found}" is neither a number nor a region like (2;%name%)')
        return _Node(lambda _: np.array([float(token[0])]))

    def _fault(self, cause: str) -> UserError:
        return UserError(f'The prediction "{self.source[:60]}" cannot be read: {cause}.')


def _joined(
    operation: Callable[[Floats, Floats], Floats], left: _Node, right: _Node, *, is_test: bool
) -> _Node:
    return _Node(lambda look_up: operation(left.value(look_up), right.value(look_up)), is_test)
