"""From files of examples to token ids on disk."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np

from desktop_lm.arrays import Floats, Ints
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.library import shelf
from desktop_lm.library.folder import save_tokeniser
from desktop_lm.library.manifest import TrainedOn
from desktop_lm.library.spaces import open_space
from desktop_lm.text import features
from desktop_lm.text.examples import Example, Task, labels_of, read_examples
from desktop_lm.text.subwords import learn_subwords
from desktop_lm.text.tokens import Tokeniser
from desktop_lm.text.vocabulary import RESERVED, START, VocabularyTokeniser
from desktop_lm.training.prepare import Prepared
from desktop_lm.training.recipe import TASKS, Recipe
from desktop_lm.training.runs import Run
from desktop_lm.training.streams import Stream
from desktop_lm.training.vocabularies import MOST_WORDS, subwords_to_learn

FEWEST, MOST_HELD_OUT = 10, 3_000  # examples
LONGEST = 127
"""Pieces on either side of a pair of translations."""
_FROM_VECTORS = 30_000  # words


class Sides(msgspec.Struct):
    training: list[Example]
    held_out: list[Example]


def prepare(run: Run, job: Job) -> None:
    """Writes a stream of sentences for each part of an example: its texts, and then its answers."""
    recipe, folder, task = run.recipe, run.folder, TASKS[run.recipe.kind]
    job.progress("Reading the examples")
    paths = list(map(Path, recipe.corpora))
    every = [each for path in paths for each in read_examples(path, task, recipe.tags)]
    labels = () if task == "translator" else labels_of(every, paths[0].name)
    if recipe.label_names and len(set(recipe.label_names)) != len(labels):
        raise UserError(f"Give a name to each of the labels, in this order: {', '.join(labels)}.")
    share = min(recipe.share_held_out, MOST_HELD_OUT / len(every))
    training, held_out = _divided(recipe, every, task, share)
    job.progress("Tokenising")
    notes: list[str] = []
    if task == "translator":
        tokeniser, parts = _translations(recipe, training, notes)
    else:
        tokeniser, parts = _labelled(recipe, training, labels, folder)
    for number, part in enumerate(parts):
        ids = np.concatenate(part).astype(np.int32)
        Stream(ids, np.cumsum([0, *map(len, part)])).save(folder / f"part-{number}")
    run.write("examples", Sides(training[:: len(training) // 500 + 1], held_out))
    (folder / "shared").mkdir(exist_ok=True)
    digests = [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths]
    corpus = TrainedOn(
        files=[path.name for path in paths],
        sha256=" ".join(digests),
        tokens=sum(
            len(ids) - 1 for part in parts[: 2 if task == "translator" else -1] for ids in part
        ),
        read=dict.fromkeys(digests, share),
    )
    prepared = Prepared(
        tokeniser=save_tokeniser(folder / "shared", tokeniser),
        corpus=corpus,
        notes=notes,
        measured_on=Path(recipe.valid).name if recipe.valid else "the held-out examples",
        labels=labels,
    )
    run.write("prepared", prepared)


def _divided(
    recipe: Recipe, every: list[Example], task: Task, share: float
) -> tuple[list[Example], list[Example]]:
    """No sentence is on both sides."""
    if recipe.valid:
        held_out = read_examples(Path(recipe.valid), task, recipe.tags)
    else:
        held_out = [each for each in every if each.is_held_out(task, share)]
    kept_apart = {each.key(task) for each in held_out}
    training = [each for each in every if each.key(task) not in kept_apart]
    if len(training) < FEWEST:
        raise UserError(
            f"Only {len(training)} examples are left to learn from, once some are set aside to "
            f"measure on. It takes {FEWEST}, and thousands to learn much."
        )
    return training, held_out


def _translations(
    recipe: Recipe, examples: list[Example], notes: list[str]
) -> tuple[Tokeniser, list[list[Ints]]]:
    sides = [each.texts[0] for each in examples], [each.answers[0] for each in examples]
    size = subwords_to_learn(recipe, sum(map(len, chain(*sides))))
    tokeniser = learn_subwords(chain(*sides), size, opens_with_space=True)
    start, end = tokeniser.start, tokeniser.end
    sources, targets = (tokeniser.inner.encode_batch_fast(each) for each in sides)
    pairs = [
        (np.array([*source.ids, end]), np.array([start, *target.ids, end]))
        for source, target in zip(sources, targets, strict=True)
        if max(len(source), len(target)) <= LONGEST
    ]
    if len(pairs) < FEWEST:
        raise UserError(f"Nearly all the rows have over {LONGEST} pieces. Give a sentence a row.")
    if skipped := len(examples) - len(pairs):
        notes.append(f"{skipped:,} of the pairs had over {LONGEST} pieces, and were left out.")
    return tokeniser, [list(side) for side in zip(*pairs, strict=True)]


def _labelled(
    recipe: Recipe, examples: list[Example], labels: Sequence[str], folder: Path
) -> tuple[Tokeniser, list[list[Ints]]]:
    """Ids stand for spellings, and rows.npy has the rows of embeddings that make up each."""
    spellings, numbers = features.Spellings(), {label: n for n, label in enumerate(labels)}
    if recipe.kind == "tagger":
        parts = [[[spellings.id_of(features.folded(w)) for w in each.texts] for each in examples]]
    else:
        sides = zip(*(each.texts for each in examples), strict=True)
        parts = [[spellings.encode(text).ids.tolist() for text in side] for side in sides]
    counts = Counter(spellings.vocabulary[i].lower() for part in parts for ids in part for i in ids)
    fewest = recipe.tokenising.min_count or 2
    common = counts.most_common(recipe.tokenising.vocabulary or MOST_WORDS)
    words = [word for word, count in common if count >= fewest]
    if recipe.vectors:
        words, vectors = _with_vectors(Path(recipe.vectors), words, counts)
        np.save(folder / "vectors.npy", vectors)
    vocabulary = VocabularyTokeniser(list(dict.fromkeys([*RESERVED, *words])), "words", True)
    np.save(folder / "rows.npy", [features.rows_of(w, vocabulary) for w in spellings.vocabulary])
    streams: list[list[Ints]] = [[np.array([START, *ids]) for ids in part] for part in parts]
    streams.append([np.array([numbers[label] for label in each.answers]) for each in examples])
    return vocabulary, streams


def _with_vectors(folder: Path, common: list[str], seen: Iterable[str]) -> tuple[list[str], Floats]:
    """Words that the examples lack are worth having, if they come with a vector; others get 0."""
    space = open_space(shelf.find(folder))
    extra = (word.lower() for word in chain(seen, space.words[:_FROM_VECTORS]))
    known = (word for word in extra if space.row_of(word) is not None)
    words = list(dict.fromkeys([*RESERVED, *common, *known]))
    rows = np.array([-1 if (row := space.row_of(word)) is None else row for word in words])
    vectors = np.zeros((len(words), space.matrix.shape[1]), np.float32)
    vectors[rows >= 0] = (own := space.units(rows[rows >= 0])) - own.mean(axis=0)
    return words, vectors
