"""The map, with the controls for its layout, its words and its colours."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from desktop_lm.analysis.vectors import maps, tsne
from desktop_lm.analysis.vectors.maps import WordMap
from desktop_lm.analysis.vectors.neighbours import look_up
from desktop_lm.analysis.vectors.word_lists import parse_pairs
from desktop_lm.arrays import Ints
from desktop_lm.errors import UserError
from desktop_lm.gui import theme
from desktop_lm.gui.exports import Export, FigureExport, TableExport
from desktop_lm.gui.figures import Figure
from desktop_lm.gui.panels.embeddings.colours import ColourChoice
from desktop_lm.gui.panels.embeddings.study import Study
from desktop_lm.gui.panels.embeddings.view import View
from desktop_lm.gui.widgets import controls
from desktop_lm.gui.widgets.controls import add_action, button, column, label, menu_button, row
from desktop_lm.gui.widgets.map_drawing import Drawing
from desktop_lm.gui.widgets.word_map import MapWidget
from desktop_lm.jobs import Job
from desktop_lm.runtime.vectors.space import Space
from desktop_lm.training.worker import run_in_worker

PCA, TSNE, AXES = "PCA", "t-SNE", "Own axes"
ALL, ASKED, CHOSEN, LISTED = "All words", "The question", "Lassoed words", "The word lists"
_LAYOUTS = {
    PCA: "The two directions in which the words vary most. It is ready at once.",
    TSNE: "Keeps near neighbours near. It takes a while the first time.",
    AXES: "Each axis runs from one word of your choice to another.",
}
_TSNE_ABOUT = "t-SNE: near words are alike, but long distances mean little"


class MapView(View):
    title, tip = "Map", "Drag to move, scroll to zoom, and click a word to ask about it."

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.map, self.colours, self.about = (
            MapWidget(),
            ColourChoice(study),
            controls.ElidedLabel("muted"),
        )
        self.layout_name, self.scope = "", ALL
        """With no layout chosen, it is t-SNE if that is ready, and otherwise PCA."""
        self._lassoed: Ints = np.empty(0, int)
        self._wanted: object = None
        self._answered: object = None
        self._is_clicking = False
        self.layout_button = menu_button("", self._fill_layouts)
        self.scope_button = menu_button("", self._fill_scopes)
        self.lasso_button = button(
            "Lasso", self._toggle_lasso, tip="Draw round words. Or Shift-drag."
        )
        self.lasso_button.setCheckable(True)
        self.axes, self._axes_row = [QLineEdit("he : she"), QLineEdit("poor : rich")], QWidget()
        self._axes_row.setLayout(row(label("Across"), self.axes[0], 8, label("Up"), self.axes[1]))
        toolbar = row(
            *(self.layout_button, self.scope_button, self.colours.button, None, self.lasso_button),
            button("Fit", self.map.show_all, tip="Show the whole map (Home)."),
        )
        layout = column(toolbar, self._axes_row, self.colours.editor, self.map, self.about)
        layout.setStretch(3, 1)
        self.setLayout(layout)
        for name, edit in zip(("Across", "Up"), self.axes, strict=True):
            edit.setAccessibleName(name)
            edit.editingFinished.connect(self.refresh)
        self.map.picked.connect(self._pick)
        self.map.encircled.connect(self._encircle)
        self.colours.changed.connect(self._recolour)
        study.opened.connect(self._start_afresh)

    def choose(self, *, layout: str | None = None, scope: str | None = None) -> None:
        self.layout_name, self.scope = layout or self.layout_name, scope or self.scope
        self._wanted = None
        self.refresh()

    def forget(self) -> None:
        if not self.study.space:
            self._show(None)

    def refresh(self) -> None:
        space, answer = self.study.space, self.study.answer
        if answer and answer is not self._answered and not self._is_clicking:
            self.scope = (
                ASKED if answer.kind != "word" else ALL if self.scope == ASKED else self.scope
            )
        self._axes_row.setVisible(self.layout_name == AXES)
        self.scope_button.setText(self.scope)
        self.colours.refresh()
        axes = [edit.text() for edit in self.axes] if self.layout_name == AXES else None
        part = {ASKED: answer, LISTED: self.colours.editor.toPlainText()}.get(self.scope)
        if not space or (self.scope == ASKED and not answer):
            self._wanted = None
            self._show(None)
        elif (
            wanted := (self.study.turn, self.layout_name, self.scope, axes, part)
        ) != self._wanted:
            self._wanted = wanted
            self.runner.start(self._work(space), self._show)
        else:
            self._mark()

    def exports(self) -> list[Export]:
        word_map, scene = self.map.word_map, self.map.scene()
        if not word_map or self.runner.is_busy:
            return []
        notes = f"{self.model} · {self.about.text()}"
        figure = Figure(self.map.size(), lambda to: Drawing().draw(to, scene, theme.LIGHT, 3))
        return [
            FigureExport("Map", lambda: figure, notes),
            TableExport("Map", lambda: [word_map.columns()], notes),
        ]

    def _work(self, space: Space) -> Callable[[Job], WordMap]:
        study, layout, scope = self.study, self.layout_name, self.scope
        entry, table, answer, lassoed = study.entry, study.table, study.answer, self._lassoed
        axes, listed = [edit.text() for edit in self.axes], self.colours.editor.toPlainText()
        assert entry is not None

        def work(job: Job) -> WordMap:
            rows = (
                lassoed
                if scope == CHOSEN
                else maps.listed_rows(space, listed)
                if scope == LISTED
                else None
            )
            if answer and scope == ASKED:
                if layout != AXES:
                    return maps.of_answer(space, answer)
                rows = np.array(answer.rows, int)
            if layout == AXES:
                ends = parse_pairs(", ".join(axes))
                if len(ends) != 2:
                    raise UserError("Give each axis as two words, such as  he : she.")
                return maps.own_axes(
                    space, [(look_up(space, a), look_up(space, b)) for a, b in ends], rows
                )
            points = tsne.cached(entry, table) if rows is None and layout != PCA else None
            if points is None and layout != TSNE:
                return maps.pca(space, rows)
            if points is None:

                def relay(part: Any) -> None:
                    first = np.arange(part.shape[1]) if rows is None else rows[: part.shape[1]]
                    job.offer(lambda: maps.of_rows(space, first, part, "t-SNE, not settled yet"))

                watched = Job(lambda step: job.progress(step.message, step.done, step.total), relay)
                with job.interruptible(watched.cancel):
                    function = "desktop_lm.analysis.vectors.tsne:lay_out"
                    points = run_in_worker(function, entry, table, rows, job=watched)
            return maps.of_rows(space, rows, points, _TSNE_ABOUT)

        return work

    def _show(self, word_map: WordMap | None) -> None:
        waiting = "Ask a question above." if self.study.space and not self.runner.is_busy else ""
        self.map.show_map(word_map, waiting)
        kind = (
            ""
            if not word_map
            else AXES
            if word_map.axes
            else TSNE
            if TSNE in word_map.about
            else PCA
        )
        self.layout_button.setText("Arrows" if word_map and word_map.arrows else kind or PCA)
        parts = [f"{len(word_map.rows):,} words", word_map.about] if word_map else []
        self.about.setText(" · ".join(parts))
        self._mark()

    def _mark(self) -> None:
        """Ring the question's words and its answers, and go to them if the question is new."""
        word_map, answer = self.map.word_map, self.study.answer
        self.map.marked = word_map.indices_of(answer.rows) if word_map and answer else []
        if answer and self.scope == ASKED:
            self.map.marked = self.map.marked[: len(answer.words) + (answer.kind == "sum")]
        is_new = word_map and answer is not self._answered and self._answered is not None
        if is_new and not self._is_clicking and self.scope != ASKED:
            self.map.go_to(self.map.marked)
        if word_map and answer:
            self._is_clicking = self._is_clicking and answer is self._answered
            self._answered = answer
        self.map.update()

    def _recolour(self) -> None:
        self.map.colouring = self.colours.colouring
        self.map.update()
        if self.scope == LISTED:
            self.refresh()

    def _start_afresh(self) -> None:
        """t-SNE is begun only when it is asked for."""
        self.layout_name = "" if self.layout_name == TSNE else self.layout_name
        self.scope, self._lassoed = ALL if self.scope == CHOSEN else self.scope, np.empty(0, int)

    def _pick(self, index: int) -> None:
        assert self.map.word_map is not None
        self._is_clicking = self.scope != ASKED  # the map stays where the user has put it
        self.study.ask_about(self.map.word_map.words[index])

    def _toggle_lasso(self) -> None:
        self.map.is_encircling = self.lasso_button.isChecked()

    def _encircle(self, indices: Ints) -> None:
        assert self.map.word_map is not None
        rows = self.map.word_map.rows[indices]
        self.lasso_button.setChecked(False)
        self.map.is_encircling = False
        if len(rows := np.sort(rows[rows >= 0])):
            self._lassoed = rows
            self.choose(scope=CHOSEN)

    def _fill_layouts(self, menu: QMenu) -> None:
        for name, tip in _LAYOUTS.items():
            scope = ALL if self.scope == ASKED and name == TSNE else None
            choose = partial(self.choose, layout=name, scope=scope)
            add_action(menu, name, choose, checked=name == self.layout_button.text(), tip=tip)
        controls.exclusive(menu.actions())

    def _fill_scopes(self, menu: QMenu) -> None:
        usable = {ASKED: bool(self.study.answer), CHOSEN: bool(len(self._lassoed))}
        for name in (ALL, ASKED, CHOSEN, LISTED):
            action = add_action(
                menu, name, partial(self.choose, scope=name), checked=name == self.scope
            )
            action.setEnabled(usable.get(name, True))
        controls.exclusive(menu.actions())
