"""What a panel can export, and saving it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from desktop_lm.errors import UserError, explain
from desktop_lm.gui import dialogs
from desktop_lm.gui.figures import Figure, save_figure
from desktop_lm.gui.runner import Runner
from desktop_lm.text.tables import Columns, save_table

_FIGURES = {".png": "Image", ".svg": "Vector drawing", ".pdf": "PDF"}
_TABLES = {".xlsx": "Excel workbook", ".csv": "Comma-separated", ".tsv": "Tab-separated"}


@dataclass(frozen=True)
class FigureExport:
    title: str
    make: Callable[[], Figure]
    conventions: str


@dataclass(frozen=True)
class TableExport:
    title: str
    make: Callable[[], Iterable[Columns]]
    """Called in the background, so it may hold only what does not change."""
    conventions: str


Export = FigureExport | TableExport


class Exporter(Runner):
    saved = Signal(str)

    def ask(self, export: Export, parent: QWidget) -> None:
        kinds = _FIGURES if isinstance(export, FigureExport) else _TABLES
        if path := dialogs.ask_to_save(parent, f"Export: {export.title}", export.title, kinds):
            self.save(export, path)

    def save(self, export: Export, path: Path) -> None:
        def report(_: object) -> None:
            self.saved.emit(f"Saved {path.name} in {path.parent}")

        if isinstance(export, TableExport):
            self.start(lambda _: save_table(export.make(), path, export.conventions), report)
            return
        try:  # figures are drawn from widgets, and so on this thread
            save_figure(export.make(), path, export.conventions)
        except (UserError, OSError) as error:
            self.failed.emit(explain(error))
        else:
            report(None)
