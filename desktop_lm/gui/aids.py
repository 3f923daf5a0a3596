"""Help, the log, Preferences and About. Each is imported and built when it is first wanted."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog

if TYPE_CHECKING:
    from desktop_lm.gui.manual import Manual
    from desktop_lm.gui.window import Window


class Aids:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self._manual: Manual | None = None

    def show_manual(self, page: str) -> "Manual":
        from desktop_lm.gui.manual import Manual

        self._manual = manual = self._manual or Manual(self._window)
        manual.show()
        manual.go_to(page)
        manual.raise_()
        manual.activateWindow()
        return manual

    def show_preferences(self) -> QDialog:
        from desktop_lm.gui.app_dialogs import PreferencesDialog

        return _opened(PreferencesDialog(self._window, self._window.preferences))

    def show_log(self) -> QDialog:
        from desktop_lm.gui.app_dialogs import LogDialog

        return _opened(LogDialog(self._window))

    def show_about(self) -> QDialog:
        from desktop_lm.gui.app_dialogs import AboutDialog

        return _opened(AboutDialog(self._window))


def _opened(dialog: QDialog) -> QDialog:
    dialog.open()
    return dialog
