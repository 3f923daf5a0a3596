"""Examples to learn a task from: pairs of translations, labelled sentences, or tagged words."""

import re
import zlib
from collections import Counter
from pathlib import Path
from typing import Literal, NamedTuple

from desktop_lm.errors import UserError
from desktop_lm.text import conllu, labelled
from desktop_lm.text.books import tidy
from desktop_lm.text.compressed import unpacked
from desktop_lm.text.files import read_text
from desktop_lm.text.grids import TOP, filled, heading_key
from desktop_lm.text.segments import ends_sentence

Task = Literal["translator", "classifier", "pair-classifier", "tagger"]
MOST_LABELS, USUAL_COLUMN = 1_000, "UPOS"
_SOURCES = ("source", "src", "english", "en", "eng", "input", "original")
_TARGETS = ("target", "tgt", "translation", "output")


class Example(NamedTuple):
    row: int
    texts: tuple[str, ...]
    """A sentence, or a pair of them; for a tagger, the words of one."""
    answers: tuple[str, ...]
    """A translation, a label, or a tag for each word."""

    def key(self, task: Task) -> bytes:
        """The same for every example of one sentence, whatever its case and punctuation."""
        text = " ".join(self.texts) if task == "tagger" else self.texts[0]
        return re.sub(r"\W", "", text.casefold()).encode()

    def is_held_out(self, task: Task, share: float) -> bool:
        return zlib.crc32(self.key(task)) < share * 2**32


def read_examples(path: Path, task: Task, column: str = "") -> list[Example]:
    with unpacked(path, labelled.LARGEST) as plain:
        if task == "tagger":
            found = _tagged(path.name, read_text(plain, labelled.LARGEST), column or USUAL_COLUMN)
        elif task == "translator":
            found = _pairs(path.name, labelled.rows_of(plain, (*_SOURCES, *_TARGETS)))
        else:
            rows = labelled.labelled_rows(plain, 2 if task == "pair-classifier" else 1)
            found = [Example(number, texts, (label,)) for number, texts, label in rows]
    if not found:
        raise UserError(f"There are no examples in {path.name}.")
    return found


def labels_of(examples: list[Example], name: str) -> tuple[str, ...]:
    labels = sorted({label for each in examples for label in each.answers})
    if len(labels) == 1:
        raise UserError(
            f"Rows {examples[0].row:,} to {examples[-1].row:,} of {name} all have the label "
            f'"{labels[0]}". There must be two or more to tell apart.'
        )
    if len(labels) > MOST_LABELS:
        raise UserError(f"{name} has {len(labels):,} labels, and the limit is {MOST_LABELS:,}.")
    return tuple(labels)


def _pairs(name: str, rows: list[tuple[int, list[str]]]) -> list[Example]:
    """The first two columns, or those headed source and target. Titles and headings are dropped."""
    if not rows:
        return []
    width = Counter(filled(row) for _, row in rows).most_common(1)[0][0]
    if width < 2:
        raise UserError(
            f"Row {rows[0][0]:,} of {name} should have a sentence, a tab, and its translation."
        )
    top = next(n for n, (_, row) in enumerate(rows) if filled(row) >= 2)
    is_title = top < TOP and not any(ends_sentence(cell) for _, row in rows[:top] for cell in row)
    rows = rows[top:] if is_title else rows
    keys = list(map(heading_key, rows[0][1]))
    sides = [index for index, cell in enumerate(keys) if cell][:2]
    if set(keys) & {*_SOURCES, *_TARGETS}:
        named = [keys.index(each) for each in ("source", "target") if each in keys]
        sides, rows = named if len(named) == 2 else sides, rows[1:]
    found = []
    for number, row in rows:
        cells = [" ".join(tidy("".join(row[i : i + 1])).split()) for i in sides]
        if len(cells) < 2 or not all(cells):
            raise UserError(f"Row {number:,} of {name} needs both a sentence and its translation.")
        if filled(row) > max(width, filled(keys)):
            raise UserError(
                f"Row {number:,} of {name} has {filled(row)} cells, and the others have {width}. "
                "Put quotes around any cell that holds the separator."
            )
        found.append(Example(number, (cells[0],), (cells[1],)))
    return found


def _tagged(name: str, source: str, column: str) -> list[Example]:
    """A word with nothing in that column is tagged _."""
    sentences = list(conllu.sentences(name, source))
    known = {
        key.casefold(): key for each in sentences for word in each.words for key in word.labels
    }
    if sentences and column.casefold() not in known:
        raise UserError(f"{name} has no {column}. It has {', '.join(known.values()) or 'no tags'}.")
    return [
        Example(
            each.line,
            tuple(word.form for word in each.words),
            tuple(word.labels.get(known[column.casefold()], "_") for word in each.words),
        )
        for each in sentences
        if each.words
    ]
