"""Writing tables as TSV, CSV and XLSX. Whatever is text stays text."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import Any, TextIO, TypeVar

import numpy as np

from desktop_lm.errors import UserError
from desktop_lm.places import replacing, temporary

Columns = dict[str, Sequence[Any] | np.ndarray]
"""Part of a table, by heading. A table is any number of parts with the same headings."""

Cell = TypeVar("Cell")
ENDINGS = (".tsv", ".csv", ".xlsx")
DECIMALS = 6
_SHEET_ROWS, _CELL_LENGTH = 1_048_576, 32_767  # Excel's limits
_FORMULA = re.compile(r"[=+@-](?![\d.,]*$)|[\t\r]")


class Numeral(str):
    """A cell that was a number in a workbook, and goes back into one as a number."""


class Lazy(Sequence[Cell]):
    """A column whose cells are made only when they are looked at."""

    def __init__(self, length: int, make: Callable[[int], Cell]) -> None:
        self._rows, self._make = range(length), make

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, place: Any) -> Any:
        rows = self._rows[place]
        return list(map(self._make, rows)) if isinstance(rows, range) else self._make(rows)


def free_heading(name: str, *tables: Columns) -> str:
    """A heading already in use gets a number."""
    names = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(each for each in names if not any(each in table for table in tables))


def print_table(parts: Iterable[Columns], stream: TextIO) -> None:
    csv.writer(stream, delimiter="\t", lineterminator="\n").writerows(_rows(parts))


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in ENDINGS:
        raise UserError(f"Cannot tell the format of {path.name}. End it in .tsv, .csv or .xlsx.")


def save_table(parts: Iterable[Columns], path: Path, conventions: str) -> None:
    """The conventions go on a second sheet or, in a text file, at the top of a last column."""
    check_table_name(path)
    ending = path.suffix.lower()
    with replacing(path) as draft:
        if ending == ".xlsx":
            _save_workbook(_rows(parts), draft, conventions)
            return
        notes = chain(["conventions", conventions], iter(str, None))
        rows = ([*row, note] for row, note in zip(_rows(parts), notes, strict=False))
        # Excel takes a CSV for UTF-8 only if it opens with a byte order mark.
        with draft.open(
            "w", encoding="utf-8-sig" if ending == ".csv" else "utf-8", newline=""
        ) as file:
            if ending == ".csv":
                csv.writer(file).writerows(map(_defused, row) for row in rows)
            else:
                csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)


def _rows(parts: Iterable[Columns]) -> Iterator[Sequence[Any]]:
    for index, part in enumerate(parts):
        if index == 0:
            yield list(part)
        yield from zip(*map(_cells, part.values()), strict=True)


def _cells(column: Sequence[Any] | np.ndarray) -> Sequence[Any]:
    """Plain Python values: blank where unscored, 0 and 1 for flags, and never -0.0."""
    if not isinstance(column, np.ndarray):
        return [_number(cell) if isinstance(cell, float) else cell for cell in column]
    if column.dtype.kind != "f":
        return list(column.astype(int).tolist())
    rounded = column.astype(np.float64).round(DECIMALS) + 0.0
    return list(np.where(np.isnan(rounded), None, rounded).tolist())  # type: ignore[call-overload]


def _number(value: float) -> float | None:
    return None if math.isnan(value) else round(float(value), DECIMALS) + 0.0


def _defused(cell: object) -> object:
    """A CSV has no types, so only an apostrophe keeps a spreadsheet from running =1+1."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _save_workbook(rows: Iterable[Sequence[Any]], path: Path, conventions: str) -> None:
    import xlsxwriter  # slow to load, and seldom needed

    # The zip is made in memory: one that met a full disk could be neither finished nor closed.
    options = {"constant_memory": True, "nan_inf_to_errors": True}
    packed = io.BytesIO()
    with (
        temporary() as scratch,
        _as_os_errors(),
        xlsxwriter.Workbook(packed, options | {"tmpdir": scratch}) as workbook,
    ):
        sheet = workbook.add_worksheet("results")
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if number >= _SHEET_ROWS or (isinstance(cell, str) and len(cell) > _CELL_LENGTH):
                    raise UserError(
                        f"Row {number + 1:,} does not fit in Excel. Save as .tsv or .csv."
                    )
                if isinstance(cell, Numeral):
                    sheet.write_number(number, column, float(cell))
                elif isinstance(cell, str):
                    sheet.write_string(number, column, cell)
                elif cell is not None:
                    sheet.write_number(number, column, cell)
        workbook.add_worksheet("conventions").write_string(0, 0, conventions)
    path.write_bytes(packed.getbuffer())


@contextmanager
def _as_os_errors() -> Iterator[None]:
    from xlsxwriter.exceptions import FileCreateError

    try:
        yield
    except FileCreateError as error:
        raise error.args[0] from None
