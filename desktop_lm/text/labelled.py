"""Labelled text: a treebank, or sentences with a label each, such as their sentiment."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from desktop_lm.errors import UserError
from desktop_lm.text import conllu
from desktop_lm.text.books import tidy
from desktop_lm.text.conllu import Sentence, Word
from desktop_lm.text.files import read_text
from desktop_lm.text.grids import (
    TABLES,
    TOP,
    check_shape,
    filled,
    heading_key,
    parse_grid,
    read_grids,
)
from desktop_lm.text.segments import ends_sentence

LARGEST = 100_000_000  # bytes
TREEBANKS = (".conllu", ".conll")
_LABELS = ("label", "gold_label", "sentiment", "class", "category", "polarity", "rating", "score")
_TEXTS = ("sentence", "text", "premise", "sentence1", "hypothesis", "sentence2")

Rows = list[tuple[int, list[str]]]
"""Each with its number in the file. All have the same number of cells."""


def read_labelled(path: Path) -> list[Sentence]:
    """A labelled sentence comes as one long word."""
    if path.suffix.lower() in TREEBANKS:
        found = read_treebank(path, path.name)
    else:
        found = [
            Sentence(text, [Word(0, len(text), {"label": label})])
            for _, (text,), label in labelled_rows(path)
        ]
    if not found:
        raise UserError(f"There are no sentences in {path.name}.")
    return found


def read_treebank(path: Path, name: str) -> list[Sentence]:
    return list(conllu.sentences(name, read_text(path, LARGEST, cost=20)))


def rows_of(path: Path, headings: Collection[str]) -> Rows:
    """Without empty rows or a title. Without tabs, a line opens with its label."""
    if path.suffix.lower() in TABLES:
        grid = max(read_grids(path, headings).values(), key=len, default=[])
    else:
        text = read_text(path, LARGEST, cost=25)
        if any("\t" in line.strip() for line in text.split("\n", TOP)[:TOP]):
            grid = parse_grid(text, path.name, headings, "\t")
        else:
            cuts = 1 if "label" in headings else 0
            grid = [line.split(maxsplit=cuts) for line in text.split("\n")]
    check_shape(path.name, len(grid), width := max(map(len, grid), default=0))
    rows = [
        (number, [" ".join(tidy(cell).split()) for cell in row] + [""] * (width - len(row)))
        for number, row in enumerate(grid, 1)
        if filled(row)
    ]
    for top, (_, row) in enumerate(rows[:TOP]):
        if filled(row) > 1 or _has_sentence(row):
            return rows[top:]
    return rows


def heading_row(rows: Rows, known: Collection[str]) -> int | None:
    """A heading stands once in its column; a label or a word of the same name, again and again."""
    top = [list(map(heading_key, row)) for _, row in rows[:TOP]]
    for place, keys in enumerate(top):
        for column, key in enumerate(keys):
            if key in known and not _has_sentence([cell for cell in keys if cell[-1:] != "?"]):
                if sum(heading_key(row[column]) == key for _, row in rows) == 1:
                    return place
                known = set(known) - {key}
    return None


def columns_of(name: str, rows: Rows, headings: list[str]) -> list[int]:
    """Those with a heading, or that many rows fill. A cell past them is part of a broken one."""
    width = len(rows[0][1]) if rows else 0
    sizes = [sum(bool(row[column]) for _, row in rows) for column in range(width)]
    used = [i for i in range(width) if 2 * sizes[i] >= len(rows) or any(headings[i : i + 1])]
    for number, row in rows if len(used) > 1 else ():
        if any(row[used[-1] + 1 :]):
            raise UserError(
                f"Row {number:,} of {name} has {filled(row)} cells, and the others have "
                f"{len(used)}. Put quotes around any cell that holds the separator."
            )
    return used


def labelled_rows(path: Path, sentences: int = 1) -> list[tuple[int, tuple[str, ...], str]]:
    """Each row's number, its sentences and its label."""
    name, rows = path.name, rows_of(path, (*_TEXTS, *_LABELS))
    wanted = "two sentences" if sentences == 2 else "a sentence"
    keys: list[str] = []
    if (top := heading_row(rows, _LABELS)) is not None:
        keys, rows = list(map(heading_key, rows[top][1])), rows[top + 1 :]
    if not rows:
        return []
    used = columns_of(name, rows, keys)
    labels = [keys.index(key) for key in _LABELS if key in keys]
    labels = labels[:1] if {*_LABELS[:2]} & {*keys} else labels
    texts = [keys.index(key) for key in _TEXTS if key in keys]
    if len(texts) != sentences:  # the longest columns, then
        lengths = {i: sum(len(row[i]) for _, row in rows) for i in used if i not in labels}
        texts = sorted(sorted(lengths, key=lambda i: -lengths[i])[:sentences])
    labels = labels or _repeating(rows, [i for i in used if i not in texts])
    if len(labels) != 1 or len(texts) != sentences:
        headings = '"premise", "hypothesis"' if sentences == 2 else '"sentence"'
        raise UserError(
            f"It is not clear which column of {name} has the labels. Give each row {wanted} and "
            f'its label, under the headings {headings} and "label".'
        )
    found = [(n, tuple(row[i] for i in texts), row[labels[0]].casefold()) for n, row in rows]
    counts = Counter(label for *_, label in found)
    for _, own, label in found[: 0 if keys else TOP]:  # headings of the user's own
        if (label and counts[label] > 1) or _has_sentence(own):
            break
        del found[0]
    for number, own, label in found:
        if not all(own) or not label:
            raise UserError(f"Row {number:,} of {name} needs both {wanted} and a label.")
    return found


def _repeating(rows: Rows, columns: list[int]) -> list[int]:
    """Those whose values come again and again, as labels do."""
    kinds = {i: len({row[i].casefold() for _, row in rows} - {""}) for i in columns}
    if len(columns) == 1 and kinds[columns[0]] == 1:  # a single class, which has its own message
        return columns
    return [i for i in columns if 1 < kinds[i] <= len(rows) / 2]


def _has_sentence(cells: Collection[str]) -> bool:
    return any(map(ends_sentence, cells))
