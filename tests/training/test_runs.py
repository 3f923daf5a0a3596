"""Whole runs: what they learn, and how they stop, resume and fail."""

import os
import shutil
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from desktop_lm.analysis.files import perplexity_of_file
from desktop_lm.analysis.scoring import score
from desktop_lm.errors import UserError
from desktop_lm.jobs import Cancelled, Job
from desktop_lm.library import shelf
from desktop_lm.library.export import export_model
from desktop_lm.library.folder import open_model, verify
from desktop_lm.training import runs, train
from desktop_lm.training.add import add
from desktop_lm.training.history import ERRORS, History, Point, history_of
from desktop_lm.training.plans import Hardware, make_plan
from tests.support import STORY, TEXT, agreement, no_workers, recipe_for, train_here

SMALL = {"width": 32, "units": 32, "batch": 128, "seed": 3}
PAIR = ("The gulls near the boat call.", "The gulls near the boat calls.")


@pytest.fixture
def corpus(write):
    return write(agreement(3000))


def weights(entry):
    return (entry.folder / "weights-0.safetensors").read_bytes()


def test_only_a_hidden_layer_can_learn_what_farmers_and_cows_eat(write):
    facts = ["farmers eat steak", "cows eat hay", "farmers grow hay", "cows grow steak"]
    path = write("\n".join(facts * 100))

    def chances(kind):
        options = {"steps": 300, "context": 2, "dropout": 0, "seed": 1, "snapshots": False}
        model = open_model(train_here(kind, kind, [path], **options).folder)
        return [2 ** -score(model, fact).words.surprisal[-1] for fact in facts]

    assert min(chances("feed-forward")) > 0.9
    assert sum(chances("log-linear")) / 4 < 0.55


def test_an_lstm_learns_agreement_while_it_is_watched(corpus):
    seen = []
    pairs = (PAIR, ("The zebra calls.", "The zebra call."))
    entry = train_here(
        "a", "lstm", [corpus], Job(None, seen.append), steps=400, pairs=pairs, **SMALL
    )
    history, model = history_of(entry.folder), open_model(entry.folder)
    first, best = history.points[0], history.best
    assert [len(each.points) for each in seen] == list(range(1, len(history.points) + 1))
    assert best.held_out < history.baseline < first.held_out
    good, bad = (score(model, text).totals.surprisal for text in PAIR)
    assert list(best.preferences.values()) == [pytest.approx(bad - good), None]
    assert abs(first.preferences[" | ".join(PAIR)]) < 1 < 3 < bad - good
    assert best.sample.startswith("The ")
    assert entry.manifest.training.steps == best.step
    assert not runs.unfinished()


def test_the_baseline_is_the_ngram_model_of_the_same_tokens(corpus, write):
    valid = write(agreement(40, seed=1), "valid.txt")
    measure = {"valid": recipe_for("", "ngram", [valid]).corpora[0]}
    network = train_here("a", "log-linear", [corpus], steps=2, **measure)
    counted = train_here("b", "ngram", [corpus], order=5, like=str(network.folder), **measure)
    figure = counted.manifest.held_out.perplexity_per_token
    assert history_of(network.folder).baseline == pytest.approx(figure, rel=1e-4)
    totals = perplexity_of_file(open_model(network.folder), valid, Job())
    assert network.manifest.held_out.perplexity_per_token == totals.perplexity_per_token


def test_a_seed_repeats_a_run_even_if_it_is_paused(corpus):
    options = SMALL | {"steps": 60, "dropout": 0.2}
    straight = train_here("a", "lstm", [corpus], **options)
    job = Job(None, lambda history: history.points[-1].step > 20 and job.cancel())
    with pytest.raises(Cancelled):
        train_here("b", "lstm", [corpus], job, **options)
    assert 0.3 < runs.named("B").history.progress < 0.9
    assert weights(train_here("b", "lstm", [corpus], **options)) == weights(straight)
    assert weights(train_here("c", "lstm", [corpus], **options | {"seed": 4})) != weights(straight)


def test_stopping_keeps_the_best_model_and_not_the_last(write):
    job = Job(None, lambda history: history.progress > 0.6 and job.cancel())
    valid = recipe_for("", "ngram", [write(" ".join(reversed(TEXT.split())), "v.txt")]).corpora[0]
    with pytest.raises(Cancelled):
        train_here("a", "lstm", [STORY], job, steps=200, valid=valid, dropout=0, **SMALL)
    (run,) = runs.unfinished()
    history, so_far = run.history, run.so_far()
    assert so_far.name == "a so far"
    assert history.best.step < history.points[-1].step
    kept = weights(so_far)
    with no_workers():
        entry = train.resume(run, stop_here=True)
    assert weights(entry) == kept
    assert all(each.manifest.training.steps < history.best.step for each in entry.snapshots())


def test_a_time_budget_ends_the_run(corpus):
    entry = train_here("a", "gru", [corpus], minutes=0.02, epochs=10_000, **SMALL)
    last = history_of(entry.folder).points[-1]
    assert last.progress == 1
    assert 0 < last.tokens < 10_000 * entry.manifest.corpus.tokens


@pytest.mark.parametrize("name", ["gpt2", "llama", "lstm"])
def test_fine_tuning_starts_from_a_model_and_leaves_it_alone(folders, models, corpus, name):
    options = {"base": str(folders[name]), "steps": 30, "batch": 128, "learning_rate": 0.005}
    entry = train_here("a", "fine-tune", [corpus], **options)
    before = score(models[name], PAIR[0]).totals.surprisal
    assert score(open_model(entry.snapshots()[0].folder), PAIR[0]).totals.surprisal == (
        pytest.approx(before, rel=1e-5)
    )
    assert score(open_model(entry.folder), PAIR[0]).totals.surprisal < 0.8 * before
    assert entry.manifest.training.base == verify(folders[name], thorough=True).name


