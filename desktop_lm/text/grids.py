"""The cells of a CSV, a TSV or a workbook, just as they stand. Every cell stays text."""

import csv
import io
from collections.abc import Collection
from pathlib import Path

from desktop_lm.errors import UserError
from desktop_lm.text.files import check_file_size, read_text
from desktop_lm.text.tables import Numeral

WORKBOOKS = (".xlsx", ".xls", ".ods")
TABLES = (".csv", ".tsv", *WORKBOOKS)
LARGEST_TABLE = 200_000_000  # bytes
TOP = 30  # rows in which to look for the headings
_SEPARATORS = "\t;,|"  # a single column gets the first, and so keeps its commas

Grid = list[list[str]]


def read_grids(path: Path, headings: Collection[str]) -> dict[str, Grid]:
    """By sheet, those that are not empty. Any of `headings` helps to tell the separator."""
    if path.suffix.lower() in WORKBOOKS:
        return _workbook(path)
    return {path.stem: parse_grid(read_text(path, LARGEST_TABLE), path.name, headings)}


def parse_grid(
    text: str, name: str, headings: Collection[str], separators: str = _SEPARATORS
) -> Grid:
    hint = text[:4].lower() == "sep="  # Excel's; its row is left empty, so that numbers hold
    text = "\n" + text.partition("\n")[2] if hint else text
    # The separator is the one that sets a heading apart, or failing that the commonest.
    top = text.split("\n", TOP)[:TOP]
    telling = (
        candidate
        for line in top
        for candidate in separators
        if any(heading_key(cell.strip(' "')) in headings for cell in line.split(candidate))
    )
    separator = next(telling, max(separators, key="".join(top).count))
    try:
        return list(csv.reader(io.StringIO(text), delimiter=separator, strict=True))
    except csv.Error as error:
        if separator == "\t":  # TSV is often written with no quoting at all
            return [line.split("\t") for line in text.split("\n")]
        raise UserError(f"{name} has a quotation mark out of place ({error}).") from error


def heading_key(cell: str) -> str:
    return cell.strip().casefold()


def filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _workbook(path: Path) -> dict[str, Grid]:
    import python_calamine  # seldom needed

    check_file_size(path, path.stat().st_size, LARGEST_TABLE)
    try:
        with python_calamine.CalamineWorkbook.from_path(path) as workbook:
            sheets = [
                workbook.get_sheet_by_name(name, load_merged_cells=False)
                for name in workbook.sheet_names
            ]
            return {
                sheet.name: [[]] * sheet.start[0]
                + [list(map(_as_typed, row)) for row in sheet.to_python()]
                for sheet in sheets
                if sheet.start and sheet.height > 1
            }
    except python_calamine.CalamineError as error:
        raise UserError(f"{path.name} is not a readable workbook ({error}).") from error


def _as_typed(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float | int):
        return Numeral(int(cell) if float(cell).is_integer() else cell)
    return str(cell)
