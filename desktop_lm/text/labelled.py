"""Labelled text: a treebank, or sentences with a label each, such as their sentiment."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from desktop_lm.errors import UserError
from desktop_lm.text import conllu
from desktop_lm.text.books import tidy
from desktop_lm.text.conllu import Sentence, Word
from desktop_lm.text.files import read_text
from desktop_lm.text.grids import TABLES, TOP, read_grids

LARGEST = 100_000_000  # bytes
TREEBANKS = (".conllu", ".conll")
_HEADINGS = ("label", "sentiment", "class", "category", "polarity", "rating", "score", "gold_label")


def read_labelled(path: Path) -> list[Sentence]:
    """A labelled sentence comes as one long word."""
    if path.suffix.lower() in TREEBANKS:
        found = list(conllu.sentences(path.name, read_text(path, LARGEST)))
    else:
        found = [
            Sentence(text, [Word(0, len(text), {"label": label})])
            for _, (text,), label in labelled_rows(path)
        ]
    if not found:
        raise UserError(f"There are no sentences in {path.name}.")
    return found


def rows_of(path: Path, headings: Collection[str]) -> list[tuple[int, list[str]]]:
    """Those that are not empty, with their numbers. Without tabs, a line opens with its label."""
    if path.suffix.lower() in TABLES:
        rows = max(read_grids(path, headings).values(), key=len, default=[])
    else:
        lines = read_text(path, LARGEST).split("\n")
        has_tabs = any("\t" in line.strip() for line in lines[:TOP])
        rows = [
            line.split("\t")
            if has_tabs
            else line.split(maxsplit=1)
            if "label" in headings
            else [line]
            for line in lines
        ]
    stripped = ([cell.strip() for cell in row] for row in rows)
    return [(number, row) for number, row in enumerate(stripped, 1) if any(row)]


def labelled_rows(path: Path, sentences: int = 1) -> list[tuple[int, tuple[str, ...], str]]:
    """Each row's number, its sentences and its label. The sentences are in the longest columns."""
    name, rows = path.name, rows_of(path, ("sentence", "text", "premise", *_HEADINGS))
    wanted = "two sentences" if sentences == 2 else "a sentence"
    width = max((len(row) for _, row in rows), default=0)
    columns = [[(row[i : i + 1] or [""])[0] for _, row in rows] for i in range(width)]
    longest = sorted(sorted(range(width), key=lambda i: -sum(map(len, columns[i])))[:sentences])
    others = [[cell.casefold() for cell in columns[i]] for i in range(width) if i not in longest]
    # A heading stands once; a label of the same name, again and again.
    headed = [
        (cells, top + 1)
        for cells in others
        for top, cell in enumerate(cells[:TOP])
        if cell in _HEADINGS and cells.count(cell) == 1
    ]
    repeating = [(cells, 0) for cells in others if 1 < len(set(cells) - {""}) <= len(cells) / 2]
    repeating = repeating or [
        (cells, 0) for cells in others if len(others) == 1 and len(set(cells)) == 1
    ]
    if len(headed or repeating) != 1:
        raise UserError(
            f"It is not clear which column of {name} has the labels. Give each row {wanted} and "
            'its label, under the headings "sentence" and "label".'
        )
    labels, top = (headed or repeating)[0]
    counts = Counter(labels)
    while not headed and top < TOP and (not labels[top] or counts[labels[top]] == 1):
        top += 1  # a title, or headings of the user's own
    found = []
    for place, (number, _) in list(enumerate(rows))[top:]:
        texts = tuple(" ".join(tidy(columns[i][place]).split()) for i in longest)
        if not all(texts) or not labels[place]:
            raise UserError(f"Row {number:,} of {name} needs both {wanted} and a label.")
        found.append((number, texts, labels[place]))
    return found
