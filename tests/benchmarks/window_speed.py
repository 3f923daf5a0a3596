"""Start-up, stalls and memory of the real window: window_speed NOVEL"""

import subprocess
import sys
import time
from pathlib import Path

import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from desktop_lm.gui import application
from desktop_lm.gui.runner import Runner
from desktop_lm.gui.window import Window
from tests.benchmarks.timing import GPT2, checkpoint, medians, report

EMPTY = """
import os, onnxruntime, pyqtgraph
from PySide6.QtWidgets import QApplication, QMainWindow
class Window(QMainWindow):
    def paintEvent(self, event):
        os._exit(0)
application = QApplication([])
window = Window()
window.resize(1360, 800)
window.show()
application.exec()
"""
OURS = """
import os
from desktop_lm.__main__ import main
from desktop_lm.gui.widgets.coloured_text import ColouredText
paint = ColouredText.paintEvent
def paint_and_leave(editor, event):
    paint(editor, event)
    if editor.boxes_in_view():
        os._exit(0)
ColouredText.paintEvent = paint_and_leave
main()
"""


def wait(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


class Session:
    """A timer that should fire every 2 ms shows how long the event loop was held up."""

    def __init__(self):
        self.window, self.longest, self.last = Window(), 0, 0
        self.editor = self.window.text_area.editor
        self.window.show()
        self.timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer, timeout=self.tick)
        self.timer.start()
        wait(500)

    def tick(self):
        now = time.perf_counter()
        self.longest, self.last = max(self.longest, now - self.last), now

    def is_idle(self):
        busy = any(runner.is_busy for runner in self.window.findChildren(Runner))
        return not busy and not self.editor.is_loading

    def is_coloured(self):
        boxes, marks = self.editor.boxes_in_view(), self.editor.marks
        return boxes and all(marks.values[box.index] >= 0 for box in boxes)

    def measure(self, name, act, until):
        self.longest, self.last = 0, (start := time.perf_counter())
        act()
        wait(10)
        while not until():
            wait(10)
        print(
            f"{name}: {time.perf_counter() - start:.2f} s, longest stall "
            f"{1000 * self.longest:.0f} ms, {psutil.Process().memory_info().rss / 1e6:.0f} MB",
            flush=True,
        )

    def type(self):
        for character in " The old man the boats, while it rains.":
            QTest.keyClick(self.editor, character)
            wait(100)

    def scroll(self):
        bar = self.editor.verticalScrollBar()
        for step in range(120):
            bar.setValue(bar.value() + 3 if step < 100 else bar.maximum() * (step - 99) // 22)
            wait(16)


def main(novel):
    rivals = {
        name: lambda _, script=script: subprocess.run([sys.executable, "-c", script], check=True)
        for name, script in (("ours", OURS), ("an empty window", EMPTY))
    }
    report("From start to a coloured example", medians(rivals))

    entry, qt = checkpoint(GPT2), QApplication([])
    application.prepare(qt)
    session = Session()
    window, measure, idle = session.window, session.measure, session.is_idle
    measure("Typing, trigram", session.type, idle)
    measure("Opening GPT-2", lambda: window.workspace.choose([entry]), idle)
    measure("Typing, GPT-2", session.type, idle)
    window.tabs.setCurrentIndex(1)
    window.generate.length.setValue(200)
    measure("Generating 200 tokens", window.generate.write_or_stop, idle)
    window.tabs.setCurrentIndex(0)

    def is_open():
        return len(session.editor.text) > 100_000 and session.is_coloured()

    measure(
        "Opening the novel, to its first colours",
        lambda: window.text_area.open_file(novel),
        is_open,
    )
    measure("Scrolling it", session.scroll, session.is_coloured)
    session.editor.move_to(session.editor.offsets_in_view()[0])
    measure("Typing in it", session.type, lambda: window.workspace.is_current)
    window.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
