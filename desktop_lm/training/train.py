"""Training a model: what the window, the commands and scripts call.

A run has three stages: prepare the text, train, and finish.
Whichever is cut short is taken up again where it had got to.
"""

import random
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec

from desktop_lm import places
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.library import catalogue, corpora, shelf
from desktop_lm.library.manifest import read_manifest
from desktop_lm.training import runs
from desktop_lm.training.recipe import TASKS, VECTOR_KINDS, Recipe
from desktop_lm.training.runs import Run
from desktop_lm.training.worker import run_aside, run_in_worker

_KEPT_APART = 4


def add_corpus(
    source: str | Path | Sequence[Path], column: str | None = None, job: Job | None = None
) -> corpora.Corpus:
    """Files or folders, which are stored if they are new; or the name of a stored corpus."""
    paths = [Path(source).expanduser()] if isinstance(source, str | Path) else list(source)
    if isinstance(source, str) and not (source and paths[0].exists()):
        item = catalogue.find(source)
        if known := corpora.find(source) or (item and catalogue.corpus_of(item)):
            return known
        if item and item.is_text:
            raise UserError(f"{item.name} is not in the library yet: desktop-lm add {item.id}")
        raise UserError(f'There is no file, folder or corpus called "{source}".')
    stored: corpora.Corpus = run_aside(
        "desktop_lm.library.corpora:add_files", paths, column, job=job or Job()
    )
    return stored


def grouped(paths: Sequence[Path]) -> list[list[Path]]:
    """A few files are each a corpus, and can be weighted. Many are the chapters of one."""
    return [[path] for path in paths] if len(paths) <= _KEPT_APART else [list(paths)]


def train(recipe: Recipe, job: Job | None = None) -> shelf.Entry:
    """Train a model and put it in the library. A run of this recipe that was cut short goes on."""
    earlier = runs.named(recipe.name)
    if earlier and earlier.recipe == _settled(recipe, earlier.recipe.seed):
        return resume(earlier, job)
    run = enrol(recipe)
    try:
        return resume(run, job)
    except UserError:
        history = run.history
        if not (run.is_ending or history.reached or (history.best and history.best.step)):
            run.discard()  # there is nothing to lose
        raise


def enrol(recipe: Recipe) -> Run:
    """A run that has not started."""
    recipe.check()
    if recipe.base and not read_manifest(Path(recipe.base)).can_be_tuned:
        raise UserError("Only a network that predicts the next word can be fine-tuned.")
    with shelf.locked():
        if runs.named(recipe.name):
            raise UserError(
                f'An unfinished run is called "{recipe.name}". Resume or discard it, or choose '
                "another name."
            )
        return Run.create(_settled(recipe, random.randrange(1_000_000)))


def resume(run: Run, job: Job | None = None, *, stop_here: bool = False) -> shelf.Entry:
    """Take a run to its end or, with `stop_here`, keep the best model that it has so far."""
    job = job or Job()
    with run.claimed():
        recipe = run.checked_recipe()
        places.sweep(run.folder)
        if not run.is_ending:
            if not stop_here:
                _learn(run, recipe, job)
            run_aside("desktop_lm.training.finish:finish", run, job=job)
        return run.publish()


def _learn(run: Run, recipe: Recipe, job: Job) -> None:
    began = time.time()
    if not (run.folder / "prepared.json").exists():
        module = "examples.preparing" if recipe.kind in TASKS else "prepare"
        run_aside(f"desktop_lm.training.{module}:prepare", run, job=job)
    if recipe.kind != "ngram" and not run.history.is_complete:
        job.progress("Starting")
        module = "vectors.learning" if recipe.kind in VECTOR_KINDS else "loop"
        run_in_worker(f"desktop_lm.training.{module}:train", run, began, job=job)


def _settled(recipe: Recipe, seed: int | None) -> Recipe:
    """With a tidy name, and the seed that will be used."""
    seed = seed if recipe.seed is None and recipe.kind != "ngram" else recipe.seed
    return msgspec.structs.replace(recipe, name=shelf.check_name(recipe.name), seed=seed)
