"""The packaged app's start against the source's, under X11: python frozen_start.py APP

Each is timed from its launch until its window is on screen. The window waits for its first colours
before it shows. Use a bare display: xvfb-run python frozen_start.py dist/desktop-lm/desktop-lm
"""

import compileall
import ctypes
import os
import statistics
import subprocess
import sys
import tempfile
import time

import psutil

import desktop_lm

ROUNDS = 9
SUBSTRUCTURE_NOTIFY_MASK, MAP_NOTIFY = 1 << 19, 19  # from X.h

x11 = ctypes.CDLL("libX11.so.6")
x11.XOpenDisplay.restype, x11.XDefaultRootWindow.restype = ctypes.c_void_p, ctypes.c_ulong


def start(command, display):
    """Seconds by the clock, and of processor time."""
    event = (ctypes.c_int * 48)()  # an XEvent, whose first field is its type
    x11.XSync(display, True)  # forgets the last window's events
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"DESKTOP_LM_HOME": home, "QT_QPA_PLATFORM": "xcb"}
        began = time.perf_counter()
        with subprocess.Popen(command, env=environment) as app:
            while event[0] != MAP_NOTIFY:
                if x11.XPending(display):
                    x11.XNextEvent(display, event)
                elif app.poll() is None:
                    time.sleep(0.002)
                else:
                    sys.exit(f"{command[0]} ended without a window.")
            seconds = time.perf_counter() - began, sum(psutil.Process(app.pid).cpu_times()[:4])
            app.kill()
    return seconds


def main(app):
    compileall.compile_dir(desktop_lm.__path__[0], quiet=1)  # as start.py does
    display = ctypes.c_void_p(x11.XOpenDisplay(None) or sys.exit("There is no X11 display."))
    root = ctypes.c_ulong(x11.XDefaultRootWindow(display))
    x11.XSelectInput(display, root, ctypes.c_long(SUBSTRUCTURE_NOTIFY_MASK))
    rivals = [app], [sys.executable, "-m", "desktop_lm"]
    rounds = [[start(command, display) for command in rivals] for _ in range(ROUNDS + 1)][1:]
    for index, measure in enumerate(("clock", "processor")):
        ours, source = (statistics.median(each[n][index] for each in rounds) for n in (0, 1))
        print(f"{measure}: packaged {ours:.2f} s, source {source:.2f} s ({ours / source:.2f}x)")


if __name__ == "__main__":
    main(sys.argv[1])
