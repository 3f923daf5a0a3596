"""Tests of a set of vectors: analogies, and agreement with people's ratings of similarity.

Case is ignored, and a word stands for its commonest form. An item with a word outside the
vocabulary is skipped, and counted.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from desktop_lm.analysis.vectors.neighbours import Method
from desktop_lm.arrays import Floats, Ints
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.runtime.vectors.space import Space, fold
from desktop_lm.text.files import read_text
from desktop_lm.text.tables import Columns

COMMONEST = 300_000
"""Questions and answers are taken from this many words, as in gensim."""
_LARGEST_FILE = 50_000_000
_WORDS_AT_A_TIME, _QUESTIONS_AT_A_TIME = 4_096, 64  # their scores stay in the processor's cache
_RATING = re.compile(r"-?\d+([.,]\d+)?")


@dataclass(frozen=True)
class Report:
    columns: Columns
    conventions: str


def run_test(
    space: Space, path: Path, job: Job, method: Method = "3CosAdd", commonest: int = COMMONEST
) -> Report:
    """The file has four words a line under `: section` lines, or two words and a rating."""
    forms: dict[str, list[int]] = defaultdict(list)
    for row, word in enumerate(space.words[:commonest]):
        forms[fold(word)].append(row)
    size, lines = min(commonest, len(space)), _lines(path)
    notes = f"{space.name} · {path.name} · its {size:,} commonest words · case ignored"
    rated = [len(cells) > 2 and bool(_RATING.fullmatch(cells[2])) for cells in lines.values()]
    if 2 * sum(rated) > len(rated):
        top = rated.index(True)  # a title and headings may stand above
        pairs = dict(list(lines.items())[top:])
        return Report(_ratings(space, path, pairs, dict(forms)), f"{notes} · cosines")
    columns = _analogies(space, _sections(path, lines), dict(forms), size, method, job)
    return Report(columns, f"{notes} · {method}, without the question's words")


def _lines(path: Path) -> dict[int, list[str]]:
    """Cells by line number, without comments and empty rows."""
    found = {}
    for number, line in enumerate(read_text(path, _LARGEST_FILE).split("\n"), 1):
        mark = next((mark for mark in "\t;" if mark in line), "," if line.count(",") > 1 else None)
        cells = [cell for each in line.split(mark) if (cell := each.strip().strip('"'))]
        if cells and not cells[0].startswith(("#", "sep=")):
            found[number] = cells
    if not found:
        raise UserError(f"There are no questions in {path.name}.")
    return found


def _ratings(
    space: Space, path: Path, lines: dict[int, list[str]], forms: dict[str, list[int]]
) -> Columns:
    from scipy.stats import spearmanr  # slow to load

    rows, ratings = [], []
    for number, cells in lines.items():
        if len(cells) < 3 or not _RATING.fullmatch(cells[2]):
            raise UserError(f"Line {number} of {path.name} is not two words and a rating.")
        if all(fold(word) in forms for word in cells[:2]):
            rows.append([forms[fold(word)][0] for word in cells[:2]])
            ratings.append(float(cells[2].replace(",", ".")))
    rho = chance = np.nan
    if len(set(ratings)) > 1:
        first, second = (space.units(column) for column in np.array(rows).T)
        rho, chance = spearmanr(ratings, np.vecdot(first, second))
    skipped = len(lines) - len(rows)
    return {
        "section": ["total"],
        "spearman": [rho],
        "p": [chance],
        "pairs": [len(rows)],
        "skipped": [skipped],
    }


def _sections(path: Path, lines: dict[int, list[str]]) -> dict[str, list[list[str]]]:
    sections: dict[str, list[list[str]]] = defaultdict(list)
    name = ""
    for number, cells in lines.items():
        if cells[0].startswith(":"):
            name = " ".join(cells)[1:].strip()
        elif len(cells) == 4:
            sections[name or path.stem].append(list(map(fold, cells)))
        else:
            raise UserError(
                f"Line {number} of {path.name} is neither four words of an analogy, nor two words "
                "and a rating."
            )
    return sections


def _analogies(
    space: Space,
    sections: dict[str, list[list[str]]],
    forms: dict[str, list[int]],
    size: int,
    method: Method,
    job: Job,
) -> Columns:
    known = [
        [each for each in part if all(word in forms for word in each)] for part in sections.values()
    ]
    questions = [question for part in known for question in part]
    answers = _answers(space, questions, forms, size, method, job).tolist()
    right = iter([row in forms[each[3]] for row, each in zip(answers, questions, strict=True)])
    correct = [sum(next(right) for _ in part) for part in known]
    asked = list(map(len, known))
    skipped = [len(part) - count for part, count in zip(sections.values(), asked, strict=True)]
    correct, asked, skipped = ([*counts, sum(counts)] for counts in (correct, asked, skipped))
    return {
        "section": [*sections, "total"],
        "accuracy": [a / b if b else np.nan for a, b in zip(correct, asked, strict=True)],
        "skipped": skipped,
        "correct": correct,
        "questions": asked,
    }


def _answers(
    space: Space,
    questions: list[list[str]],
    forms: dict[str, list[int]],
    size: int,
    method: Method,
    job: Job,
) -> Ints:
    """Thousands of questions share a few hundred words, whose cosines are worked out just once."""
    answers, highest = np.zeros(len(questions), int), np.full(len(questions), -np.inf)
    if not questions:
        return answers
    words, places = np.unique([question[:3] for question in questions], return_inverse=True)
    units = space.units(np.array([forms[word][0] for word in words]))
    own = np.array([(place, row) for place, word in enumerate(words) for row in forms[word]])
    for first in range(0, size, _WORDS_AT_A_TIME):
        job.progress("Answering the analogies", first, size)
        plus: Floats = units @ space.units(slice(first, min(first + _WORDS_AT_A_TIME, size))).T
        minus = -plus
        if method == "3CosMul":  # in logarithms, its product is a sum too
            shifted = np.maximum((1 + plus) / 2, 1e-30)
            plus, minus = np.log(shifted), -np.log(shifted + 1e-6)
        place, row = own[(own[:, 1] >= first) & (own[:, 1] < first + plus.shape[1])].T
        plus[place, row - first] = minus[place, row - first] = -np.inf
        for start in range(0, len(questions), _QUESTIONS_AT_A_TIME):
            part = slice(start, start + _QUESTIONS_AT_A_TIME)
            a, b, c = places.reshape(-1, 3)[part].T
            fits = minus[a]
            fits += plus[b]
            fits += plus[c]
            top = fits.argmax(axis=1)
            values = fits[np.arange(len(top)), top]
            answers[part] = np.where(values > highest[part], first + top, answers[part])
            highest[part] = np.maximum(values, highest[part])
    return answers
