"""Reading a user's table from CSV, TSV or a workbook. Every cell stays text."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from desktop_lm.errors import UserError
from desktop_lm.text.files import read_text

WORKBOOKS = (".xlsx", ".xls", ".ods")
TABLES = (".csv", ".tsv", *WORKBOOKS)
LARGEST_TABLE = 200_000_000  # bytes
_TEXT_HEADINGS = ("sentence", "text", "stimulus", "word")
_SEPARATORS = "\t;,|"  # a single column gets the first, and so keeps its commas
_TOP = 30  # rows in which to look for the headings


class UnclearColumn(UserError):
    """The window answers this one by asking which of the headings is meant."""

    headings: list[str]


@dataclass(frozen=True)
class Sheet:
    name: str
    headings: list[str]
    rows: list[list[str]]
    texts: list[str]
    """The column to score."""


def read_sheet(path: Path, heading: str | None = None) -> Sheet:
    """Titles above the headings, and empty rows and columns, are left out.

    The text is under `heading` or, given none, under one of the usual headings for it.
    """
    wanted = [_key(heading)] if heading else _TEXT_HEADINGS
    rows = [row for row in rows_of(path, wanted) if any(map(str.strip, row))]
    top = next((i for i, row in enumerate(rows[:_TOP]) if set(map(_key, row)) & set(wanted)), 0)
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[: top + 1]]
    if top and 1 < filled[top] <= filled[0] and filled[:top].count(filled[0]) > 1:
        top = 0  # those are rows of data, and the heading is just a word in one of them
    if len(rows) < top + 2:
        raise UserError(f"{path.name} needs a row of headings and at least one row below it.")
    found = [index for index, cell in enumerate(rows[top]) if _key(cell) in wanted]
    if len(found) != 1:
        problem = f'single column "{heading}"' if heading else "obvious column of text"
        error = UnclearColumn(
            f"{path.name} has no {problem}. Its first row is ({', '.join(rows[top])[:200]}). "
            'Name one of those with --column, or add a row of headings with "sentence" in it.'
        )
        widest = max(rows[:_TOP], key=lambda row: sum(bool(cell.strip()) for cell in row))
        error.headings = [cell.strip() for cell in widest if cell.strip()]
        raise error
    for row in rows[top:]:
        if any(map(str.strip, row[len(rows[top]) :])):
            raise UserError(
                f'In {path.name}, the row "{" | ".join(row)[:60]}" has more cells than there are '
                "headings. Put quotes around any cell that holds the separator."
            )
    width = len(rows[top])
    rows = [[*row, *[""] * (width - len(row))] for row in rows[top:]]
    used = [index for index in range(width) if any(row[index].strip() for row in rows)]
    headings, *body = ([row[index] for index in used] for row in rows)
    return Sheet(
        path.name,
        [heading.strip() for heading in headings],
        body,
        [row[found[0]] for row in rows[1:]],
    )


def rows_of(path: Path, headings: Sequence[str]) -> list[list[str]]:
    """Just as they stand. Any of `headings` helps to tell the separator."""
    return _workbook_rows(path) if path.suffix.lower() in WORKBOOKS else _text_rows(path, headings)


def _key(cell: str) -> str:
    return cell.strip().casefold()


def _text_rows(path: Path, wanted: Sequence[str]) -> list[list[str]]:
    text = read_text(path, LARGEST_TABLE)
    if text[:4].lower() == "sep=":  # Excel's hint
        text = text.partition("\n")[2]
    # The separator is the one that sets a heading apart, or failing that the commonest.
    top = text.split("\n", _TOP)[:_TOP]
    telling = (
        candidate
        for line in top
        for candidate in _SEPARATORS
        if {_key(cell.strip(' "')) for cell in line.split(candidate)} & set(wanted)
    )
    separator = next(telling, max(_SEPARATORS, key="".join(top).count))
    try:
        return list(csv.reader(io.StringIO(text), delimiter=separator, strict=True))
    except csv.Error as error:
        if separator == "\t":  # TSV is often written with no quoting at all
            return [line.split("\t") for line in text.split("\n")]
        raise UserError(f"{path.name} has a quotation mark out of place ({error}).") from error


def _workbook_rows(path: Path) -> list[list[str]]:
    import python_calamine  # seldom needed

    if path.stat().st_size > LARGEST_TABLE:
        raise UserError(
            f"{path.name} is past the limit of {LARGEST_TABLE // 10**6} MB for a table."
        )
    try:
        with python_calamine.CalamineWorkbook.from_path(path) as workbook:
            sheets = {
                name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
                for name in workbook.sheet_names
            }
    except python_calamine.CalamineError as error:
        raise UserError(f"{path.name} is not a readable workbook ({error}).") from error
    filled = {name: rows for name, rows in sheets.items() if len(rows) > 1}
    if len(filled) > 1:
        raise UserError(
            f"{path.name} has several tables ({', '.join(filled)}). Save one on its own."
        )
    return [list(map(_as_typed, row)) for rows in filled.values() for row in rows]


def _as_typed(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
