"""The stage of a run that makes word vectors."""

import shutil
import time
from collections.abc import Sequence

import msgspec
import numpy as np
import torch
from torch import Tensor

from desktop_lm.errors import UserError
from desktop_lm.jobs import Cancelled, Job
from desktop_lm.library import spaces
from desktop_lm.library.folder import seal
from desktop_lm.runtime.vectors.settings import VectorSettings
from desktop_lm.runtime.vectors.subwords import Hashing
from desktop_lm.text.vocabulary import RESERVED, VocabularyTokeniser
from desktop_lm.training import hardware, saving, schedule
from desktop_lm.training.history import History
from desktop_lm.training.memory import require_memory
from desktop_lm.training.prepare import Prepared
from desktop_lm.training.recipe import KINDS
from desktop_lm.training.runs import Run
from desktop_lm.training.streams import Stream, mixture
from desktop_lm.training.vectors import predicting
from desktop_lm.training.vectors.blocks import BLOCK, DRAWN, SUBSAMPLE, Blocks, Text
from desktop_lm.training.vectors.tables import Composed, Rows, scattered

DIMENSIONS, WINDOW, RATE = 100, 5, 0.05
_MOST_BLOCKS, _FEWEST_STEPS = 128, 200  # in a batch, and in an epoch
_SAVE_EVERY = 60  # seconds


def train(run: Run, _began: float, job: Job) -> None:
    torch.set_flush_denormal(True)
    recipe, prepared = run.recipe, run.read("prepared", Prepared)
    assert prepared is not None
    shares = prepared.corpus.shares
    ids = mixture([Stream.load(run.folder / f"training-{i}") for i in range(len(shares))], shares)
    words = VocabularyTokeniser.load(run.folder / "shared", "whitespace", False, True).vocabulary
    text = Text.of(ids, Stream(ids, ids[:0]).counts(len(words)))
    del ids
    words, is_counted = words[len(RESERVED) :], recipe.kind == "counts"
    settings = VectorSettings(
        method=KINDS[recipe.kind].title,
        dimensions=recipe.width or DIMENSIONS,
        window=recipe.context or WINDOW,
        epochs=None
        if is_counted
        else recipe.epochs or min(max(6_000_000 // len(text.words), 5), 30),
        hashing=Hashing() if recipe.kind == "fasttext" else None,
    )
    rows = len(words) * (7 if settings.hashing else 3)
    require_memory(
        4 * rows * settings.dimensions + 20 * len(text.words), "Keep fewer words or dimensions."
    )
    torch.manual_seed(recipe.seed or 0)
    folder = run.model_at(0)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if is_counted:
        from desktop_lm.training.vectors import counting  # SciPy is slow to load

        counts = counting.cooccurrences(text, recipe.context or WINDOW, job)
        vectors = [counting.reduced(counting.ppmi(counts), settings.dimensions, job)]
    else:
        table = _learn(run, settings, words, text, job)
        vectors = [table.take(part) for part in torch.split(torch.arange(len(words)), 20_000)]
        if isinstance(table, Composed):
            np.save(folder / spaces.BUCKETS, table.buckets)
            spaces.write_matrix(
                folder / spaces.SUBWORDS, [table.matrix[len(words) :].numpy()], half=recipe.float16
            )
    if not all(part.isfinite().all() for part in vectors):
        raise UserError(
            "Training diverged, as it does when the learning rate is too high. Lower it."
        )
    spaces.write_words(folder, words)
    spaces.write_vectors(folder, (part.numpy() for part in vectors), half=recipe.float16)
    manifest = prepared.manifest(recipe, settings, "sentences")
    tokeniser = msgspec.structs.replace(manifest.tokeniser, size=len(words), start=0, end=0)
    seal(folder, msgspec.structs.replace(manifest, tokeniser=tokeniser))
    run.write("history", History(reached=1, is_complete=True))


def _learn(
    run: Run, settings: VectorSettings, words: Sequence[str], text: Text, job: Job
) -> Rows | Composed:
    recipe, epochs, dimensions = run.recipe, settings.epochs or 1, settings.dimensions
    blocks = Blocks(
        text, SUBSAMPLE if recipe.subsample is None else recipe.subsample, recipe.seed or 0
    )
    size = int(np.clip(blocks.length // (BLOCK * _FEWEST_STEPS), 1, _MOST_BLOCKS))
    inputs: Rows | Composed = (
        Composed(words, settings.hashing, dimensions)
        if settings.hashing
        else Rows(scattered(len(words), dimensions))
    )
    outputs = Rows(torch.zeros(len(words), dimensions))
    tables = {"inputs": inputs.matrix, "outputs": outputs.matrix}
    saved, done, seconds = saving.load_checkpoint(run) or ({}, 0, 0.0)
    for name, matrix in saved.items():
        tables[name].copy_(matrix)
    lesson = predicting.cbow if recipe.kind == "cbow" else predicting.skip_gram
    on = hardware.choose(msgspec.structs.replace(recipe, device="cpu"))
    precision = torch.bfloat16 if on.bfloat16 else torch.float32
    nearness = predicting.nearness(BLOCK, settings.window or WINDOW).to(precision)
    steps = max(int(blocks.length // (size * BLOCK)), 1)  # in an epoch
    total, origin, last_saved = max(round(epochs * steps), 1), time.monotonic() - seconds, seconds

    def save() -> None:
        saving.save_checkpoint(run, tables, step, seconds)
        run.write("history", History(reached=step / total))

    job.offer(History, urgent=True)  # from here on there is work to save
    for step in range(done, total):
        if step == done or step % steps == 0:
            chosen, sentences = map(torch.from_numpy, blocks.epoch(step // steps))
        try:
            if step % 32 == 0 and step > done:
                seconds = time.monotonic() - origin
                job.progress(
                    f"Training, {schedule.time_left(seconds, step / total)} left", step, total
                )
        except Cancelled:
            save()
            raise
        if seconds > last_saved + _SAVE_EVERY:
            save()
            last_saved = seconds
        part = slice(step % steps * size, (step % steps + 1) * size)
        if len(batch := chosen[part].long()):
            near = (sentences[part, :, None] == sentences[part, None, :]) * nearness
            rate = (recipe.learning_rate or RATE) * (1 - step / total)
            _step(lesson, inputs, outputs, batch, near, rate)
    return inputs


def _step(
    lesson: predicting.Lesson,
    inputs: Rows | Composed,
    outputs: Rows,
    batch: Tensor,
    near: Tensor,
    rate: float,
) -> None:
    own, every = batch[:, :BLOCK].flatten(), batch.flatten()
    words = inputs.take(own).to(near.dtype).view(len(batch), BLOCK, -1)
    contexts = outputs.take(every).to(near.dtype).view(len(batch), BLOCK + DRAWN, -1)
    for table, rows, changes in zip(
        (inputs, outputs), (own, every), lesson(words, contexts, near, rate), strict=True
    ):
        table.add(rows, changes.flatten(0, 1))
