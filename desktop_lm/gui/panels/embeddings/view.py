"""What the Embeddings panel asks of each of its views."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from desktop_lm.gui.exports import Export
from desktop_lm.gui.panels.embeddings.study import Study
from desktop_lm.gui.runner import Runner
from desktop_lm.gui.widgets.kept import Keys


class View(QWidget):
    """It works only while it is on screen."""

    title = tip = ""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study, self.runner = study, Runner(self)
        self.runner.failed.connect(study.failed)
        study.opened.connect(self.runner.cancel)
        for change in (study.opened, study.answered, study.workspace.models_changed):
            change.connect(self.update_if_seen)

    @property
    def model(self) -> str:
        return self.study.space.name if self.study.space else ""

    def refresh(self) -> None:
        raise NotImplementedError

    def forget(self) -> None:
        """Let go of whatever holds a space that may have been closed."""

    def exports(self) -> list[Export]:
        return []

    def kept(self) -> Keys:
        return {}

    def update_if_seen(self) -> None:
        if self.isVisible():
            self.refresh()
        else:
            self.forget()

    def showEvent(self, _event: QShowEvent) -> None:
        self.refresh()
