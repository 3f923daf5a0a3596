"""The library under kills, on a full disk, and shared by several processes. For Linux.

    python -m tests.trials.kills kills [--count 200] [--seed 0]
    python -m tests.trials.kills disk FOLDER    # on a small disk of its own, which gets filled
    python -m tests.trials.kills sharing [--count 10]

After each mishap, all that the library had must be intact, and whatever is new must be whole. The
job is then done again, and must leave the very files that it leaves when nothing goes wrong.
"""

import argparse
import hashlib
import importlib
import multiprocessing
import os
import random
import re
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

_ROOT = tempfile.TemporaryDirectory()
ROOT = Path(_ROOT.name)
os.environ |= {"XDG_DATA_HOME": str(ROOT / "trash"), "OMP_NUM_THREADS": "1"}

from desktop_lm import places  # noqa: E402
from desktop_lm.analysis.scoring import score  # noqa: E402
from desktop_lm.errors import UserError, explain  # noqa: E402
from desktop_lm.jobs import Cancelled, Job  # noqa: E402
from desktop_lm.library import corpora, indexes, making, shelf, unit_names  # noqa: E402
from desktop_lm.library.export import export_model  # noqa: E402
from desktop_lm.library.folder import verify  # noqa: E402
from desktop_lm.text.tables import save_table  # noqa: E402
from desktop_lm.training import add, runs, train, worker  # noqa: E402
from desktop_lm.training.recipe import Recipe  # noqa: E402
from tests.support import agreement  # noqa: E402
from tests.trials.forks import Child, in_child  # noqa: E402

SMALL = {"width": 16, "units": 16, "batch": 128, "steps": 12, "snapshots": False}
CHANGES = ("os.mkdir", "os.rename", "os.remove", "os.rmdir")


def as_a_worker_would(function, *arguments, job):
    """In this process, which has PyTorch loaded."""
    try:
        return worker.run_aside(function, *arguments, job=job)
    except Cancelled:
        raise
    except Exception as error:
        raise UserError(explain(error)) from error


def has(name):
    return name in [entry.name for entry in shelf.entries()]


def adding(file):
    return lambda: has("New") or add.add(ROOT / file, "New")


def training(kind, name="New", job=None, **options):
    options |= {} if kind == "ngram" else {"seed": 1}
    recipe = Recipe(name=name, kind=kind, corpora=("gulls",), **options)
    return lambda: (has(name) and not runs.named(name)) or train.train(recipe, job)


def saving(name):
    return lambda: export_model(shelf.find("Old").folder, places.home() / "mine" / name, Job())


def saving_table(name):
    return lambda: save_table([{"n": range(3000)}], places.home() / "mine" / name, "")


JOBS = {
    "import an archive": adding("model.dlm"),
    "import ARPA": adding("model.arpa"),
    "import vectors": adding("vectors.txt"),
    "import a corpus": lambda: corpora.add_files([ROOT / "other.txt"], None, Job()),
    "index a corpus": lambda: indexes.build(corpora.find("gulls"), indexes.Cutting(), Job()),
    "train n-grams": training("ngram"),
    "train vectors": training("skipgram", width=16, epochs=1),
    "train an LSTM on": training("lstm", "Paused", **SMALL),
    "mix": lambda: has("New") or making.mix(*[shelf.find("Old")] * 2, 0.5, "New", Job()),
    "save over an archive": saving("old.dlm"),
    "save over ARPA": saving("old.arpa"),
    "save over a table": saving_table("old.csv"),
    "save over a workbook": saving_table("old.xlsx"),
    "name a unit": lambda: unit_names.set_name(shelf.find("Old").manifest, 0, 1, "plural"),
    "rename": lambda: has("New") or shelf.rename(shelf.find("Old"), "New"),
    "delete a model": lambda: has("Old") and shelf.delete(shelf.find("Old")),
    "delete a corpus": lambda: (own := corpora.find("gulls")) and corpora.delete(own),
    "discard a run": lambda: (run := runs.named("Paused")) and run.discard(),
}
SLOW = {"train an LSTM from the start": training("lstm", **SMALL)}


