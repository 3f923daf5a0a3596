"""GPT-2's 144 heads on 512 tokens, in the real window, against transformers; and unit search.

python -m tests.benchmarks.inside_speed NOVEL
"""

import multiprocessing
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import psutil
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from desktop_lm.analysis.files import read_book
from desktop_lm.gui import application
from desktop_lm.gui.runner import Runner
from desktop_lm.gui.window import Window
from desktop_lm.library import shelf
from tests.benchmarks.timing import GPT2, checkpoint, medians, report


@cache
def peer():
    import transformers

    return transformers.AutoModelForCausalLM.from_pretrained(GPT2, attn_implementation="eager")


def theirs(ids, with_head):
    """In a process of its own, so that the window's memory is the window's alone."""
    import torch

    with torch.inference_mode():
        (peer() if with_head else peer().transformer)(torch.tensor([ids]), output_attentions=True)


class Watch:
    """Runs the window until something holds, and notes its longest stall and most memory."""

    def __init__(self):
        self.stall = self.memory = 0

    def until(self, holds):
        loop, timer, last = QEventLoop(), QTimer(interval=2), [time.perf_counter()]

        def tick():
            self.stall = max(self.stall, time.perf_counter() - last[0])
            self.memory = max(self.memory, psutil.Process().memory_info().rss)
            last[0] = time.perf_counter()
            if holds():
                loop.quit()

        timer.timeout.connect(tick)
        timer.start()
        loop.exec()

    def report(self, what):
        print(f"{what}: stall {1000 * self.stall:.0f} ms, {self.memory / 1e6:,.0f} MB", flush=True)
        self.stall = self.memory = 0


def main(novel):
    app = QApplication([])
    application.prepare(app)
    entry, window, watch = checkpoint(GPT2), Window(), Watch()
    window.show()
    workspace, editor = window.workspace, window.text_area.editor

    def settle():
        runners = window.findChildren(Runner)
        watch.until(lambda: not editor.is_loading and not any(each.is_busy for each in runners))

    workspace.refresh_library(entry.folder)
    settle()
    watch.stall = 0
    window.show_panel(window.inside)
    desk = window.inside.desk
    view = desk.show_view("One head")
    desk.bench.follow()
    settle()
    watch.report("Opening the panel")
    tokeniser, book = desk.bench.reading.model.tokeniser, read_book(novel, "bpe").text
    starts = [book.index(" ", 20_000 * (n + 1)) + 1 for n in range(8)]
    tokens = [tokeniser.encode(book[start : start + 4_000]) for start in starts]
    texts = [book[at : at + own.spans[510, 1]] for at, own in zip(starts, tokens, strict=True)]
    ids = [[tokeniser.start, *own.ids[:511].tolist()] for own in tokens]

    def ours(number):
        before = view.matrix.grid
        editor.load(texts[number])
        watch.until(lambda: view.matrix.grid is not before)
        window.repaint()
        assert len(desk.heads.surveying.answer.attended.steps.steps) == 512

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        rivals = {
            "ours": ours,
            "transformers": lambda n: pool.submit(theirs, ids[n], True).result(),
            "without its output layer": lambda n: pool.submit(theirs, ids[n], False).result(),
        }
        report("From a new text to 144 heads on screen", medians(rivals))
    watch.report("Meanwhile")
    for level in ("words", "pieces"):
        workspace.set_options(level=level)
        settle()
        frames = []
        for head in range(0, 144, 5):
            started = time.perf_counter()
            desk.heads.choose(*divmod(head, 12))
            app.processEvents()
            frames.append(1000 * (time.perf_counter() - started))
        print(
            f"Changing head, by {level}: {statistics.median(frames):.1f} ms, at most "
            f"{max(frames):.1f}"
        )

    desk.show_view("Traces")
    for name in ("Austen LSTM", "War and Peace LSTM", "GPT-2"):
        workspace.choose([shelf.find(name)])
        desk.bench.search_in(novel)
        settle()
        watch.stall, watch.memory, started = 0, 0, time.perf_counter()
        desk.units.finder.button.click()
        watch.until(lambda: desk.units.finder.search.answer)
        first = time.perf_counter() - started
        watch.until(lambda: desk.units.finder.search.progress.done > 0.25 * len(book))
        early = watch.memory
        settle()
        watch.report(
            f"Searching {name}: first ranking {first:.1f} s, all "
            f"{time.perf_counter() - started:.0f} s, "
            f"{early / 1e6:,.0f} MB after a quarter"
        )
    window.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
