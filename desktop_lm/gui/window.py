"""The window: the library on the left, the text and a panel in the middle, details on the right."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QMainWindow,
    QMenu,
    QMessageBox,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from desktop_lm import __version__
from desktop_lm.analysis.conventions import PER_BIT
from desktop_lm.analysis.expectations import Edit
from desktop_lm.analysis.reports import comparison_columns
from desktop_lm.gui import theme
from desktop_lm.gui.details import Details
from desktop_lm.gui.examples import examples
from desktop_lm.gui.exports import Export, Exporter, FigureExport, TableExport, TextExport
from desktop_lm.gui.figures import text_figure
from desktop_lm.gui.panels.corpus.panel import CorpusPanel
from desktop_lm.gui.panels.embeddings.panel import EmbeddingsPanel
from desktop_lm.gui.panels.experiments.panel import ExperimentsPanel
from desktop_lm.gui.panels.generate.panel import GeneratePanel
from desktop_lm.gui.panels.inside.panel import InsidePanel
from desktop_lm.gui.panels.panel import Panel
from desktop_lm.gui.panels.read.panel import ReadPanel
from desktop_lm.gui.panels.train.panel import TrainPanel
from desktop_lm.gui.runner import Runner
from desktop_lm.gui.sidebar import Sidebar
from desktop_lm.gui.text_area import TextArea
from desktop_lm.gui.widgets import controls
from desktop_lm.gui.widgets.controls import add_action, column, menu_button, row
from desktop_lm.gui.widgets.notice import Notice, ProgressBar
from desktop_lm.gui.workspace import Workspace
from desktop_lm.library.making import is_grammar
from desktop_lm.library.shelf import Entry
from desktop_lm.library.spaces import tables_of
from desktop_lm.training.add import looks_like_a_model

_THEMES = {"Follow the system": None, "Light": theme.LIGHT, "Dark": theme.DARK}


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.workspace = workspace = Workspace(self)
        self.sidebar, self.text_area = Sidebar(workspace), TextArea(workspace)
        self.text_area.show_example(examples().opening)  # it is read while the rest is built
        self.text_area.editor.document().clearUndoRedoStacks()
        self.read = ReadPanel(workspace, self.text_area)
        self.generate = GeneratePanel(workspace, self.text_area)
        self.embeddings = EmbeddingsPanel(workspace, self.text_area)
        self.inside = InsidePanel(workspace, self.text_area)
        self.experiments = ExperimentsPanel(workspace, self.text_area)
        self.corpus = CorpusPanel(workspace, self.text_area)
        self.train = TrainPanel(workspace, self.text_area)
        self.panels: list[Panel] = [
            self.read,
            self.generate,
            self.embeddings,
            self.inside,
            self.experiments,
            self.corpus,
            self.train,
        ]
        self._entered: Panel = self.read
        self.details, self.exporter = Details(workspace), Exporter(self)
        self.tabs = controls.tab_bar([panel.title for panel in self.panels])
        self.export_button = menu_button("Export", self._fill_exports)
        self.conventions = controls.ElidedLabel("muted")
        self._theme: theme.Theme | None = None
        self._arrange()
        self._add_menus()
        self._apply_theme()  # last, so that each widget is styled once

        self.details.substituted.connect(self._substitute)
        self.details.continued.connect(self._continue_from)
        self.sidebar.furthered.connect(self._train_further)
        self.experiments.wants_inside.connect(self._look_inside)
        self.text_area.source.returnPressed.connect(self._write_or_stop)
        self.corpus.wants_map.connect(self._show_classes)
        workspace.picked.connect(self._show_model)
        self.details.looked_into.connect(self._look_inside)
        self.details.looked_up.connect(self._look_up)
        self.exporter.failed.connect(lambda message: self._notice.problem(message))
        self.exporter.saved.connect(lambda message: self._notice.note(message))
        workspace.read.connect(self._state_conventions)
        workspace.models_changed.connect(self._state_conventions)
        workspace.options_changed.connect(self._state_conventions)
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self.text_area.editor.setFocus()

    @property
    def panel(self) -> Panel:
        return self.panels[self.tabs.currentIndex()]

    @property
    def _notice(self) -> Notice:
        return self.text_area.notice if self.panel.shares_text else self.sidebar.notice

    def show_panel(self, panel: Panel) -> None:
        self.tabs.setCurrentIndex(self.panels.index(panel))

    def exports(self) -> list[Export]:
        workspace, area = self.workspace, self.text_area
        comparison, notes = workspace.comparison, "\n".join(workspace.conventions())
        is_read = workspace.is_current and self.panel.shares_text and not self.panel.side()
        if comparison is None or not is_read or not len(comparison.units):
            return self.panel.exports()
        notes += "" if comparison.is_complete else "\nBlank cells were not scored yet."
        so_far = "" if comparison.is_complete else " (only the part read so far)"
        caption = f"Colours: {area.describe_colours()}.\n{notes}"
        scores = partial(comparison_columns, comparison, workspace.options.unit)
        return [
            FigureExport("Coloured text", partial(text_figure, area.editor, area.legend), caption),
            TableExport(f"Scores by {comparison.level[:-1]}{so_far}", scores, notes),
            *self.panel.exports(),
        ]

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        texts = []
        for url in event.mimeData().urls():
            path = Path(url.toLocalFile())
            if not url.isLocalFile():  # a model's page, dragged from a browser
                self.sidebar.ask_for_model().hub_id.setText(url.toString())
            elif self.panel is self.corpus and is_grammar(path):
                texts.append(path)
            elif looks_like_a_model(
                path, among_texts=self.panel in (self.train, self.experiments, self.corpus)
            ):
                self.sidebar.add(path)
            else:
                texts.append(path)
        if texts:
            self.panel.receive(texts)
        event.acceptProposedAction()

    def closeEvent(self, _event: QCloseEvent) -> None:
        self.hide()
        for runner in self.findChildren(Runner):
            runner.close()

    def _arrange(self) -> None:
        self._under_text, self._pages = QStackedWidget(), QStackedWidget()
        top, centre, middle = QFrame(), QWidget(), QWidget()
        self._pages.addWidget(middle)
        for panel in self.panels:
            (self._under_text if panel.shares_text else self._pages).addWidget(panel)
            panel.wants_text.connect(partial(self.show_panel, self.read))
            panel.wants_room.connect(self._share_height)
            panel.wants_side.connect(self._show_side)
            panel.restated.connect(self._state_conventions)
        self._sides = QStackedWidget()
        self._sides.setFixedWidth(300)
        self._sides.addWidget(self.details)
        self.tabs.currentChanged.connect(self._turn_page)
        top.setObjectName("top")
        top.setLayout(row(self.tabs, None, self.export_button, margins=(24, 0, 18, 1)))
        self._splitter = splitter = QSplitter(
            Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=14
        )
        splitter.addWidget(self.text_area)
        splitter.addWidget(self._under_text)
        self._heights = [3200, 3000]
        splitter.setSizes(self._heights)
        middle.setLayout(row(column(splitter, margins=(24, 14, 24, 10)), self._sides, spacing=0))
        centre.setLayout(row(self.sidebar, column(top, self._pages, spacing=0), spacing=0))
        self.setCentralWidget(centre)
        runners = [
            self.exporter,
            self.text_area.runner,
            self.read.runner,
            self.read.tester,
            self.generate.runner,
        ]
        self.progress = ProgressBar(
            *runners, self.workspace.runner, self.experiments.runner, self.train.runner
        )
        self.conventions.setContentsMargins(10, 0, 0, 0)
        self.conventions.setMinimumHeight(24)
        self.statusBar().addWidget(self.conventions, 1)
        self.statusBar().addPermanentWidget(self.progress)
        self.statusBar().setSizeGripEnabled(False)
        self.setWindowTitle("Desktop LM")
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1360, 800)))

    def _turn_page(self) -> None:
        panel, left = self.panel, self._entered
        self._entered = panel
        self._heights = self._heights if left.side() else self._splitter.sizes()
        left.leave()
        self._show_side()
        self._splitter.setSizes(self._heights)
        self._pages.setCurrentIndex(0 if panel.shares_text else self._pages.indexOf(panel))
        if panel.shares_text:
            self._under_text.setCurrentWidget(panel)
        self.sidebar.show_vectors(panel.wants_vectors)
        panel.enter()
        if panel is self.corpus:
            self.progress.watch(*panel.findChildren(Runner))
        self._state_conventions()

    def _show_side(self) -> None:
        side = self.panel.side() or self.details
        if self._sides.indexOf(side) < 0:
            self._sides.addWidget(side)
            self.progress.watch(*self.panel.findChildren(Runner), *side.findChildren(Runner))
        self._sides.setCurrentWidget(side)

    def _share_height(self, share: float) -> None:
        self._splitter.setSizes([round(10_000 * share), round(10_000 * (1 - share))])

    def _add_menus(self) -> None:
        file, view, about = (self.menuBar().addMenu(title) for title in ("&File", "&View", "&Help"))
        tabs = [
            (view, panel.title, f"Ctrl+{number + 1}", partial(self.tabs.setCurrentIndex, number))
            for number, panel in enumerate(self.panels)
        ]
        commands: list[tuple[QMenu, str, str, Callable[[], object]]] = [
            (file, "Open a text…", "Ctrl+O", self.text_area.ask_for_file),
            (file, "Add a model…", "Ctrl+Shift+O", self.sidebar.ask_for_model),
            (file, "Export…", "Ctrl+E", self.export_button.showMenu),
            (file, "Quit", "Ctrl+Q", self.close),
            *tabs,
            (view, "Write, or stop", "Ctrl+Return", self._write_or_stop),
            (about, "About Desktop LM", "", self._show_about),
        ]
        for menu, title, keys, act in commands:
            add_action(menu, title, act).setShortcut(QKeySequence(keys))
        view.addSeparator()
        controls.refilled(view.addMenu("Unit of surprisal"), self._fill_units)
        controls.refilled(view.addMenu("Appearance"), self._fill_themes)

    def _fill_units(self, menu: QMenu) -> None:
        for unit in PER_BIT:
            choose = partial(self.workspace.set_options, unit=unit)
            add_action(menu, unit, choose, checked=unit == self.workspace.options.unit)
        controls.exclusive(menu.actions())

    def _fill_themes(self, menu: QMenu) -> None:
        for title, choice in _THEMES.items():
            add_action(menu, title, partial(self.set_theme, choice), checked=choice is self._theme)
        controls.exclusive(menu.actions())

    def set_theme(self, choice: theme.Theme | None) -> None:
        self._theme = choice
        self._apply_theme()

    def _apply_theme(self) -> None:
        theme.apply(self._theme or theme.of_the_system())

    def _fill_exports(self, menu: QMenu) -> None:
        exports = self.exports()
        for heading, kind in (
            ("figure", FigureExport),
            ("table", TableExport),
            ("text", TextExport),
        ):
            for export in exports:
                if isinstance(export, kind):
                    add_action(
                        menu,
                        f"{export.title}, as a {heading}…",
                        partial(self.exporter.ask, export, self),
                    )
            menu.addSeparator()
        if not exports:
            menu.addAction("Nothing to export yet").setEnabled(False)

    def _state_conventions(self) -> None:
        lines = self.panel.conventions()
        self.conventions.setText(lines[0] if lines else "")
        self.conventions.setToolTip(controls.tooltip("\n".join(lines)))

    def _substitute(self, edit: Edit | None) -> None:
        if edit:
            self.panel.substitute(edit)
        else:
            self.text_area.notice.note(
                "That is not a word or a whole letter, so it cannot be put in."
            )

    def _continue_from(self, offset: int) -> None:
        self.show_panel(self.generate)
        self.generate.continue_from(offset)

    def _write_or_stop(self) -> None:
        if self.panel is not self.read or self.workspace.role != "translates":
            self.show_panel(self.generate)
        self.generate.write_or_stop()

    def _show_model(self, entry: Entry) -> None:
        if not entry.predicts:
            self.show_panel(self.embeddings)
        elif self.panel.wants_vectors:
            self.workspace.embed(entry)

    def _look_up(self, word: str) -> None:
        """Among the vectors of the model being read with, if it has any."""
        if (
            tables_of(model := self.workspace.chosen[0])
            and model.manifest
            and model.manifest.tokeniser.split != "chars"
        ):
            self.workspace.embed(model)
        self.show_panel(self.embeddings)
        self.embeddings.desk.study.ask_about(word)

    def _show_classes(self) -> None:
        self.show_panel(self.embeddings)
        self.embeddings.desk.show_classes()

    def _look_inside(self) -> None:
        self.inside.desk.keep_text()
        self.show_panel(self.inside)

    def _train_further(self, entry: Entry) -> None:
        self.show_panel(self.train)
        self.train.desk.train_further(entry)

    def _show_about(self) -> None:
        text = f"Desktop LM {__version__}\n\nExplore language models. MIT licence."
        QMessageBox.about(self, "About Desktop LM", text)
