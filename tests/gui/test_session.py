"""Work outlives its window: the autosave, project files, and what is set aside."""

import errno
import json
from unittest import mock

import msgspec
import pytest
from PySide6.QtCore import QLockFile

from desktop_lm.errors import UserError
from desktop_lm.gui import autosave, scenes
from desktop_lm.gui.projects import Project, Scene, read_project, write_project
from desktop_lm.library import shelf
from desktop_lm.training.add import add
from tests.gui.conftest import Driver

MINE = "Ещё 😀 one line\nand a\u00a0second line"


@pytest.fixture
def start(qtbot, prepared):
    """Opens a window as the application does."""
    drivers = []
    yield lambda: drivers.append(Driver(qtbot, remembers=True)) or drivers[-1]
    for driver in drivers:
        driver.window.session._autosave = None
        driver.window.close()
        driver.window.deleteLater()
    qtbot.wait(1)


def crash(app):
    """The next autosave happens, and then nothing more."""
    own = app.window.session
    app.settle()
    own.keep()
    app.settle()
    own._autosave.release()
    own._autosave = None


def earlier_texts():
    return [read_project(path).scene.text for path in autosave.earlier_work()]


def leave(home, text, name="left"):
    (home / "windows").mkdir(parents=True, exist_ok=True)
    scene = Scene(text=text, models=["Melville trigram"])
    write_project(Project.of(scene, []), path := home / "windows" / f"{name}.dlp")
    return path


def test_everything_comes_back_after_a_crash(start):
    app = start()
    window, long = app.window, "A long text.\n" * 4000 + MINE  # it arrives in slices
    app.workspace.choose([shelf.find("Melville trigram"), shelf.find("Austen trigram")])
    app.put(long, "second")
    app.workspace.set_options(measure="entropy")
    window.preferences.set(unit="nats")
    window.show_panel(window.generate)
    window.generate.length.setValue(7)
    window.share_height(0.4)
    before = scenes.take(window)
    crash(app)
    again = start()
    assert scenes.take(again.window) == before
    assert again.editor.text == long
    assert again.window.details.word.text() == "second"
    assert again.window.details.facts.values == window.details.facts.values
    assert "nats" in again.window.conventions.text()
    assert not again.window.notice.text


def test_two_windows_keep_their_own_texts(start):
    first = start()
    first.put("The first window's text")
    first.window.session.keep()
    first.settle()
    second = start()
    assert second.editor.text == scenes.opening().text
    second.put("The second window's text")
    first.window.close()
    second.window.close()
    texts = {start().editor.text, *earlier_texts()}
    assert texts == {"The first window's text", "The second window's text"}


def test_a_file_sets_the_users_text_aside_but_not_another_files(start, write):
    app = start()
    app.put(MINE)
    for text in ("One file.", "Another file."):
        app.window.open_paths([write(text)])
        app.settle()
    assert (app.editor.text, earlier_texts()) == ("Another file.", [MINE])


def test_a_tour_goes_on_after_a_crash_and_still_ends_at_the_users_work(start):
    app = start()
    app.put(MINE)
    app.window.tour.go_to(3)
    crash(app)
    again = start()
    assert (again.window.tour.step, again.editor.text) == (3, app.editor.text)
    again.click(again.window.tour.end_button)
    assert again.editor.text == MINE


def test_work_that_crashes_the_window_is_brought_back_as_text_alone(start, home):
    leave(home, MINE)
    autosave.Autosave().release()  # a start that got no further
    app = start()
    assert (app.editor.text, app.workspace.comparison.names) == (MINE, ["Austen trigram"])
    assert "only the text" in app.window.notice.text
    assert read_project(autosave.earlier_work()[0]).scene.models == ["Melville trigram"]


def test_damaged_files_are_kept_and_do_not_stop_the_window(start, home):
    leave(home, MINE).write_text('{"kind": "Desk')
    (home / "preferences.json").write_bytes(b"\xff\0")
    app = start()
    assert "could not be read" in app.window.notice.text
    assert app.workspace.is_current
    assert [path.read_text() for path in autosave.earlier_work()] == ['{"kind": "Desk']


def test_a_file_that_another_window_holds_is_left_alone(home):
    path = leave(home, MINE)
    (lock := QLockFile(str(path.with_suffix(".lock")))).lock()
    assert autosave.Autosave().found is None
    lock.unlock()
    assert autosave.Autosave().found.scene.text == MINE


def test_on_a_full_disk_the_window_warns_before_it_closes(start):
    app = start()
    app.put(MINE)
    full = OSError(errno.ENOSPC, "No space left")
    with mock.patch.object(autosave, "write_project", side_effect=full):
        app.window.session.new()
        app.settle()
        assert app.editor.text == MINE  # it could not be set aside, so it is not replaced
        assert not app.window.close()
        assert "disk is full" in app.window.notice.text
        assert app.window.close()


def test_a_project_finds_a_renamed_model_and_names_a_missing_one(app, tmp_path):
    window, path = app.window, tmp_path / "class.dlp"
    entry = add(shelf.find("Austen log-linear").folder)
    app.workspace.refresh_library(entry.folder)
    app.put(MINE, "second")
    window.session.save(path)
    app.settle()
    assert not window.isWindowModified()
    assert window.preferences.recent() == [path]
    app.pick("Melville trigram")
    app.put("Typed since")
    shelf.rename(entry, "Renamed")
    window.open_paths([path])
    app.settle()
    assert (app.editor.text, app.workspace.comparison.names) == (MINE, ["Renamed"])
    assert earlier_texts() == ["Typed since"]
    shelf.delete(entry)
    window.open_paths([path])
    app.settle()
    assert f"no model called “{entry.name}”" in window.notice.text
    assert app.workspace.comparison.names == ["Austen trigram"]


def test_a_project_does_not_take_along_what_the_last_one_left(app, tmp_path):
    app.window.embeddings.restore({"query": "private"})
    app.window.session.new()
    app.settle()
    app.window.session.save(path := tmp_path / "shared.dlp")
    app.settle()
    assert "private" not in path.read_text("utf-8")


def test_odd_values_in_a_project_are_survived(app, tmp_path):
    odd = Scene(
        panel="Gone",
        text="Short",
        offset=99,
        models=["Wikipedia vectors"],
        stage=7,
        measure="none",
        text_share=float("nan"),
        panels={"Read": {"view": 3}, "Gone": {}},
    )
    write_project(Project.of(odd, []), path := tmp_path / "odd.dlp")
    app.window.open_paths([path])
    app.settle()
    assert (app.workspace.comparison.text, app.window.panel.title) == ("Short", "Read")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_project_can_be_saved_again_by_an_editor(tmp_path, encoding):
    project, path = Project.of(Scene(text=MINE + "\ud800"), []), tmp_path / "a.dlp"
    write_project(project, path)
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert read_project(path) == project


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 2}, "newer"), ({"kind": "x"}, "not a project"), ({"scene": {"text": 1}}, "text")],
)
def test_a_file_that_is_not_a_project_of_ours_says_so(write, change, message):
    stored = msgspec.to_builtins(Project.of(Scene(), [])) | change
    with pytest.raises(UserError, match=message):
        read_project(write(json.dumps(stored)))
    for content in (b"", b"\x80\x04pickle", b"[" * 100_000):
        with pytest.raises(UserError, match="damaged"):
            read_project(write(content))


def test_only_the_latest_earlier_work_is_kept():
    for number in range(autosave.EARLIER_KEPT + 3):
        autosave.set_aside(Project.of(Scene(text=str(number)), []))
    assert len(earlier_texts()) == autosave.EARLIER_KEPT
