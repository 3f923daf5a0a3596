"""A list of named values."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QGridLayout, QLabel, QScrollArea, QWidget

from desktop_lm.gui.widgets.controls import ElidedLabel, label, tooltip


class Fact(NamedTuple):
    name: str
    value: str
    meaning: str = ""


class Description(QScrollArea):
    """Facts too long for one line each, such as all that a model's manifest says."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self._facts: Mapping[str, str] = {}

    def show_facts(self, facts: Mapping[str, str]) -> None:
        if facts != self._facts:
            self._facts, page = facts, QWidget()
            form = QFormLayout(page, horizontalSpacing=18, verticalSpacing=8)
            form.setContentsMargins(0, 8, 0, 0)
            for heading, fact in facts.items():
                form.addRow(label(heading, "muted"), value := label(fact, wrap=True))
                value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self.setWidget(page)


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
