"""What the window asks of a panel."""

from PySide6.QtWidgets import QWidget

from desktop_lm.analysis.expectations import Edit
from desktop_lm.gui.exports import Export
from desktop_lm.gui.runner import Runner
from desktop_lm.gui.text_area import TextArea
from desktop_lm.gui.workspace import Workspace


class Panel(QWidget):
    """Stands under the shared text, in a tab of its own."""

    title = ""

    def __init__(self, workspace: Workspace, text_area: TextArea) -> None:
        super().__init__()
        self.workspace, self.text_area = workspace, text_area
        self.runner = Runner(self)
        """The panel's long work, whose progress the status bar shows."""
        self.runner.failed.connect(text_area.notice.problem)

    def exports(self) -> list[Export]:
        """What can be saved just now, besides the text and its scores."""
        return []

    def substitute(self, edit: Edit) -> None:
        """The user has clicked one of the words that the model expected."""
        editor = self.text_area.editor
        editor.replace(edit.start, edit.end, edit.replacement)
        editor.move_to(edit.start + max(len(edit.replacement) - 1, 0))
