"""t-SNE of a model's 20,000 commonest words against openTSNE: tsne_speed MODEL"""

import sys
import time

import numpy as np
import openTSNE
from scipy.spatial import KDTree

from desktop_lm.analysis.vectors.neighbours import nearest_rows
from desktop_lm.jobs import Job
from desktop_lm.library import shelf
from desktop_lm.library.spaces import open_space
from desktop_lm.runtime.vectors.space import Space
from desktop_lm.training.worker import run_in_worker

if __name__ == "__main__":
    entry, rows = shelf.find(sys.argv[1]), np.arange(20_000)
    units = open_space(entry).units(rows)
    true, _ = nearest_rows(Space("", [""] * len(rows), units), rows, 10, Job())
    function = "desktop_lm.analysis.vectors.tsne:lay_out"
    for name, lay_out in {
        "ours, starting the worker included": lambda: (
            run_in_worker(function, entry, "input", rows, job=Job()).T
        ),
        "openTSNE's defaults": lambda: openTSNE.TSNE().fit(units),
        "the same on every core": lambda: openTSNE.TSNE(n_jobs=-1).fit(units),
    }.items():
        started = time.perf_counter()
        points = np.asarray(lay_out())
        seconds, near = time.perf_counter() - started, KDTree(points).query(points, 11)[1][:, 1:]
        kept = (near[:, :, None] == true[:, None, :]).any(axis=2).mean()
        print(f"{name}: {seconds:.1f} s, keeping {kept:.1%} of the 10 nearest", flush=True)
