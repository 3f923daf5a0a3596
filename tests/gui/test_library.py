import subprocess
import sys

import pytest
from PySide6.QtCore import QLocale, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QLabel

from desktop_lm.gui.model_dialogs import ModelFacts
from desktop_lm.library import shelf
from desktop_lm.training.add import add
from tests.hub_server import hub, no_network
from tests.support import STARTERS


def drop(app, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    event = QDropEvent(
        QPointF(),
        Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    app.window.dropEvent(event)
    app.settle()


def test_one_click_gets_gpt2_and_reads_the_text_with_it(app, checkpoints, monkeypatch):
    sidebar = app.window.sidebar
    with hub(checkpoints["gpt2"][0], monkeypatch, "openai-community/gpt2"):
        app.click(sidebar.get_button)
    assert app.workspace.comparison.names == ["GPT-2"]
    assert "corrected for leading spaces" in app.window.conventions.text()
    assert not sidebar.get_button.isVisible()


def test_a_download_can_be_cancelled(app, qtbot, checkpoints, monkeypatch):
    sidebar = app.window.sidebar
    with hub(checkpoints["gpt2"][0], monkeypatch):
        dialog = sidebar.ask_for_model()
        assert "548 MB" in dialog.list.item(0).text()
        dialog.hub_id.setText("someone/tiny")
        dialog.download_button.click()
        qtbot.waitUntil(sidebar.progress.isVisible)
        app.click(sidebar.progress.cancel_button)
        sidebar.runner.close()
    assert len(shelf.entries()) == len(STARTERS)
    assert not sidebar.notice.text


def test_a_missing_network_is_explained_and_the_rest_goes_on(app, monkeypatch):
    with no_network(monkeypatch):
        app.click(app.window.sidebar.get_button)
    assert "Could not reach" in app.window.sidebar.notice.text
    app.put("It still works")
    assert len(app.editor.marks.values) == 3


@pytest.mark.parametrize("name", ["manifest.json", "2-words.npy"])
def test_a_damaged_model_is_explained_and_the_rest_goes_on(app, folders, name):
    folder = add(folders["words"]).folder
    (folder / name).write_text("oops")
    app.workspace.refresh_library(folder)
    app.settle()
    assert f"damaged: {name}" in app.window.text_area.notice.text
    assert app.editor.marks is None
    app.pick("Austen trigram")
    assert not app.window.text_area.notice.text
    assert app.workspace.comparison.names == ["Austen trigram"]


def test_export_drop_rename_describe_and_delete(app, qtbot, tmp_path, write):
    sidebar = app.window.sidebar
    sidebar.export(tmp_path / "austen.dlm")
    app.settle()
    drop(app, tmp_path / "austen.dlm", write("A dropped text."))
    assert app.workspace.comparison.names == ["Austen trigram (2)"]
    assert app.editor.text == "A dropped text."
    for name, expected in (("<i>Mine</i>", "<i>Mine</i>"), ("Melville trigram", "<i>Mine</i>")):
        sidebar.list.currentItem().setText(name)
        app.settle()
        assert app.workspace.comparison.names == [sidebar.list.currentItem().text()] == [expected]
    assert "already has" in sidebar.notice.text
    sidebar.show_facts()
    dialog = sidebar.findChild(ModelFacts)
    assert "Kneser-Ney 3-gram" in [each.text() for each in dialog.findChildren(QLabel)]
    dialog.close()
    sidebar.delete()
    app.settle()
    assert not sidebar.list.findItems("<i>Mine</i>", Qt.MatchFlag.MatchExactly)
    assert app.workspace.comparison.names == ["Austen trigram"]


def test_a_german_locale_changes_no_number(app):
    expected = app.window.details.facts.values
    QLocale.setDefault(QLocale("de_DE"))
    try:
        app.pick("Melville trigram")
        app.pick("Austen trigram")
    finally:
        QLocale.setDefault(QLocale.system())
    assert app.window.details.facts.values == expected


def test_the_window_never_loads_torch():
    script = "import sys, desktop_lm.gui.application; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
