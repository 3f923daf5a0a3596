"""Training an n-gram model from text files."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from desktop_lm.analysis.files import perplexity_of_file, read_book
from desktop_lm.arrays import Ints
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.library import shelf
from desktop_lm.library.folder import save_tokeniser, seal
from desktop_lm.library.manifest import Corpus, Manifest, Measurement
from desktop_lm.runtime.model import Scope
from desktop_lm.runtime.ngrams.counts import count_ngrams
from desktop_lm.runtime.ngrams.kneser_ney import FIXED_DISCOUNTS, kneser_ney
from desktop_lm.runtime.ngrams.model import NgramModel, NgramSettings
from desktop_lm.text.subwords import learn_subwords
from desktop_lm.text.tokens import Split, Tokeniser, Tokens, blocks
from desktop_lm.text.vocabulary import LINE_BREAK, GrowingTokeniser

HIGHEST_ORDER = 100
SUBWORDS = 8_000


@dataclass(frozen=True)
class NgramRecipe:
    name: str
    corpus: Sequence[Path]
    """Text files, or folders of .txt files."""
    order: int = 3
    split: Split = "words"
    lowercase: bool = False
    valid: Path | None = None
    """A held-out text, whose perplexity goes into the manifest."""
    source: str = ""
    licence: str = ""


def train_ngram(recipe: NgramRecipe, job: Job | None = None) -> shelf.Entry:
    """Train a model and put it in the library."""
    name = shelf.check_name(recipe.name)
    with shelf.workshop() as folder:
        build_ngram(recipe, folder, job or Job())
        return shelf.publish(folder, name)


def build_ngram(recipe: NgramRecipe, folder: Path, job: Job) -> None:
    if not 1 <= recipe.order <= HIGHEST_ORDER:
        raise UserError(f"The order must be from 1 to {HIGHEST_ORDER}, not {recipe.order}.")
    if recipe.lowercase and recipe.split == "bpe":
        raise UserError("Subwords keep their case. Leave out lower-casing, or split into words.")
    paths = [file for path in recipe.corpus for file in _text_files(path)]
    texts, digest = [], hashlib.sha256()
    for done, path in enumerate(paths):
        job.progress(f"Reading {path.name}", done, len(paths))
        texts.append(read_book(path, recipe.split).text)
        digest.update(texts[-1].encode())
    scope: Scope = "sentences" if recipe.split in ("words", "whitespace") else "stream"
    tokeniser, ids = _tokenise(texts, recipe, scope, job)
    del texts
    if not len(ids):
        raise UserError(f"There are no words in {', '.join(path.name for path in paths)}.")
    counts = count_ngrams(ids, tokeniser.size, tokeniser.start, recipe.order, job)
    job.progress("Smoothing")
    estimate = kneser_ney(counts, tokeniser.start)
    estimate.table.save(folder)
    held_out = None
    if recipe.valid:
        model = NgramModel(recipe.name, tokeniser, scope, estimate.table)
        totals = perplexity_of_file(model, recipe.valid, job)
        held_out = Measurement(
            text=recipe.valid.name,
            perplexity_per_token=totals.perplexity_per_token,
            unknown_rate=totals.unknown_rate,
        )
    manifest = Manifest(
        name=recipe.name,
        settings=NgramSettings(
            order=recipe.order,
            smoothing="Kneser-Ney",
            ngrams=[len(grams.word) for grams in counts],
            discounts=estimate.discounts,
        ),
        tokeniser=save_tokeniser(folder, tokeniser),
        scope=scope,
        source=recipe.source,
        licence=recipe.licence,
        corpus=Corpus(
            files=[path.name for path in paths],
            sha256=digest.hexdigest(),
            tokens=len(ids) - 2 * int(counts[0].count[tokeniser.start]),
        ),
        held_out=held_out,
        notes=_notes(estimate.fixed_orders),
    )
    seal(folder, manifest)


def _text_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = [file for file in sorted(path.rglob("[!.]*")) if file.suffix.lower() == ".txt"]
    if not found:
        raise UserError(f"The folder {path} has no .txt files.")
    return found


def _tokenise(
    texts: list[str], recipe: NgramRecipe, scope: Scope, job: Job
) -> tuple[Tokeniser, Ints]:
    """The tokeniser that the texts give, and their ids, each sentence between start and end."""
    job.progress("Tokenising")
    tokeniser: Tokeniser
    if recipe.split == "bpe":
        tokeniser = learn_subwords(texts, SUBWORDS)
    else:
        tokeniser = GrowingTokeniser(recipe.split, recipe.lowercase)
    if scope == "sentences":
        texts = [block for text in texts for _, block in blocks(text, LINE_BREAK)]
    parts: list[Ints] = [np.empty(0, np.int32)]
    for done, text in enumerate(texts):
        job.progress("Tokenising", done, len(texts))
        parts.append(_marked(tokeniser.encode(text), tokeniser))
    ids = np.concatenate(parts)
    return (
        tokeniser.by_frequency(ids) if isinstance(tokeniser, GrowingTokeniser) else (tokeniser, ids)
    )


def _marked(tokens: Tokens, tokeniser: Tokeniser) -> Ints:
    opens = np.flatnonzero(tokens.opens)
    marks = np.tile([tokeniser.end, tokeniser.start], len(opens))
    # The first sentence's "end, start" gives its end to the last sentence.
    return np.roll(np.insert(tokens.ids, opens.repeat(2), marks), -1)


def _notes(fixed_orders: list[int]) -> list[str]:
    if not fixed_orders:
        return []
    return [
        f"The corpus is too small or too regular to estimate discounts for order "
        f"{', '.join(map(str, fixed_orders))}, so the fixed discounts {FIXED_DISCOUNTS} were used."
    ]
