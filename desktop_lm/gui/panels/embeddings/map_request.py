"""Which map the user has asked for, and fetching it."""

from dataclasses import dataclass

import numpy as np

from desktop_lm.analysis.vectors import maps, tsne
from desktop_lm.analysis.vectors.maps import WordMap
from desktop_lm.analysis.vectors.queries import Answer
from desktop_lm.arrays import Floats, Ints
from desktop_lm.jobs import Job
from desktop_lm.library.shelf import Entry
from desktop_lm.library.spaces import Table
from desktop_lm.runtime.vectors.space import Space
from desktop_lm.training.worker import run_in_worker


@dataclass(frozen=True)
class MapRequest:
    entry: Entry
    table: Table
    layout: str
    """With none, it is t-SNE if that is ready, and otherwise PCA."""
    axes: str
    words: Answer | str | tuple[int, ...] | None
    """Those of a question, of some lists, or in some rows; None for all."""

    def fetch(self, space: Space, job: Job) -> WordMap:
        # Words made from n-grams have no rows, so only their own map can show them.
        if isinstance(self.words, Answer) and (self.layout != maps.AXES or not self.words.rows):
            return maps.of_answer(space, self.words)
        rows = self._rows(space)
        if self.layout == maps.AXES:
            return maps.own_axes(space, self.axes, rows)
        may_be_kept = rows is None and self.layout != maps.PCA
        if may_be_kept and (points := tsne.cached(self.entry, self.table)) is not None:
            return maps.of_tsne(space, rows, points)
        return self._settle(space, rows, job) if self.layout == maps.TSNE else maps.pca(space, rows)

    def _rows(self, space: Space) -> Ints | None:
        if isinstance(self.words, str):
            return maps.listed_rows(space, self.words)
        if self.words is None:
            return None
        return np.array(self.words.rows if isinstance(self.words, Answer) else self.words, int)

    def _settle(self, space: Space, rows: Ints | None, job: Job) -> WordMap:
        def relay(points: Floats) -> None:
            first = (np.arange(len(space)) if rows is None else rows)[: points.shape[1]]
            job.offer(lambda: maps.of_tsne(space, first, points, is_settled=False))

        watched = Job(lambda step: job.progress(step.message, step.done, step.total), relay)
        with job.interruptible(watched.cancel):
            function = "desktop_lm.analysis.vectors.tsne:lay_out"
            points = run_in_worker(function, self.entry, self.table, rows, job=watched)
        return maps.of_tsne(space, rows, points)
