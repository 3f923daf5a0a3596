"""t-SNE (van der Maaten and Hinton 2008): a map on which near neighbours stay near.

Distances between its islands mean little. It runs in a worker process, since it takes a while.
"""

import os
from pathlib import Path
from typing import Any

import numpy as np

from desktop_lm import places
from desktop_lm.analysis.vectors.maps import components
from desktop_lm.analysis.vectors.neighbours import nearest_rows
from desktop_lm.arrays import Floats, Ints
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.library.shelf import Entry
from desktop_lm.library.spaces import Table, open_space
from desktop_lm.runtime.vectors.space import Space

FILE = "map.npy"
LANDMARKS = 50_000
"""This many of the commonest words are laid out. Each of the rest is put beside its nearest."""
PERPLEXITY = 15
_GATHERING, _SETTLING = 75, 450  # steps
_AT_A_TIME = 256


def cached(entry: Entry, table: Table) -> Floats | None:
    """A model may bring its map along. Those made here are kept in `<home>/maps`."""
    for path in (entry.folder / FILE, _cache(entry, table)):
        if path.exists():
            points: Floats = np.load(path).astype(np.float32)
            return points
    return None


def lay_out(entry: Entry, table: Table, rows: Ints | None, job: Job) -> Floats:
    """Points (2, words) for all the words, or those in `rows`. Partial maps have the first few."""
    space = open_space(entry, table)
    points = layout_of(space, np.arange(len(space)) if rows is None else rows, job)
    if rows is None:
        (path := _cache(entry, table)).parent.mkdir(parents=True, exist_ok=True)
        with places.replacing(path) as draft:
            np.save(draft, points)
    return points


def layout_of(space: Space, rows: Ints, job: Job) -> Floats:
    if len(rows) < 5:
        raise UserError("t-SNE needs at least five words. Choose more, or use PCA.")
    units = space.units(rows[:LANDMARKS])
    points = _embed(units, job)
    placed = [points]
    scatter = np.random.default_rng(0).normal(0, points.std() / len(points) ** 0.5, (len(rows), 2))
    for first in range(len(units), len(rows), _AT_A_TIME):
        job.progress("Placing the rarer words", first, len(rows))
        part = slice(first, first + _AT_A_TIME)
        nearest = (space.matrix[rows[part]] @ units.T).argmax(axis=1)
        placed.append(points[nearest] + scatter[part])
    return np.concatenate(placed).T.astype(np.float32)


def _embed(units: Floats, job: Job) -> Floats:
    import openTSNE  # slow to load

    perplexity, cores = min(PERPLEXITY, (len(units) - 1) / 3), os.cpu_count() or 1
    rows, cosines = nearest_rows(
        Space("", [""] * len(units), units), np.arange(len(units)), int(3 * perplexity), job
    )
    index = openTSNE.nearest_neighbors.PrecomputedNeighbors(
        rows, np.sqrt(np.maximum(2 - 2 * cosines, 0))
    )
    affinities = openTSNE.affinity.PerplexityBasedNN(
        perplexity=perplexity, knn_index=index, n_jobs=cores
    )
    start = (units @ components(units[:10_000])[0].T).astype(float)
    start += np.random.default_rng(0).normal(0, 1e-6, start.shape)  # identical words must part
    done = 0

    def watch(_step: int, _error: float, points: Any) -> None:
        nonlocal done
        done += 15
        job.progress("Laying out the map", done, _GATHERING + _SETTLING)
        job.offer(lambda: np.array(points, np.float32).T)

    points = openTSNE.TSNEEmbedding(
        openTSNE.initialization.rescale(start - start.mean(axis=0)),
        affinities,
        n_jobs=cores,
        n_interpolation_points=2,  # a coarser grid of forces keeps as many neighbours
        callbacks=watch,
        callbacks_every_iters=15,
    )
    points.optimize(_GATHERING, exaggeration=12, momentum=0.8, inplace=True)
    points.optimize(_SETTLING, exaggeration=1, momentum=0.9, inplace=True)
    return np.array(points)


def _cache(entry: Entry, table: Table) -> Path:
    assert entry.manifest is not None
    return places.home() / "maps" / f"{entry.manifest.fingerprint}-{table}.npy"
