"""Reading a user's table from CSV, TSV or a workbook. Every cell stays text."""

import csv
import io
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from desktop_lm.errors import UserError
from desktop_lm.text.files import read_text

WORKBOOKS = (".xlsx", ".xls", ".ods")
TABLES = (".csv", ".tsv", *WORKBOOKS)
LARGEST_TABLE = 200_000_000  # bytes
_TEXT_HEADINGS = ("sentence", "text", "stimulus", "word")


@dataclass(frozen=True)
class Sheet:
    name: str
    headings: list[str]
    rows: list[list[str]]

    def column(self, heading: str | None) -> list[str]:
        """The column under a heading or, given none, the one that plainly holds the text."""
        keys = [own.strip().casefold() for own in self.headings]
        wanted = [heading.strip().casefold()] if heading else _TEXT_HEADINGS
        found = [index for index, key in enumerate(keys) if key in wanted]
        if len(found) != 1:
            problem = (
                f'has no single column "{heading}"' if heading else "has no obvious column of text"
            )
            raise UserError(
                f"{self.name} {problem}. Its first row is: {', '.join(self.headings)[:200]}. "
                "Name one of them with --column."
            )
        return [row[found[0]] for row in self.rows]


def read_sheet(path: Path) -> Sheet:
    """Titles above the headings, and empty rows and columns, are left out."""
    rows = _workbook_rows(path) if path.suffix.lower() in WORKBOOKS else _text_rows(path)
    rows = [row for row in rows if any(map(str.strip, row))]
    if len(rows) < 2:
        raise UserError(f"{path.name} needs a row of headings and at least one row below it.")
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(filled).most_common(1)[0][0]
    top = next(index for index, count in enumerate(filled) if count >= usual)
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
    return Sheet(path.name, [heading.strip() for heading in headings], body)


def _text_rows(path: Path) -> list[list[str]]:
    text = read_text(path, LARGEST_TABLE)
    if text[:4].lower() == "sep=":  # Excel's hint
        text = text.partition("\n")[2]
    separator = max("\t;,|", key=lambda candidate: _evidence(text[:50_000], candidate))
    if not _evidence(text[:50_000], separator):
        separator = "\t"  # a single column, whose commas are part of its text
    try:
        return list(csv.reader(io.StringIO(text), delimiter=separator, strict=True))
    except csv.Error as error:
        if separator == "\t":  # TSV is often written with no quoting at all
            return [line.split("\t") for line in text.split("\n")]
        raise UserError(f"{path.name} has a quotation mark out of place ({error}).") from error


def _evidence(sample: str, separator: str) -> int:
    """How many rows agree on a number of cells above one, if most rows and the headings do."""
    rows = [row for row in csv.reader(io.StringIO(sample), delimiter=separator) if row]
    if not rows or any(
        len(row) == 1 and row[0].strip().casefold() in _TEXT_HEADINGS for row in rows[:1]
    ):
        return 0
    width, count = Counter(map(len, rows)).most_common(1)[0]
    return count if width > 1 else 0


def _workbook_rows(path: Path) -> list[list[str]]:
    import python_calamine  # seldom needed

    if path.stat().st_size > LARGEST_TABLE:
        raise UserError(
            f"{path.name} is past the limit of {LARGEST_TABLE // 10**6} MB for a table."
        )
    try:
        with python_calamine.CalamineWorkbook.from_path(path) as workbook:
            sheets = {
                name: workbook.get_sheet_by_name(name).to_python() for name in workbook.sheet_names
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
