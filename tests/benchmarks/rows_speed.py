"""A long experiment in the real window: python -m tests.benchmarks.rows_speed MODEL ROWS"""

import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

from desktop_lm.gui import application
from desktop_lm.gui.runner import Runner
from desktop_lm.gui.window import Window
from desktop_lm.library import shelf
from tests.benchmarks.inside_speed import Watch
from tests.support import agreement


def main(model, count, path):
    lines = (f"{each},{each.replace('The', 'A')}" for each in agreement(count).split("\n"))
    path.write_text("good,bad\n" + "\n".join(lines))
    application.prepare(QApplication([]))
    (window := Window()).show()
    window.show_panel(window.experiments)
    desk = window.experiments.desk

    def watch(task, holds=lambda: not any(r.is_busy for r in window.findChildren(Runner))):
        start = time.perf_counter()
        (seen := Watch()).until(holds)
        took = time.perf_counter() - start
        print(f"{task}: {took:.1f} s, stall {1000 * seen.stall:.0f} ms, {seen.memory / 1e6:.0f} MB")

    desk.lab.others = []
    window.workspace.choose([shelf.find(model)])
    desk.lab.open([path])
    watch("Opening")
    desk.run_button.click()
    for quarter in (3, 2, 1, 0):
        left = quarter * count // 2
        watch("A quarter", lambda left=left: desk.lab.results and desk.lab.results.left <= left)
    desk.show_page("scores")
    watch("All scores")
    table, start = desk.results.table, time.perf_counter()
    for place in range(0, count, count // 100):
        table.verticalScrollBar().setValue(place)
        table.viewport().repaint()
    print(f"A frame of scrolling: {10 * (time.perf_counter() - start):.1f} ms")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], int(sys.argv[2]), Path(folder, "pairs.csv"))
