"""The commands that train."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from desktop_lm.cli import listings
from desktop_lm.cli.terminal import Model, deliver, notice, progress_bar
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.library import making, shelf
from desktop_lm.runtime.ngrams.methods import Smoothing
from desktop_lm.text.tokens import Split
from desktop_lm.training import runs
from desktop_lm.training import train as training
from desktop_lm.training.history import History
from desktop_lm.training.recipe import TASKS, Kind, Recipe, Tokenising, parse_pairs


def _help(text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, show_default=False)


def train(
    kind: Kind,
    corpus: Annotated[list[str], typer.Argument(help="Files, folders, or corpora by name.")],
    name: Annotated[str, _help("What to call it in the library.")],
    weight: Annotated[list[float] | None, _help("Once for each CORPUS: its share.")] = None,
    column: Annotated[str | None, _help("The column of a table that has the text.")] = None,
    split: Annotated[
        Split, typer.Option(help="whitespace: a tokenised sentence a line.")
    ] = "words",
    lowercase: Annotated[bool, _help("Ignore letter case.", "--lowercase")] = False,
    punctuation: Annotated[bool, typer.Option(help="Keep punctuation marks.")] = True,
    vocabulary: Annotated[int | None, _help("Keep this many words, or subwords.")] = None,
    min_count: Annotated[int | None, _help("Keep the words seen this often.")] = None,
    vocabulary_of: Annotated[str | None, _help("Tokenise as this model does.")] = None,
    valid: Annotated[str | None, _help("A text to measure it on.")] = None,
    held_out: Annotated[float | None, _help("Or this share of the corpus: 0.05.")] = None,
    order: Annotated[int | None, _help("Of an n-gram model: 3, a trigram.")] = None,
    smoothing: Annotated[Smoothing | None, _help("Of an n-gram model: kneser-ney.")] = None,
    k: Annotated[float | None, _help("What add-k adds: 1.", "--k", "-k")] = None,
    base: Annotated[str | None, _help("The model to fine-tune.")] = None,
    vectors: Annotated[str | None, _help("A model whose vectors a labeller starts from.")] = None,
    both_ways: Annotated[bool, typer.Option("--both-ways/--one-way", help="A BiLSTM.")] = True,
    tags: Annotated[str, _help("What a tagger learns: UPOS, XPOS, DEPREL or a feature.")] = "",
    label_names: Annotated[str, _help("To show for 0,1: negative,positive.")] = "",
    minutes: Annotated[float | None, _help("How long a network may take: 1.")] = None,
    epochs: Annotated[float | None, _help("Or how often it reads the corpus.")] = None,
    steps: Annotated[int | None, _help("Or how many batches it reads.")] = None,
    seed: Annotated[int | None, _help("Repeats a run of fixed epochs or steps.")] = None,
    pair: Annotated[list[str] | None, _help('Follow "It is | It are" over time.')] = None,
    layers: Annotated[int | None, _help("The rest are chosen to suit.")] = None,
    width: Annotated[int | None, _help("Of an embedding.", "--width", "--dim")] = None,
    units: Annotated[int | None, _help("In a hidden layer.")] = None,
    context: Annotated[
        int | None, _help("How far it sees, in tokens.", "--context", "--window")
    ] = None,
    tied: Annotated[bool, typer.Option("--tied/--untied", help="One table of embeddings.")] = True,
    outputs: Annotated[int | None, _help("Predict only this many words.")] = None,
    dropout: float | None = None,
    learning_rate: float | None = None,
    batch: Annotated[int | None, _help("Tokens a step.")] = None,
    subsample: Annotated[float | None, _help("Vectors skip words commoner than this.")] = None,
    threads: Annotated[int | None, _help("For vectors. With 1, a seed repeats them.")] = None,
    snapshots: Annotated[bool, typer.Option(help="Keep earlier stages of it.")] = True,
    float16: Annotated[bool, _help("Store it in half the space.", "--float16")] = False,
    device: Literal["auto", "cpu"] = "auto",
    bfloat16: Annotated[bool, typer.Option(help="Train in it, where it is faster.")] = True,
) -> None:
    """Train a model on your own texts."""

    def folder(model: str | None) -> str:
        return str(shelf.find(model).folder) if model else ""

    def make_recipe(corpora: tuple[str, ...], measure: str) -> Recipe:
        tokenising = Tokenising(
            split=split,
            lowercase=lowercase,
            punctuation=punctuation,
            vocabulary=vocabulary,
            min_count=min_count,
            like=folder(vocabulary_of),
        )
        return Recipe(
            name=shelf.check_name(name),
            kind=kind,
            corpora=corpora,
            weights=tuple(weight or ()),
            tokenising=tokenising,
            valid=measure,
            held_out=held_out,
            order=order,
            smoothing=smoothing,
            k=k,
            base=folder(base),
            vectors=folder(vectors),
            both_ways=both_ways,
            tags=tags,
            label_names=tuple(filter(None, map(str.strip, label_names.split(",")))),
            minutes=minutes,
            epochs=epochs,
            steps=steps,
            seed=seed,
            layers=layers,
            width=width,
            units=units,
            context=context,
            tied=tied,
            outputs=outputs,
            dropout=dropout,
            learning_rate=learning_rate,
            batch=batch,
            threads=threads,
            subsample=subsample,
            snapshots=snapshots,
            float16=float16,
            device=device,
            bfloat16=bfloat16,
            pairs=parse_pairs(pair or []),
        )

    def work(job: Job) -> shelf.Entry:
        make_recipe(tuple(corpus), valid or "").check()  # before any long reading
        if kind in TASKS:
            paths = [str(Path(each).resolve()) if each else "" for each in (*corpus, valid)]
            return training.train(make_recipe(tuple(paths[:-1]), paths[-1]), job)
        together = not weight and all(Path(each).exists() for each in corpus)
        sources = training.grouped(list(map(Path, corpus))) if together else corpus
        corpora = tuple(training.add_corpus(each, column, job).id for each in sources)
        measure = training.add_corpus(valid, column, job).id if valid else ""
        return training.train(make_recipe(corpora, measure), job)

    _follow(name, work)


def resume(
    name: Annotated[str, typer.Argument(help="As `desktop-lm list runs` shows it.")],
    stop: Annotated[bool, _help("Train no more, and keep the best so far.", "--stop")] = False,
    discard: Annotated[bool, _help("Throw the run away.", "--discard")] = False,
) -> None:
    """Go on with a run that was paused or cut short."""
    if stop and discard:
        raise UserError("Choose --stop to keep the model or --discard to drop it, not both.")
    if not (run := runs.named(name)):
        raise UserError(f'No unfinished run is called "{name}". See `desktop-lm list runs`.')
    if discard:
        run.discard()
    else:
        _follow(name, lambda job: training.resume(run, job, stop_here=stop))


def mix(
    first: Model,
    second: Model,
    name: Annotated[str, _help("What to call it in the library.")],
    weight: Annotated[float, typer.Option(help="Of the first model.")] = 0.5,
) -> None:
    """Mix the probabilities of two models that share a vocabulary."""
    _follow(name, lambda job: making.mix(shelf.find(first), shelf.find(second), weight, name, job))


def _follow(name: str, work: Callable[[Job], shelf.Entry]) -> None:
    try:
        with progress_bar(_describe) as job:
            entry = work(job)
    except KeyboardInterrupt:
        if runs.named(name):
            notice(f'Paused. To go on: desktop-lm resume "{name}"')
        raise
    facts = entry.manifest.describe() if entry.manifest else {}
    for heading in ("Shape", "Trained on", "Training", "Held-out perplexity", "Quality", "Notes"):
        if heading in facts:
            notice(f"{heading}: {facts[heading]}")
    deliver([listings.models([entry])], None)


def _describe(history: History) -> str:
    if not history.points:
        return "Learning the vectors"
    point = history.points[-1]
    line = f"{point.seconds:5.0f} s, step {point.step:>6,}: {history.measure} {point.training:.5g}"
    line += "" if point.held_out is None else f", held out {point.held_out:.5g}"
    line += f" ({history.baseline_name} {history.baseline:.5g})" if history.baseline else ""
    return line + "".join(
        f"; {pair}: {'unknown word' if bits is None else f'{bits:+.1f} bits'}"
        for pair, bits in point.preferences.items()
    )
