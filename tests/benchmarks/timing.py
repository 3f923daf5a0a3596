"""Timing rivals in turn, so that a machine's moods fall on all of them alike."""

import statistics
import time

from desktop_lm.errors import UserError
from desktop_lm.library import shelf
from desktop_lm.training.add import add

GPT2 = "openai-community/gpt2"


def gpt2():
    """The library's GPT-2, which is downloaded if it is not there."""
    try:
        return shelf.find("GPT-2")
    except UserError:
        return add(GPT2)


def medians(rivals, rounds=7):
    """Each rival is called with the round's number; round 0 only warms up."""
    seconds = {name: [] for name in rivals}
    for number in range(rounds + 1):
        for name, run in rivals.items():
            time.sleep(0.3)  # lets the last rival's threads stop spinning
            start = time.perf_counter()
            run(number)
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}


def report(task, seconds):
    """The first entry is ours."""
    (_, ours), *others = seconds.items()
    ratios = "".join(f"  {name} {1000 * t:,.0f} ms ({t / ours:.2f}x)" for name, t in others)
    print(f"{task}: {1000 * ours:,.0f} ms{ratios}", flush=True)
