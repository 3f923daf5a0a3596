"""Interrupt a model's download from a stand-in hub: python -m tests.trials.cut_downloads [APP]

At three points the connection is dropped, Ctrl+C is pressed, or the app is killed. The library must
be as it was each time, and an unbroken download must then work.
"""

import itertools
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from desktop_lm.gui.self_test import write_checkpoint
from tests.hub_server import hub
from tests.packaging.bad_line import bad_line

ENDS = {"dropped": None, "Ctrl+C": signal.SIGINT, "killed": signal.SIGKILL}


def main(app, scratch, patch):
    def listed():
        return subprocess.check_output([*app, "list"], text=True)

    home, served = scratch / "home", scratch / "checkpoint"
    served.mkdir()
    write_checkpoint(served, width=256)
    size = sum(path.stat().st_size for path in served.iterdir())
    patch.setenv("DESKTOP_LM_HOME", str(home))
    before, adding = listed(), [*app, "add", "someone/tiny"]
    with hub(served, patch):
        port = int(os.environ["HF_ENDPOINT"].rpartition(":")[2])
        for budget, (name, end) in itertools.product((100, 3_000, size * 9 // 10), ENDS.items()):
            with bad_line(port, budget, hangs=bool(end)) as (address, spent):
                environment = os.environ | {"HF_ENDPOINT": address}
                process = subprocess.Popen(adding, env=environment, stderr=subprocess.PIPE)
                assert spent.wait(300)
                if end:
                    process.send_signal(end)
                said = process.communicate()[1].decode().strip()
            left = sum(path.stat().st_size for path in home.rglob("*") if path.is_file())
            print(f"{name} at {budget:,} bytes: exit {process.returncode}, {left:,} left. {said}")
            assert process.returncode and listed() == before and "Traceback" not in said
        subprocess.run(adding, check=True)
    assert len(listed().splitlines()) == len(before.splitlines()) + 1
    print("Scratch files now:", sum(path.is_file() for path in home.glob("unfinished/**/*")))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        main(sys.argv[1:] or [sys.executable, "-m", "desktop_lm"], Path(folder), patch)
