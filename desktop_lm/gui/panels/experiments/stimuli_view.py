"""The stimuli, the role of each column, the predictions, and what will really be scored."""

from functools import partial

import msgspec
import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QInputDialog, QLineEdit, QMenu, QWidget

from desktop_lm.analysis.experiments import editing
from desktop_lm.analysis.experiments.roles import ROLES, Role
from desktop_lm.analysis.experiments.stimuli import Stimuli
from desktop_lm.analysis.experiments.suite import Suite
from desktop_lm.gui.panels.experiments.lab import Lab
from desktop_lm.gui.panels.experiments.sheet_table import SheetTable
from desktop_lm.gui.widgets import controls
from desktop_lm.gui.widgets.controls import (
    ElidedLabel,
    add_action,
    add_choices,
    button,
    column,
    label,
    menu_button,
    row,
)

_PREDICTIONS = (
    "In SyntaxGym's notation: (2;%a%) is the surprisal of region 2 in condition a. A region's "
    "heading, or * for "
    "the whole sentence, may stand for its number. Use + − < > = & | and [ ]. Part several "
    "predictions with ;;"
)


class StimuliView(QWidget):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self._lab, self.number = lab, 0
        self.table, self.summary, self.preview = SheetTable(), ElidedLabel("strong"), ElidedLabel()
        self.predictions = QLineEdit(placeholderText="such as  (2;%ambiguous%) > (2;%clear%)")
        self.predictions.setAccessibleName("Prediction")
        self.predictions.setToolTip(controls.tooltip(_PREDICTIONS))
        self.role_button = menu_button("This column is…", self._fill_roles)
        add = button("Add a column", lambda: self._ask_heading(len(self.suite.roles)))
        self._predicting = QWidget()
        self._predicting.setLayout(row(label("Prediction", "muted"), self.predictions, spacing=10))
        top, scored = (
            row(self.summary, self.role_button, add),
            row(label("Scored as", "muted"), self.preview, spacing=10),
        )
        top.setStretch(0, 1)
        scored.setStretch(1, 1)
        self.setLayout(column(top, self.table, scored, self._predicting, spacing=8))
        self.table.changed.connect(self._change)
        self.table.stepped.connect(lambda back: lab.step(back=back))
        self.table.horizontalHeader().sectionClicked.connect(self._open_roles)
        self.table.selectionModel().currentChanged.connect(self._describe)
        self.predictions.editingFinished.connect(self._predict)
        for change in (lab.edited, lab.opened):
            change.connect(self.refresh)
        lab.updated.connect(self._describe)

    @property
    def suite(self) -> Suite:
        return self._lab.suites[self.number]

    def refresh(self) -> None:
        self.number = min(self.number, len(self._lab.suites) - 1)
        self.table.show_suite(self.suite)
        self.predictions.setText(" ;; ".join(self.suite.predictions))
        self.predictions.setCursorPosition(0)
        self._predicting.setVisible(
            bool(self.suite.columns("condition", "good") or self.suite.predictions)
        )
        self._describe()

    def set_role(self, index: int, role: Role) -> None:
        self._change(self.suite.with_roles({index: role}))

    def _change(self, suite: Suite) -> None:
        self._lab.replace(self.number, suite)

    def _predict(self) -> None:
        formulas = [
            each.strip()
            for each in self.predictions.text().replace("−", "-").split(";;")
            if each.strip()
        ]
        if self.predictions.isModified():
            self._change(msgspec.structs.replace(self.suite, predictions=formulas))

    def _describe(self) -> None:
        results = self._lab.results
        stimuli = results.suites[self.number] if results else None
        named = f"{self.suite.name}. " * (len(self._lab.suites) > 1)
        self.summary.setText(named + stimuli.describe() if stimuli else "")
        self.table.cells.faults = dict(stimuli.faults) if stimuli else {}
        self.table.viewport().update()
        self.preview.setText(self._scored(stimuli) if stimuli else "")

    def _scored(self, stimuli: Stimuli) -> str:
        place, numbers = self.table.currentIndex().row(), self.suite.sheet.numbers
        if not 0 <= place < len(numbers):
            return ""
        if fault := self.table.cells.faults.get(numbers[place]):
            return f"Nothing: {fault}."
        if stimuli.kind == "words":
            text = (
                int(
                    np.searchsorted(stimuli.firsts, region := stimuli.region_of_row[place], "right")
                )
                - 1
            )
            start = max(stimuli.spans[region, 0] - 50, 0)
            return "…" * bool(start) + stimuli.texts[text][start : start + 200]
        own = np.flatnonzero(stimuli.numbers == numbers[place]).tolist()
        shown = "     ".join(stimuli.with_regions(each) for each in own[:2])
        return shown[:400] + f"     and {len(own) - 2:,} more" * (len(own) > 2)

    def _open_roles(self, index: int) -> None:
        header = self.table.horizontalHeader()
        self.table.setCurrentIndex(
            self.table.cells.index(max(self.table.currentIndex().row(), 0), index)
        )
        self.role_button.menu().popup(
            header.viewport().mapToGlobal(
                QPoint(header.sectionViewportPosition(index), header.height())
            )
        )

    def _fill_roles(self, menu: QMenu) -> None:
        index = max(self.table.currentIndex().column(), 0)
        own = self.suite.roles[index]
        roles = {k: (v.title, v.meaning) for k, v in ROLES.items() if k != "stray" or k == own}
        add_choices(menu, roles, own, partial(self.set_role, index))
        menu.addSeparator()
        add_action(menu, "Rename it…", partial(self._ask_heading, index))

    def _ask_heading(self, index: int) -> None:
        heading, is_given = QInputDialog.getText(
            self,
            "Column",
            "Its heading",
            text="".join(self.suite.sheet.headings[index : index + 1]),
        )
        if is_given and heading.strip():
            self._change(editing.with_heading(self.suite, index, heading.strip()))
