"""Properties of a text that a unit might track: a number for each character, or NaN for none."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from desktop_lm.arrays import Floats, count_since
from desktop_lm.errors import UserError
from desktop_lm.text.conllu import Sentence
from desktop_lm.text.segments import code_points, sentence_starts

Property = Callable[[str], Floats]

_IN_PARAGRAPH = r"(?:(?!\n\s*\n)[^{}])*"
_QUOTED = re.compile(
    "|".join(
        [
            "„" + _IN_PARAGRAPH.format("“”"),
            r"(?<![^\s(\[—–:：，-])“" + _IN_PARAGRAPH.format("“”"),
            "«" + _IN_PARAGRAPH.format("«»"),
            "「" + _IN_PARAGRAPH.format("「」"),
            r'(?<![^\s(\[{=,—-])"(?=\S)' + _IN_PARAGRAPH.format('"'),
            r"(?<![^\s(\[—-])‘(?:(?!\n\s*\n)[^‘’]|’(?=\w))*",  # an apostrophe does not close it
        ]
    )
)
_PATIENCE = 2  # seconds for a regular expression on one passage
_RAREST = 5  # a label that stands less often cannot be scored on held-out text


def marked(length: int, spans: Sequence[Sequence[int]]) -> Floats:
    values = np.zeros(length, np.float32)
    for start, end in spans:
        values[start:end] = 1
    return values


def inside_quotes(text: str) -> Floats:
    """From the opening mark until the closing one, or the end of the paragraph."""
    return marked(len(text), [found.span() for found in _QUOTED.finditer(text)])


def position_in_line(text: str) -> Floats:
    breaks = np.append(True, code_points(text) == ord("\n"))
    return count_since(breaks)[1:].astype(np.float32)


def position_in_sentence(text: str) -> Floats:
    starts = np.zeros(len(text) + 1, bool)
    starts[sentence_starts(re.sub(r"(?<=\S)\n(?=\S)", " ", text))] = True
    return count_since(starts[:-1]).astype(np.float32)


def bracket_depth(text: str) -> Floats:
    codes = code_points(text)
    change = np.isin(codes, code_points("([{（")).astype(int) - np.isin(codes, code_points(")]}）"))
    depth = np.cumsum(change)
    # A bracket that closes nothing, as in "1)", leaves the depth at 0.
    level: Floats = (depth - np.minimum.accumulate(np.minimum(depth, 0))).astype(np.float32)
    return level


def indentation(text: str) -> Floats:
    lines = text.split("\n")
    widths = [len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip()) for line in lines]
    return np.repeat(np.array(widths, np.float32), [len(line) + 1 for line in lines])[:-1]


BUILT_IN: dict[str, tuple[str, Property]] = {
    "quotes": ("Inside quotes", inside_quotes),
    "line": ("Position in the line", position_in_line),
    "sentence": ("Position in the sentence", position_in_sentence),
    "brackets": ("Bracket depth", bracket_depth),
    "indentation": ("Indentation", indentation),
}


def matching(expression: str) -> Property:
    import regex  # unlike `re`, it lets the window run meanwhile, and can be given a time limit

    if not expression:
        raise UserError("Type a regular expression first, such as \\w+ing.")
    try:
        pattern = regex.compile(expression, regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError) as error:
        raise UserError(f"That is not a regular expression: {error}.") from error

    def matches(text: str) -> Floats:
        try:
            found = pattern.finditer(text, concurrent=True, timeout=_PATIENCE)
            return marked(len(text), [each.span() for each in found])
        except TimeoutError:
            raise UserError(
                "That regular expression takes too long. Avoid a repetition within a repetition."
            ) from None

    return matches


@dataclass(frozen=True)
class Label:
    """One value of a column against its others, such as Number=Plur; or a column of numbers."""

    column: str
    value: str | None

    def __str__(self) -> str:
        return self.column if self.value is None else f"{self.column}={self.value}"

    def of(self, sentence: Sentence) -> Floats:
        """Each word's label stands at its last character, by when all of it has been read."""
        values = np.full(len(sentence.text), np.nan, np.float32)
        for word in sentence.words:
            if (own := word.labels.get(self.column)) is not None:
                values[word.end - 1] = _number(own) if self.value is None else own == self.value
        return values


def labels_in(sentences: Sequence[Sentence]) -> list[Label]:
    """Column by column, the commonest first."""
    columns: dict[str, Counter[str]] = {}
    for word in (word for sentence in sentences for word in sentence.words):
        for column, value in word.labels.items():
            columns.setdefault(column, Counter())[value] += 1
    found = []
    for column, counts in columns.items():
        if len(counts) > 1 and column == "label" and np.isfinite(list(map(_number, counts))).all():
            found.append(Label(column, None))
        elif len(counts) > 1:
            found += [Label(column, value) for value, n in counts.most_common() if n >= _RAREST]
    return found


def _number(cell: str) -> float:
    return float(cell.replace(",", ".")) if re.fullmatch(r"[+-]?\d+([.,]\d+)?", cell) else np.nan
