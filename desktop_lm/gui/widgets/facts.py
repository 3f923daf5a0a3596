"""A list of named values."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from desktop_lm.gui.widgets.controls import ElidedLabel, label, tooltip


class Fact(NamedTuple):
    name: str
    value: str
    meaning: str = ""


class Facts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.values: dict[str, str] = {}
        self._rows: list[tuple[QLabel, QLabel]] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(5)
        self._grid.setColumnStretch(0, 1)

    def show_facts(self, facts: Sequence[Fact]) -> None:
        self.values = {fact.name: fact.value for fact in facts}
        while len(self._rows) < len(facts):
            name, value = ElidedLabel(), label(role="strong")
            value.setAlignment(Qt.AlignmentFlag.AlignRight)
            value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self._grid.addWidget(name, len(self._rows), 0)
            self._grid.addWidget(value, len(self._rows), 1)
            self._rows.append((name, value))
        for index, labels in enumerate(self._rows):
            fact = facts[index] if index < len(facts) else None
            for each, text in zip(labels, fact or ("", ""), strict=False):
                each.setText(text)
                each.setToolTip(tooltip(fact.meaning if fact else ""))
                each.setVisible(fact is not None)
