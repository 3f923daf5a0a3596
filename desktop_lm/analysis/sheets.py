"""Scoring a column of a table, which comes back with columns added."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from desktop_lm.analysis.files import Request, as_lines, score_book
from desktop_lm.analysis.reports import region_columns
from desktop_lm.analysis.scoring import score
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.runtime.model import LanguageModel
from desktop_lm.text.books import tidy
from desktop_lm.text.segments import join_regions
from desktop_lm.text.sheets import Sheet
from desktop_lm.text.tables import Columns


def score_sheet(
    model: LanguageModel, sheet: Sheet, texts: list[str], request: Request, job: Job
) -> Iterator[Columns]:
    """Each row is a text of its own or, as running text, the next region of one text."""
    if not any(map(str.strip, texts)):
        raise UserError(f"The column to score in {sheet.name} is empty.")
    if request.running_text:
        text, spans = join_regions(map(tidy, texts))
        reading = score(model, text, job, details=False)
        yield sheet.beside(range(len(texts)), region_columns(reading, spans, request.unit))
        return
    parts = score_book(model, as_lines(texts), replace(request, running_text=False), job)
    if request.by != "line":
        for part in parts:
            yield sheet.beside((np.asarray(part.pop("line")) - 1).tolist(), part)
        return
    added: dict[str, list[object]] = {}  # rows with no text stay, with blanks
    for part in parts:
        del part["text"]
        lines = part.pop("line")
        for name, values in part.items():
            column = added.setdefault(name, [None] * len(texts))
            for line, value in zip(lines, np.asarray(values).tolist(), strict=True):
                column[line - 1] = value
    yield sheet.beside(range(len(texts)), dict(added))
