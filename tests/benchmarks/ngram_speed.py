"""N-grams beside KenLM: python -m tests.benchmarks.ngram_speed TRAIN TEST [ORDER...]

Both files hold one tokenised sentence a line. KenLM's programs must be on PATH, and its Python
module installed. Every time is that of a whole process.
"""

import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from desktop_lm.analysis.corpus.concordance import concordance
from desktop_lm.jobs import Job
from desktop_lm.library import corpora, indexes, shelf
from tests.benchmarks.timing import OURS, medians, report, run

SCORING = """import kenlm, sys
model = kenlm.Model(sys.argv[1])
print(sum(map(model.score, open(sys.argv[2], encoding="utf-8"))))"""


def race(train, test, order, scratch):
    arpa, binary, name = scratch / "kenlm.arpa", scratch / "kenlm.binary", f"n{order}"
    ours, peak = run(
        *OURS, "train", "ngram", train, "--split=whitespace", f"--order={order}", f"--name={name}"
    )
    theirs = run("lmplz", "-o", order, "-S", "2G", "--skip_symbols", "--arpa", arpa, source=train)[
        0
    ]
    theirs += run("build_binary", arpa, binary)[0]
    report(f"Training order {order}, in {peak:.2f} GB", {"ours": ours, "KenLM": theirs})
    rivals = {
        "ours": lambda _: run(*OURS, "perplexity", name, test),
        "KenLM's module": lambda _: run(sys.executable, "-c", SCORING, binary, test),
        "query": lambda _: run("query", "-v", "summary", binary, source=test),
    }
    report("Scoring", medians(rivals, 3))
    report("Reopening", medians({"ours": lambda _: shelf.load(name)}, 3))
    model = shelf.load(name)
    context = model.tokeniser.encode("it is one of the").ids
    report("A distribution", medians({"ours": lambda _: model.predict([context])}, 3))


def page(index, phrase, order, _):
    columns = concordance(index, index.phrase(phrase), order).columns
    return [cells[:40] for cells in columns.values()]


def main(train, test, orders, scratch):
    os.environ["DESKTOP_LM_HOME"] = str(scratch)
    for order in orders:
        race(train, test, order, scratch)
    start = time.perf_counter()
    index = indexes.open_index(corpora.stored()[0], indexes.Cutting.suiting("whitespace"), Job())
    report("Indexing", {"ours": time.perf_counter() - start})
    for phrase in ("the", "of the", "language"):
        for order in ("place", "left", "right"):
            uses = np.size(index.find(index.phrase(phrase)))
            work = partial(page, index, phrase, order)
            report(f"A page of {uses:,} uses of {phrase!r}, by {order}", medians({"ours": work}, 3))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], sys.argv[2], sys.argv[3:] or [5], Path(folder))