def furnish():
    """A library with a model, a corpus, a paused run, a unit's name, and the user's own files."""
    for name, seed in (("gulls", 0), ("other", 1)):
        (ROOT / f"{name}.txt").write_text(agreement(2000, seed))
    corpora.add_files([ROOT / "gulls.txt"], None, Job())
    old = training("ngram", "Old")()
    for name in ("model.dlm", "model.arpa"):
        export_model(old.folder, ROOT / name, Job())
    (ROOT / "vectors.txt").write_text("".join(f"w{n} {n}.5 1.5 2.5\n" for n in range(5000)))
    unit_names.set_name(old.manifest, 0, 0, "quotation")
    (places.home() / "mine").mkdir()
    for ending in ("dlm", "arpa", "csv", "xlsx"):
        (places.home() / "mine" / f"old.{ending}").write_text("earlier work")
    job = Job(None, lambda history: history.points[-1].step > 6 and job.cancel())
    with suppress(Cancelled):
        training("lstm", "Paused", job, **SMALL)()


def contents():
    """What the user has, by name, each checked against its own checksums."""
    found = {}
    for entry in shelf.entries():
        if not entry.is_starter:
            assert entry.name not in found, f"{entry.name} is there twice"
            found[entry.name] = verify(entry.folder, thorough=True).fingerprint
    for corpus in corpora.stored():
        text = (corpus.folder / "0.txt").read_bytes()
        assert hashlib.sha256(text + b"\0").hexdigest() == corpus.sha256
        if indexes.is_indexed(corpus, indexes.Cutting()):
            found["index"] = indexes.Index(corpus, indexes.Cutting()).size
        found[corpus.name] = corpus.sha256
    for path in (*places.home().glob("mine/old.*"), *places.home().glob("unit-names/[!.]*")):
        # A workbook has the time in it, so only its beginning and its end are compared.
        data = path.read_bytes()
        found[path.name] = (data[:4], data[-22:-18]) if path.suffix == ".xlsx" else data
    for run in runs.unfinished():
        if run.checked_recipe().name == "Paused":
            assert run.history.points[-1].step > 6, "the run has lost ground"
            found.setdefault("Paused", "in training")
    return found


def listing():
    """Every file and folder, without the random parts of names."""
    with shelf.workshop():  # the next piece of work clears up
        runs.unfinished()
    names = (str(path.relative_to(places.home())) for path in places.home().rglob("*"))
    return sorted(re.sub(r"^(models/\w+)-\w{6}", r"\1", name) for name in names)


def restore():
    shutil.rmtree(places.home(), ignore_errors=True)
    shutil.copytree(ROOT / "furnished", places.home())


def watched(job, started=None, fatal=0):
    """Gives the job's seconds and its number of changes to the disk. Dies before one, if asked."""
    changes = 0

    def count(event, arguments):
        nonlocal changes
        if event in CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            changes += 1
            if changes == fatal:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count)
    began = time.monotonic()
    if started:
        started.set()
    job()
    return time.monotonic() - began, changes


def rehearse(job):
    restore()
    before, (seconds, changes) = in_child(contents), in_child(watched, job)
    return seconds, changes, (before, in_child(contents), in_child(listing))


def recover(job, before, after, files):
    now = contents()
    assert now in (before, after), f"neither old nor new: {now.keys()}"
    job()
    assert contents() == after, "doing it again gives another result"
    assert listing() == files, f"litter: {set(listing()) ^ set(files)}"


def report(name, job, expected):
    kind, result = Child(recover, job, *expected).outcome()
    if kind != "done":
        print(f"FAULT after {name}: {result}")
    return kind != "done"


def kills(count, seed):
    """Every other kill comes at a random time; the rest, just before a random change."""
    draw, jobs = random.Random(seed), JOBS | SLOW
    rehearsed = {name: rehearse(job) for name, job in jobs.items()}
    weights = [(1 + 3 * name.startswith("train")) if name in JOBS else 0.4 for name in jobs]
    landed, faults = Counter(), 0
    while landed.total() < count:
        (name,) = draw.choices(list(jobs), weights)
        seconds, changes, expected = rehearsed[name]
        restore()
        started, is_timed = multiprocessing.Event(), landed.total() % 2
        fatal = 0 if is_timed else draw.randint(1, changes)
        child = Child(watched, jobs[name], started, fatal)
        if is_timed and started.wait():
            time.sleep(draw.uniform(0, seconds))
            child.process.kill()
        if child.outcome() == ("died", -signal.SIGKILL):  # and did not finish first
            landed[name] += 1
            faults += report(f"{name}, change {fatal}", jobs[name], expected)
    print(*(f"{number:4} {name}" for name, number in landed.items()), sep="\n")
    print(f"{landed.total()} kills, {faults} faults")
    return faults


