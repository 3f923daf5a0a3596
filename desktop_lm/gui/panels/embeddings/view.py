"""What the Embeddings panel asks of each of its views."""

from desktop_lm.gui.panels.embeddings.study import Study
from desktop_lm.gui.runner import Runner
from desktop_lm.gui.widgets.views import TabView


class View(TabView):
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
