"""A button that opens a treebank or a file of labelled sentences."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from desktop_lm.gui import dialogs
from desktop_lm.gui.runner import Inquiry
from desktop_lm.gui.widgets.controls import add_action, menu_button, row
from desktop_lm.jobs import Job
from desktop_lm.library import catalogue
from desktop_lm.text.conllu import Sentence
from desktop_lm.text.labelled import read_labelled


class LabelledFile(QWidget):
    opened = Signal()

    def __init__(self, title: str, kinds: str) -> None:
        super().__init__()
        self._title, self._kinds, self.name = title, kinds, ""
        self.sentences: list[Sentence] = []
        self._reader, self.button = Inquiry[None](self), menu_button(title, self._fill)
        self.setLayout(row(self.button))

    def open(self, origin: Path | catalogue.Item) -> None:
        """An entry of the catalogue is downloaded, if the library does not have it yet."""

        def read(job: Job) -> list[Sentence]:
            job.progress(f"Reading {origin.name}")
            if isinstance(origin, Path):
                return read_labelled(origin)
            if not origin.folder.exists():
                catalogue.get(origin, None, job)
            return read_labelled(origin.folder / origin.files[0].name)

        def show(sentences: list[Sentence]) -> None:
            self.name, self.sentences = origin.name, sentences
            self.button.setText(origin.name[:30].replace("&", "&&"))
            self.opened.emit()

        self._reader.asked.emit()
        self._reader.start(read, show)

    def _fill(self, menu: QMenu) -> None:
        def ask() -> None:
            if path := dialogs.ask_to_open(self, self._title, self._kinds):
                self.open(path)

        add_action(menu, "Open a file…", ask)
        for item in catalogue.items():
            if item.kind == "treebank":
                add_action(menu, item.offer, partial(self.open, item))