def full_disk(folder):
    """Each job with no room at all, and then with more and more, until it succeeds."""
    if shutil.disk_usage(folder).total > 200e6:
        sys.exit("This fills the disk. Give it one of under 200 MB, such as a tmpfs.")
    ballast, messages, faults = folder / "ballast", Counter(), 0
    for name, job in JOBS.items():
        expected, room, kind = rehearse(job)[2], 0, "refused"
        while kind == "refused":
            restore()
            ballast.write_bytes(bytes(max(shutil.disk_usage(folder).free - room, 0)))
            kind, message = Child(watched, job).outcome()
            ballast.unlink()
            if kind != "done":
                messages[re.sub(r"[\d.]+ [kMG]?B", "N MB", str(message))] += 1
                faults += kind != "refused" or "disk" not in message
            faults += report(f"{name}, with {room} bytes free", job, expected)
            room += 4096 * (1 + room // 20_000)
    print(*(f"{number:4} {message}" for message, number in messages.items()), sep="\n")
    print(f"{messages.total()} times the disk was full, {faults} faults")
    return faults


def sharing(count):
    """Four processes set off at the same moment. Each must succeed, or say why it cannot."""

    def adding_and_renaming(_):
        shelf.rename(add.add(ROOT / "model.dlm"), "New")

    def deleting_or_reading(number):
        if number < 2:
            return has("Old") and shelf.delete(shelf.find("Old"))
        model = shelf.load("Old")
        return [score(model, f"The gull waits {n}.") and shelf.entries() for n in range(5)] and None

    def names():
        return len(unit_names.names_of(shelf.find("Old").manifest))

    races = [  # what each does, and what must hold afterwards
        (lambda _: add.add(ROOT / "model.dlm"), lambda: has("Old (5)")),
        (adding_and_renaming, lambda: has("New")),
        (lambda _: JOBS["import a corpus"](), lambda: len(corpora.stored()) == 2),
        (lambda _: JOBS["index a corpus"](), lambda: "index" in contents()),
        (lambda _: JOBS["train n-grams"](), lambda: has("New") and not has("New (2)")),
        (lambda _: JOBS["train an LSTM on"](), lambda: has("Paused") and not has("Paused (2)")),
        (
            lambda n: unit_names.set_name(shelf.find("Old").manifest, 1, n, "x"),
            lambda: names() == 5,
        ),
        (deleting_or_reading, lambda: not has("Old")),
    ]
    messages, faults = Counter(), 0
    for work, holds in races * count:
        restore()
        line = multiprocessing.Barrier(4)
        children = [Child(lambda work=work, line=line: work(line.wait())) for _ in range(4)]
        for kind, message in [child.outcome() for child in children]:
            messages[kind if kind == "done" else f"{kind}: {message}"] += 1
            faults += kind not in ("done", "refused")
        faults += Child(lambda holds=holds: contents() and holds()).outcome() != ("done", True)
    print(*(f"{number:4} {message}" for message, number in messages.items()), sep="\n")
    print(f"{len(races) * count} races, {faults} faults")
    return faults


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("trial", choices=["kills", "disk", "sharing"])
    parser.add_argument("folder", type=Path, nargs="?", default=ROOT)
    parser.add_argument("--count", type=int)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    for module in ("loop", "export", "finish", "vectors.learning"):  # once, for every child
        importlib.import_module(f"desktop_lm.training.{module}")
    for module in ("torch._dynamo", "chardet", "filelock", "xlsxwriter"):
        importlib.import_module(module)
    train.run_in_worker = as_a_worker_would
    os.environ["DESKTOP_LM_HOME"] = str(ROOT / "furnished")
    in_child(furnish)
    with tempfile.TemporaryDirectory(dir=asked.folder) as own:
        os.environ["DESKTOP_LM_HOME"] = f"{own}/home"
        if asked.trial == "kills":
            return kills(asked.count or 200, asked.seed)
        return full_disk(asked.folder) if asked.trial == "disk" else sharing(asked.count or 10)


if __name__ == "__main__":
    sys.exit(bool(main()))