def test_a_fine_tuned_checkpoint_is_trained_further_as_gently_as_at_first(folders, corpus):
    first = train_here("a", "fine-tune", [corpus], base=str(folders["gpt2"]), steps=3)
    rates = []
    for base in (folders["gpt2"], first.folder, folders["transformer"]):
        recipe = recipe_for("b", "fine-tune", [corpus], base=str(base), steps=3)
        plan = make_plan(recipe, verify(base).tokeniser, 10_000, Hardware("cpu", False, 1e11))
        rates.append((plan.rate, plan.embedding_rate))
    assert rates[0] == rates[1] < rates[2]


def test_fine_tuning_never_measures_on_what_an_earlier_model_has_read(write, corpus):
    lines = [f"On day {n} the keeper wrote entry w{n} in the log." for n in range(300)]
    diary, options = write("\n".join(lines), "diary.txt"), {"steps": 2, "snapshots": False}
    first = train_here("a", "log-linear", [diary], **options)
    further = train_here("b", "fine-tune", [diary], base=str(first.folder), held_out=0.3, **options)
    assert history_of(further.folder).measured_tokens == history_of(first.folder).measured_tokens
    other = train_here("c", "fine-tune", [corpus], base=str(further.folder), **options)
    part = write("\n".join(lines[:25]), "part.txt")
    last = train_here("d", "fine-tune", [part], base=str(other.folder), **options).manifest
    assert last.held_out is None
    assert "has read all this text" in last.notes[0]


def test_a_trained_model_travels_as_one_file(folders, models, tmp_path):
    export_model(folders["lstm"], tmp_path / "a.dlm", Job())
    received = add(tmp_path / "a.dlm")
    assert score(open_model(received.folder), TEXT).totals == score(models["lstm"], TEXT).totals
    assert history_of(received.folder) == history_of(folders["lstm"])


@pytest.mark.parametrize(
    "text, options, message",
    [
        (" \n", {}, "no words"),
        ("... !", {"punctuation": False}, "no words"),
        ("Cats nap.", {}, "only 4 tokens.*Add more text"),
        (agreement(500), {"learning_rate": 500, "steps": 200}, "diverged.*learning rate"),
        (agreement(500), {"units": 16_000, "layers": 48}, "GB of memory.*smaller network"),
        (agreement(500), {"min_count": 9999}, "minimum count"),
        (agreement(500), {"order": 3}, "lstm has no setting order"),
        (agreement(500), {"dropout": 1.5}, "dropout must be from 0 to 0.9"),
        (agreement(500), {"weights": (1, 2)}, "each of the 1 corpora"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_failure_names_its_cause_and_leaves_nothing_behind(write, text, options, message):
    before = shelf.entries()
    with pytest.raises(UserError, match=message):
        train_here("a", "lstm", [write(text)], **options)
    assert (shelf.entries(), runs.unfinished()) == (before, [])


def test_a_full_disk_loses_nothing(corpus, monkeypatch):
    def fill(history):
        if history.progress > 0.5:
            monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))

    with pytest.raises(UserError, match=r"MB of disk.*Make room"):
        train_here("a", "lstm", [corpus], Job(None, fill), steps=40, **SMALL)
    monkeypatch.setattr(shutil, "disk_usage", psutil.disk_usage)
    assert train_here("a", "lstm", [corpus], steps=40, **SMALL).manifest.training.steps == 40


def test_a_run_survives_the_killing_of_its_worker_and_of_the_command(corpus):
    options = [f"--{key}={value}" for key, value in (SMALL | {"steps": 1500}).items()]
    command = [sys.executable, "-m", "desktop_lm", "train", "lstm", corpus, "--name=a", *options]
    before = shelf.entries()

    def running_past(progress):
        process = psutil.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ)
        while not ((run := runs.named("a")) and run.history.progress > progress):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.01)
        return process, process.children(recursive=True)

    process, children = running_past(0.05)
    with pytest.raises(UserError, match="another window or terminal"):
        train.resume(runs.named("a"))
    children[-1].kill()
    assert "stopped unexpectedly" in process.communicate()[1]
    process, children = running_past(0.4)
    process.kill()
    process.communicate()  # it returns once no process holds the pipe
    alive = psutil.wait_procs(children, timeout=3)[1]
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
    assert shelf.entries() == before
    with no_workers():
        resumed = train.resume(runs.named("a"))
    assert weights(resumed) == weights(train_here("b", "lstm", [corpus], steps=1500, **SMALL))


@pytest.mark.parametrize(
    ("measure", "curve", "best"),
    [("perplexity", [30, 20, 21], 1), (ERRORS, [30, 20, 21], 2), (ERRORS, [30, 20, 23], 1)],
)
def test_the_best_point_allows_for_the_noise_in_a_count_of_errors(measure, curve, best):
    """Of 400 answers, 20% wrong has a standard error of 2 points."""
    rest = {"tokens": 0, "seconds": 0, "progress": 0, "training": 0, "sample": ""}
    points = tuple(Point(step=step, held_out=own, **rest) for step, own in enumerate(curve))
    assert History(points=points, measure=measure, measured_tokens=400).best.step == best
