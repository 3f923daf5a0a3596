"""The ways from one panel to another, and where each kind of file goes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from desktop_lm.analysis.expectations import Edit
from desktop_lm.gui import projects
from desktop_lm.library.shelf import Entry
from desktop_lm.library.spaces import tables_of

if TYPE_CHECKING:
    from desktop_lm.gui.window import Window

_EXPERIMENT = ".dlx"  # named here, so that the window opens without the code for experiments


class Links(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._workspace = window, window.workspace
        window.details.substituted.connect(self._substitute)
        window.details.continued.connect(self._continue_from)
        window.details.looked_into.connect(self._look_inside)
        window.details.looked_up.connect(self._look_up)
        window.sidebar.furthered.connect(self._train_further)
        window.experiments.wants_inside.connect(self._look_inside)
        window.text_area.source.returnPressed.connect(self.write_or_stop)
        window.corpus.wants_map.connect(self._show_classes)
        window.workspace.picked.connect(self._show_model)

    def open(self, paths: Sequence[Path], *, dropped: bool) -> None:
        """Texts that are `dropped` go to the panel in view, and others to the shared text."""
        from desktop_lm.library.making import is_grammar  # not needed to open the window
        from desktop_lm.training.add import looks_like_a_model

        window, texts = self._window, []
        panel = window.panel if dropped or window.panel.shares_text else window.read
        takes_texts = not (panel.shares_text or panel.wants_vectors)
        for path in paths:
            if not path.exists():
                window.notice.problem(f"There is no file or folder {path}.")
            elif path.suffix.lower() == projects.SUFFIX:
                window.preferences.note_file(path)
                window.session.open(path)
            elif path.suffix.lower() == _EXPERIMENT:
                window.preferences.note_file(path)
                window.session.set_aside(window.session.project, partial(self._experiment, path))
            elif panel is window.corpus and is_grammar(path):
                texts.append(path)
            elif looks_like_a_model(path, among_texts=takes_texts):
                window.sidebar.add(path)
            else:
                texts.append(path)
        if texts:
            window.show_panel(window.read if panel.wants_vectors else panel)
            panel.receive(texts)

    def write_or_stop(self) -> None:
        window = self._window
        if window.panel is not window.read or self._workspace.role != "translates":
            window.show_panel(window.generate)
        window.generate.write_or_stop()

    def _experiment(self, path: Path) -> None:
        self._window.show_panel(self._window.experiments)
        self._window.experiments.receive([path])

    def _substitute(self, edit: Edit | None) -> None:
        if edit:
            self._window.panel.substitute(edit)
        else:
            self._window.notice.note(
                "That is not a word or a whole letter, so it cannot be put in."
            )

    def _continue_from(self, offset: int) -> None:
        self._window.show_panel(self._window.generate)
        self._window.generate.continue_from(offset)

    def _show_model(self, entry: Entry) -> None:
        if not entry.predicts:
            self._window.show_panel(self._window.embeddings)
        elif self._window.panel.wants_vectors:
            self._workspace.embed(entry)

    def _look_up(self, word: str) -> None:
        """Among the vectors of the model being read with, if it has any."""
        model = self._workspace.chosen[0]
        if tables_of(model) and model.manifest and model.manifest.tokeniser.split != "chars":
            self._workspace.embed(model)
        self._window.show_panel(self._window.embeddings)
        self._window.embeddings.desk.study.ask_about(word)

    def _show_classes(self) -> None:
        self._window.show_panel(self._window.embeddings)
        self._window.embeddings.desk.show_classes()

    def _look_inside(self) -> None:
        self._window.inside.desk.keep_text()
        self._window.show_panel(self._window.inside)

    def _train_further(self, entry: Entry) -> None:
        self._window.show_panel(self._window.train)
        self._window.train.desk.train_further(entry)
