"""A transformer on each GPU beside the processor: python -m tests.benchmarks.gpu_speed MODEL"""

import os
import sys

import numpy as np

from desktop_lm.jobs import Job
from desktop_lm.library import shelf
from desktop_lm.runtime.gpu.providers import gpus
from desktop_lm.runtime.gpu.trial import compare
from desktop_lm.runtime.model import Passages, role_of
from tests.benchmarks.timing import medians, report


def main(name):
    os.environ["DESKTOP_LM_DEVICE"] = "cpu"
    usual = shelf.load(name)
    is_masked = role_of(usual) == "fills"
    length = min(24 if is_masked else 512, usual.window - 1)
    texts = np.random.default_rng(0).integers(usual.outputs, size=(9, length))
    print(f"{usual.name}, {os.cpu_count()} cores; GPUs: {[gpu.name for gpu in gpus()]}")

    def score(model, number):
        ids = texts[number]
        return model.score(Passages(ids, np.arange(length), ids >= 0), Job())["surprisal"]

    def steps(model, number):
        for end in range(8, min(72, length)):
            model.predict([texts[number][:end]])

    for gpu in gpus():
        parts = usual.name, usual.tokeniser, usual.scope, usual.settings, usual.folder
        model = type(usual)(*parts, gpu)
        gap = np.abs(score(model, 8) - score(usual, 8)).max()
        print(f"{gpu.name}: at most {gap:.5f} bits apart; {compare(model, usual)}")
        for task, work in ((f"Scoring {length} tokens", score), ("64 steps", steps))[
            : 2 - is_masked
        ]:
            rivals = {
                each.device: lambda n, m=each, work=work: work(m, n) for each in (model, usual)
            }
            report(task, medians(rivals, 5))


if __name__ == "__main__":
    main(sys.argv[1])
