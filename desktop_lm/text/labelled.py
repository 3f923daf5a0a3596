"""Labelled text: a treebank, or sentences with a label each, such as their sentiment."""

from collections import Counter
from pathlib import Path

from desktop_lm.errors import UserError
from desktop_lm.text import conllu
from desktop_lm.text.books import tidy
from desktop_lm.text.conllu import Sentence, Word
from desktop_lm.text.files import read_text
from desktop_lm.text.grids import TABLES, TOP, read_grids

LARGEST = 100_000_000  # bytes
TREEBANKS = (".conllu", ".conll")
_HEADINGS = ("label", "sentiment", "class", "category", "polarity", "rating", "score")


def read_labelled(path: Path) -> list[Sentence]:
    """A labelled sentence comes as one long word."""
    if path.suffix.lower() in TREEBANKS:
        found = list(conllu.sentences(path.name, read_text(path, LARGEST)))
    else:
        found = _labelled_rows(path.name, _rows(path))
    if not found:
        raise UserError(f"There are no sentences in {path.name}.")
    return found


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """Those that are not empty, with their numbers. Without tabs, a line opens with its label."""
    if path.suffix.lower() in TABLES:
        rows = max(read_grids(path, ("sentence", "text", *_HEADINGS)).values(), key=len, default=[])
    else:
        lines = read_text(path, LARGEST).split("\n")
        has_tabs = any("\t" in line.strip() for line in lines[:TOP])
        rows = [line.split("\t") if has_tabs else line.split(maxsplit=1) for line in lines]
    stripped = ([cell.strip() for cell in row] for row in rows)
    return [(number, row) for number, row in enumerate(stripped, 1) if any(row)]


def _labelled_rows(name: str, rows: list[tuple[int, list[str]]]) -> list[Sentence]:
    width = max((len(row) for _, row in rows), default=0)
    columns = [[(row[i : i + 1] or [""])[0] for _, row in rows] for i in range(width)]
    texts = max(columns, key=lambda cells: sum(map(len, cells)), default=[])
    others = [[cell.casefold() for cell in cells] for cells in columns if cells is not texts]
    # A heading stands once; a label of the same name, again and again.
    headed = [
        (cells, top + 1)
        for cells in others
        for top, cell in enumerate(cells[:TOP])
        if cell in _HEADINGS and cells.count(cell) == 1
    ]
    repeating = [(cells, 0) for cells in others if 1 < len(set(cells) - {""}) <= len(cells) / 2]
    if len(headed or repeating) != 1:
        raise UserError(
            f"It is not clear which column of {name} has the labels. Give each row a sentence and "
            'its label, under the headings "sentence" and "label".'
        )
    labels, top = (headed or repeating)[0]
    counts = Counter(labels)
    while not headed and top < TOP and (not labels[top] or counts[labels[top]] == 1):
        top += 1  # a title, or headings of the user's own
    found = []
    for (number, _), text, label in list(zip(rows, texts, labels, strict=True))[top:]:
        if not text or not label:
            raise UserError(f"Row {number:,} of {name} needs both a sentence and a label.")
        text = " ".join(tidy(text).split())
        found.append(Sentence(text, [Word(0, len(text), {"label": label})]))
    return found
