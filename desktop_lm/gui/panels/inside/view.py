"""What the Inside panel asks of each of its views."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from desktop_lm.analysis.reading import Reading
from desktop_lm.gui.examples import InsideExample
from desktop_lm.gui.exports import Export, FigureExport, TableExport
from desktop_lm.gui.figures import Figure
from desktop_lm.gui.panels.inside.bench import Bench
from desktop_lm.gui.runner import Inquiry
from desktop_lm.gui.widgets.kept import Keys
from desktop_lm.runtime.inside.abilities import Ability
from desktop_lm.text.tables import Columns


class View(QWidget):
    """It works only while it is on screen."""

    title = ""
    guide = ""
    """How to read it."""
    needs: Ability = "units"
    has_levels = True
    """Whether it follows the choice of words or pieces."""
    text_share = 0.36
    """Of the height, how much the text should get."""

    def __init__(self, bench: Bench, side: QWidget | None = None) -> None:
        super().__init__()
        self.bench, self.side = bench, side or QWidget()
        self.corner: QWidget | None = None
        """To stand beside the tabs."""
        self.inquiries: list[Inquiry[Any]] = []
        self.asides: list[Inquiry[Any]] = []
        """Those of them that the rest of the view need not wait for."""

    def inquiry(self) -> Inquiry[Any]:
        """The view is refreshed when its answer arrives."""
        self.inquiries.append(Inquiry(self))
        return self.inquiries[-1]

    def refresh(self, reading: Reading) -> None:
        """Ask for what is needed, and show what has come."""
        raise NotImplementedError

    def clear(self) -> None:
        raise NotImplementedError

    def set_up(self, example: InsideExample) -> None:
        """Its model and text have just been chosen."""

    def kept(self) -> Keys:
        return {}

    def exports(self) -> list[Export]:
        return []

    def exportable(
        self,
        title: str,
        about: str,
        figure: Callable[[], Figure] | None,
        table: Callable[[], Columns],
    ) -> list[Export]:
        notes = f"{about}\n{self.bench.conventions}"
        drawn: list[Export] = [FigureExport(title, figure, notes)] if figure else []
        return [*drawn, TableExport(title, lambda: [table()], notes)]
