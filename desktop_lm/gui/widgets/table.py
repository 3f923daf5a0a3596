"""A small table of results."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QHeaderView,
    QSizePolicy,
    QStyledItemDelegate,
    QTableWidget,
    QTableWidgetItem,
)

from desktop_lm.gui.widgets.controls import tooltip
from desktop_lm.text.tables import Columns


class Table(QTableWidget):
    picked = Signal(str)
    """With the first cell of a row."""
    row_chosen = Signal(int)

    def __init__(self, name: str, *, width: int = 88, before: str = "") -> None:
        """The column `before` is a word's left context, and so keeps its end in view."""
        super().__init__()
        self._before = before
        self.columns: Columns = {}
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(100)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(24)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultSectionSize(width)
        for event in (self.cellClicked, self.cellActivated):
            event.connect(lambda row: self.picked.emit(str(next(iter(self.columns.values()))[row])))
        self.itemSelectionChanged.connect(self._choose)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)

    def show_columns(self, columns: Columns, titles: Mapping[str, str] = {}) -> None:
        self.columns = columns
        self.clearSelection()
        self.setColumnCount(len(columns))
        self.setRowCount(max(map(len, columns.values()), default=0))
        for number, (heading, values) in enumerate(columns.items()):
            is_text = bool(len(values)) and isinstance(values[0], str)
            side = (
                Qt.AlignmentFlag.AlignLeft
                if is_text and heading != self._before
                else Qt.AlignmentFlag.AlignRight
            )
            title = titles.get(heading, heading.replace("_", " ").capitalize())
            cells = [QTableWidgetItem(text) for text in (title, *map(_written, values))]
            for row, cell in enumerate(cells):
                cell.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
                cell.setToolTip(tooltip(cell.text()) if is_text else "")
                if row:
                    self.setItem(row - 1, number, cell)
            self.setHorizontalHeaderItem(number, cells[0])
            header, modes = self.horizontalHeader(), QHeaderView.ResizeMode
            is_long = is_text and max(map(len, values), default=0) > 12
            has_text = any(len(each) and isinstance(each[0], str) for each in columns.values())
            stretches = is_long if self._before else is_text or (not has_text and number > 1)
            header.setSectionResizeMode(number, modes.Stretch if stretches else modes.Fixed)
            if heading == self._before:
                self.setItemDelegateForColumn(number, _KeepsEnd(self))

    def _choose(self) -> None:
        if self.selectedItems():
            self.row_chosen.emit(self.selectedItems()[0].row())


class _KeepsEnd(QStyledItemDelegate):
    def initStyleOption(self, option: Any, index: Any) -> None:
        super().initStyleOption(option, index)
        option.textElideMode = Qt.TextElideMode.ElideLeft


def _written(value: Any) -> str:
    if isinstance(value, float | np.floating):
        number = float(value)
        return (
            "" if math.isnan(number) else format(number, ".0e" if 0 < abs(number) < 1e-4 else ".3f")
        )
    return value if isinstance(value, str) else f"{value:,}"
