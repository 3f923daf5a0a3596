"""A small table of results."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from desktop_lm.gui.widgets.controls import tooltip
from desktop_lm.text.tables import Columns


class Table(QTableWidget):
    picked = Signal(str)
    """With the first cell of a row."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.columns: Columns = {}
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(24)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultSectionSize(88)
        for event in (self.cellClicked, self.cellActivated):
            event.connect(lambda row: self.picked.emit(next(iter(self.columns.values()))[row]))

    def show_columns(self, columns: Columns, titles: Mapping[str, str] = {}) -> None:
        self.columns = columns
        self.setColumnCount(len(columns))
        self.setRowCount(max(map(len, columns.values()), default=0))
        for number, (heading, values) in enumerate(columns.items()):
            is_text = not len(values) or isinstance(values[0], str)
            side = Qt.AlignmentFlag.AlignLeft if is_text else Qt.AlignmentFlag.AlignRight
            title = titles.get(heading, heading.replace("_", " ").capitalize())
            cells = [QTableWidgetItem(text) for text in (title, *map(_written, values))]
            for row, cell in enumerate(cells):
                cell.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
                cell.setToolTip(tooltip(cell.text()) if is_text else "")
                if row:
                    self.setItem(row - 1, number, cell)
            self.setHorizontalHeaderItem(number, cells[0])
            mode = QHeaderView.ResizeMode.Stretch if is_text else QHeaderView.ResizeMode.Fixed
            self.horizontalHeader().setSectionResizeMode(number, mode)


def _written(value: Any) -> str:
    if isinstance(value, float | np.floating):
        number = float(value)
        return (
            "" if math.isnan(number) else format(number, ".0e" if 0 < abs(number) < 1e-4 else ".3f")
        )
    return value if isinstance(value, str) else f"{value:,}"
