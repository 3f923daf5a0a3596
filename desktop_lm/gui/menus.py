"""The menu bar and the shortcuts, as a table."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from desktop_lm.errors import UserError
from desktop_lm.gui import autosave
from desktop_lm.gui.projects import read_project
from desktop_lm.gui.widgets.controls import add_action, refilled

if TYPE_CHECKING:
    from desktop_lm.gui.window import Window

Keys = QKeySequence.StandardKey
Role = QAction.MenuRole


@dataclass(frozen=True)
class Command:
    title: str
    act: Callable[[], object]
    keys: str | Keys = ""
    role: Role = Role.NoRole
    """Where macOS moves it."""
    is_claimed: bool = True
    """Otherwise the menu only shows the keys, and leaves them to the focused control."""


@dataclass(frozen=True)
class Submenu:
    title: str
    fill: Callable[[QMenu], None]


def table(window: "Window") -> dict[str, list[Command | Submenu | None]]:
    """None is a separator. A lambda puts off building a part until it is wanted."""
    session, aids = window.session, window.aids
    return {
        "&File": [
            Command("New project", session.new, "Ctrl+N"),
            Command("Open a project…", session.ask_to_open, "Ctrl+Alt+O"),
            Command("Open a text…", window.text_area.ask_for_file, "Ctrl+O"),
            Submenu("Open recent", partial(_fill_recent, window)),
            Submenu("Earlier work", partial(_fill_earlier, window)),
            None,
            Command("Save the project", session.save, "Ctrl+S"),
            Command("Save the project as…", session.ask_to_save, "Ctrl+Shift+S"),
            Command("Export…", window.export_button.showMenu, "Ctrl+E"),
            None,
            Command("Add a model…", window.sidebar.ask_for_model, "Ctrl+Shift+O"),
            None,
            Command("Quit", window.close, "Ctrl+Q", Role.QuitRole),
        ],
        "&Edit": [
            _editing("Undo", Keys.Undo),
            _editing("Redo", Keys.Redo),
            None,
            _editing("Cut", Keys.Cut),
            _editing("Copy", Keys.Copy),
            _editing("Paste", Keys.Paste),
            _editing("Select all", Keys.SelectAll),
            None,
            Command("Write, or stop", window.links.write_or_stop, "Ctrl+Return"),
            None,
            Command("Preferences…", aids.show_preferences, "Ctrl+,", Role.PreferencesRole),
        ],
        "&View": [
            *(
                Command(panel.title, partial(window.show_panel, panel), f"Ctrl+{number}")
                for number, panel in enumerate(window.panels, 1)
            ),
            None,
            Command("Presentation mode", window.looks.toggle, "F5"),
        ],
        "&Tour": [
            Command("Start or end the tour", lambda: window.tour.toggle(), "Ctrl+T"),
            Command("Next step", lambda: window.tour.move_by(1), "F8"),
            Command("Previous step", lambda: window.tour.move_by(-1), "F7"),
            Submenu("Steps", lambda menu: window.tour.fill_steps(menu)),
            None,
            Command("Save this view…", lambda: window.tour.ask_to_add(), "Ctrl+D"),
        ],
        "&Help": [
            Command("Help on this panel", lambda: aids.show_manual(window.panel.manual), "F1"),
            Command("Keys", partial(aids.show_manual, "window.md#keys")),
            Command("Log", aids.show_log),
            None,
            Command("About Desktop LM", aids.show_about, role=Role.AboutRole),
        ],
    }


def add_menus(window: "Window") -> None:
    for title, entries in table(window).items():
        menu = window.menuBar().addMenu(title)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, Submenu):
                refilled(menu.addMenu(entry.title), entry.fill)
            else:
                action = add_action(menu, entry.title, entry.act)
                action.setShortcut(QKeySequence(entry.keys))
                action.setMenuRole(entry.role)
                if entry.is_claimed:
                    window.addAction(action)  # so that the keys work with the menu bar hidden
                else:
                    action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)


def _editing(title: str, keys: Keys) -> Command:
    """Presses the keys in the focused control, so every field and table edits in its own way."""

    def press() -> None:
        own = QKeySequence(keys)[0]  # type: ignore[index]
        if focused := QApplication.focusWidget():
            event = QKeyEvent(QEvent.Type.KeyPress, own.key(), own.keyboardModifiers())
            QApplication.sendEvent(focused, event)

    return Command(title, press, keys, is_claimed=False)


def _fill_recent(window: "Window", menu: QMenu) -> None:
    for path in (paths := window.preferences.recent()):
        add_action(menu, path.name, partial(window.open_paths, [path]), tip=str(path))
    menu.addSeparator()
    forget = add_action(menu, "Clear this list", partial(window.preferences.set, recent=[]))
    forget.setEnabled(bool(paths))


def _fill_earlier(window: "Window", menu: QMenu) -> None:
    for path in autosave.earlier_work():
        try:
            when = time.strftime("%d %b, %H:%M", time.localtime(path.stat().st_mtime))
            words = " ".join(read_project(path).scene.text[:200].split())
        except (UserError, OSError):
            continue
        title = f"{when}  ·  {words[:40]}{'…' * (len(words) > 40)}"
        add_action(menu, title, partial(window.session.open, path, is_earlier_work=True))
    if menu.isEmpty():
        menu.addAction("Nothing has been set aside").setEnabled(False)
