"""Examples to learn a task from: pairs of translations, labelled sentences, or tagged words."""

import re
import zlib
from pathlib import Path
from typing import Literal, NamedTuple

from desktop_lm.errors import UserError
from desktop_lm.text import conllu, labelled
from desktop_lm.text.compressed import unpacked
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
            found = _tagged(
                path.name, labelled.read_treebank(plain, path.name), column or USUAL_COLUMN
            )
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


def _pairs(name: str, rows: labelled.Rows) -> list[Example]:
    """The columns headed source and target, or else the first two that are not just numbers."""
    keys: list[str] = []
    if (top := labelled.heading_row(rows, (*_SOURCES, *_TARGETS))) is not None:
        keys, rows = list(map(heading_key, rows[top][1])), rows[top + 1 :]
    if not rows:
        return []
    used = labelled.columns_of(name, rows, keys)
    if len(used) < 2:
        number = min(rows, key=lambda each: filled(each[1]))[0]
        raise UserError(
            f"Row {number:,} of {name} should have a sentence, a tab, and its translation."
        )
    named = [keys.index(key) for key in ("source", "src", "target", "tgt") if key in keys]
    worded = [i for i in used if not all(row[i].isdecimal() for _, row in rows[len(rows) > 1 :])]
    source, target, *_ = next(each for each in (named, worded, used) if len(each) > 1)
    are_words = [not any(map(_is_phrase, (row[source], row[target]))) for _, row in rows[:TOP]]
    if not keys and len(rows) > 5 and are_words[0] and not any(are_words[1:]):
        del rows[0]  # headings of the user's own, such as the languages
    for number, row in rows:
        if not row[source] or not row[target]:
            raise UserError(f"Row {number:,} of {name} needs both a sentence and its translation.")
    return [Example(number, (row[source],), (row[target],)) for number, row in rows]


def _is_phrase(cell: str) -> bool:
    return " " in cell or ends_sentence(cell)


def _tagged(name: str, sentences: list[conllu.Sentence], column: str) -> list[Example]:
    """A word with nothing in that column is tagged _."""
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
