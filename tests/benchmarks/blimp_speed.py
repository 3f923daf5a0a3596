"""GPT-2 in float32 on BLiMP paradigms, beside CTranslate2 and minicons.

python -m tests.benchmarks.blimp_speed PARADIGM.jsonl...

Each rival has a model open, and starts from the sentences; ours starts from the file, and ends
with its table of accuracies. The peers have the best of several batch sizes.
"""

import math
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from desktop_lm.analysis.experiments import analyses, layouts, running
from desktop_lm.analysis.experiments.files import read_suites
from desktop_lm.analysis.experiments.suite import Options
from desktop_lm.jobs import Job
from desktop_lm.library import shelf
from tests.benchmarks.timing import GPT2, checkpoint


def timed(work, *arguments):
    time.sleep(0.3)
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def main(paths):
    import ctranslate2
    from minicons import scorer

    entry = checkpoint(GPT2)
    model, slow = shelf.load(entry.folder), scorer.IncrementalLMScorer(GPT2, "cpu")
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(GPT2).convert(folder, force=True)
        fast = ctranslate2.Generator(folder, compute_type="float32", intra_threads=os.cpu_count())

    def ours(path):
        suites = [layouts.build(each, Options()) for each in read_suites(path, Job())]
        results = running.run(running.prepare(suites, [entry], Options()), Job(), lambda _: model)
        analyses.analyse(results, "accuracy")
        return suites[0].texts, results.scores[0, 0].total

    def by_ctranslate2(texts, size):
        pieces = [[slow.tokenizer.bos_token, *slow.tokenizer.tokenize(each)] for each in texts]
        return [
            -sum(each.log_probs) / math.log(2)
            for each in fast.score_batch(pieces, max_batch_size=size)
        ]

    def by_minicons(texts, size):
        return [
            -score
            for first in range(0, len(texts), size)
            for score in slow.sequence_score(
                texts[first : first + size],
                reduction=lambda x: x.sum().item(),
                base_two=True,
                bos_token=True,
            )
        ]

    _, (texts, _) = timed(ours, paths[0])
    peers = {"CTranslate2": by_ctranslate2, "minicons": by_minicons}
    sizes = {
        name: min((16, 32, 64, 128), key=lambda size: timed(peer, texts[:256], size)[0])
        for name, peer in peers.items()
    }
    totals = dict.fromkeys(("ours", *peers), 0.0)
    for path in paths:
        seconds, (texts, scores) = timed(ours, path)
        totals["ours"] += seconds
        print(f"{path.stem}: {len(texts) / seconds:.0f} sentences/s", end="")
        for name, peer in peers.items():
            theirs, own = timed(peer, texts, sizes[name])
            totals[name] += theirs
            print(
                f"  {name} {theirs / seconds:.2f}x (within {np.abs(scores - own).max():.4f} bits)",
                end="",
            )
        print(flush=True)
    print(
        "In all:",
        *(f"{name} {totals[name] / totals['ours']:.2f}x (batch {sizes[name]})" for name in peers),
    )


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
