"""Cutting a text into a grammar's own words, whatever they look like."""

from collections.abc import Iterator, Sequence

from desktop_lm.text.typography import Token, split_word, without_clitic
from desktop_lm.text.vocabulary import RESERVED, VocabularyTokeniser

_MOST_PARTS = 8


class GrammarTokeniser(VocabularyTokeniser):
    """Case counts only where the grammar has both forms, and punctuation only if it has any."""

    def __init__(self, words: Sequence[str]) -> None:
        has_marks = not all(any(map(str.isalnum, each)) for each in words[len(RESERVED) :])
        super().__init__(words, "words", punctuation=has_marks)
        self._any_case = {word.lower(): self.id_of(word) for word in reversed(words)}

    def _look_up(self, token: str) -> int:
        return self.id_of(token) or self._any_case.get(token.lower(), 0)

    def _split(self, stretch: str) -> Iterator[Token]:
        """The longest run of parts that is one of its words stays whole, as "Mr." does."""
        if self._look_up(stretch) and stretch not in RESERVED:
            yield stretch, 0, len(stretch)
            return
        parts, first = list(split_word(stretch)), 0
        while first < len(parts):
            start, runs = parts[first][1], reversed(range(first, len(parts))[:_MOST_PARTS])
            last = next((n for n in runs if self._look_up(stretch[start : parts[n][2]])), None)
            if last is not None:
                yield stretch[start : parts[last][2]], start, parts[last][2]
            elif self.punctuation or any(map(str.isalnum, parts[first][0])):
                yield from without_clitic(parts[first], self._look_up)
            first = (last or first) + 1
