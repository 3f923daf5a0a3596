"""What the app carries besides its code: models, corpora, the manual, licences and icons."""

import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock

import licences
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from desktop_lm import places
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.library import catalogue, shelf
from desktop_lm.training.add import add

GPT2 = "openai-community/gpt2"
ICONS = {"icon.ico": 256, "icon.icns": 1024, "icon.png": 256}


def gather(target: Path, offline: Path | None, *, with_gpt2: bool) -> None:
    """`target/bundled` is laid out as in a wheel."""
    shutil.rmtree(target, ignore_errors=True)
    bundled, scripts = target / "bundled", shutil.ignore_patterns("*.py", "__pycache__")
    for folder in (places.STARTER_MODELS, places.RESOURCES, places.MANUAL):
        shutil.copytree(folder, bundled / folder.name, ignore=scripts)
    copy_catalogue(bundled / "resources" / catalogue.PACKAGED.name, offline)
    if with_gpt2:
        copy_gpt2(bundled / "models" / "gpt-2")
    licences.write(target / "licences", bundled / "models")
    draw_icons(target)


def copy_catalogue(target: Path, offline: Path | None) -> None:
    for item in filter(lambda item: item.files, licences.passed_on()):
        print(f"Getting {item.name}", flush=True)
        catalogue.fetch(item, offline, target / item.id, Job())
    for module in catalogue.python_sources(Job()):
        (path := target / "python" / module.name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(module.text, "utf-8")


def copy_gpt2(target: Path) -> None:
    """The builder's library is read, and never changed."""
    for entry in shelf.entries():
        if entry.manifest and entry.manifest.source == GPT2 and not entry.manifest.training:
            shutil.copytree(entry.folder, target)
            return
    print("Getting GPT-2", flush=True)
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, DESKTOP_LM_HOME=home):
        shutil.copytree(add(GPT2).folder, target)


def draw_icons(target: Path) -> None:
    for name, side in ICONS.items():
        reader = QImageReader(str(places.RESOURCES / "icon.svg"))
        reader.setScaledSize(QSize(side, side))
        if not reader.read().save(str(target / name)):
            raise UserError(f"Qt could not make {name}: {reader.errorString()}.")
