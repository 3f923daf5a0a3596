"""Asking for a file."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

_last_folder = ""


def ask_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    dialog = QFileDialog(parent, title, _last_folder, f"{kinds};;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _ask(dialog)


def ask_for_files(parent: QWidget, title: str, kinds: str) -> list[Path]:
    dialog = QFileDialog(parent, title, _last_folder, f"{kinds};;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    return list(map(Path, dialog.selectedFiles())) if _ask(dialog) else []


def ask_for_folder(parent: QWidget, title: str) -> Path | None:
    dialog = QFileDialog(parent, title, _last_folder)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _ask(dialog)


def ask_to_save(parent: QWidget, title: str, stem: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` gives each ending's description. The dialog adds the ending of the kind chosen."""
    filters = {f"{about} (*{ending})": ending for ending, about in kinds.items()}
    dialog = QFileDialog(parent, title, _last_folder, ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    dialog.selectFile(re.sub(r"\W+", "-", stem).strip("-").lower())
    return _ask(dialog)


def _ask(dialog: QFileDialog) -> Path | None:
    global _last_folder
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    _last_folder = str(chosen.parent) if chosen else _last_folder
    dialog.deleteLater()
    return chosen
