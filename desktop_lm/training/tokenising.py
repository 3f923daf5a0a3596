"""From corpora to token ids. Vocabularies are learnt from the training text alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

import numpy as np

from desktop_lm.arrays import Ints
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.library import corpora
from desktop_lm.library.folder import load_tokeniser, verify
from desktop_lm.text.books import Paragraph
from desktop_lm.text.held_out import Splitter, without_copies
from desktop_lm.text.subwords import learn_subwords
from desktop_lm.text.tokens import BY_SENTENCE, UNWRAPPED, Split, Tokeniser
from desktop_lm.text.vocabulary import RESERVED, UNKNOWN, GrowingTokeniser, VocabularyTokeniser
from desktop_lm.training.recipe import Recipe
from desktop_lm.training.streams import Stream
from desktop_lm.training.vocabularies import subwords_to_learn, words_to_keep

_AT_A_TIME = 500_000  # characters


@dataclass(frozen=True)
class Tokenised:
    tokeniser: Tokeniser
    training: list[Stream]
    """One for each corpus."""
    held_out: Stream
    held_out_text: str
    counts: Ints
    """Of each token in the training text."""
    notes: list[str]

    def cut(self, recipe: Recipe) -> "Tokenised":
        """With the rarer words replaced by the unknown token."""
        old = self.tokeniser
        if recipe.base or recipe.tokenising.like or not isinstance(old, VocabularyTokeniser):
            return self
        size = words_to_keep(recipe, self.counts)
        for stream in (*self.training, self.held_out):
            stream.ids[stream.ids >= size] = UNKNOWN
        counts = self.counts[:size].copy()
        counts[UNKNOWN] += self.counts[size:].sum()
        new = VocabularyTokeniser(old.vocabulary[:size], old.split, old.lowercase, old.punctuation)
        return replace(self, tokeniser=new, counts=counts)


def corpus_named(name: str) -> corpora.Corpus:
    if corpus := corpora.find(name):
        return corpus
    raise UserError(f'The library has no corpus "{name}". Add its files again.')


def tokenise(recipe: Recipe, job: Job) -> Tokenised:
    """With every word in the vocabulary, the commonest first, until it is `cut`."""
    sources, share = list(map(corpus_named, recipe.corpora)), recipe.share_held_out
    job.progress("Setting text aside")
    held_out, notes = _held_out(sources, share, recipe.valid)
    tokeniser = _tokeniser(recipe, sources, job)
    total, done = sum(corpus.characters for corpus in sources), 0

    def reporting(runs: Iterable[tuple[list[str], bool]]) -> Iterator[tuple[list[str], bool]]:
        nonlocal done
        for run in runs:
            job.progress("Tokenising", min(done, total), total)
            done += sum(map(len, run[0]))
            yield run

    split = tokeniser.split
    training = [_stream(tokeniser, reporting(_runs(each, share, split))) for each in sources]
    for corpus, stream in zip(sources, training, strict=True):
        if not len(stream):
            raise UserError(f"There are no words in {corpus.name}. Choose another text.")
    texts = [_text(paragraph, split) for paragraph in held_out]
    measured = _stream(tokeniser, [(texts, False)])
    size = len(tokeniser.seen) if isinstance(tokeniser, GrowingTokeniser) else tokeniser.size
    counts = np.sum([stream.counts(size) for stream in training], axis=0)
    if isinstance(tokeniser, GrowingTokeniser):
        order = np.argsort(np.where(np.arange(size) < len(RESERVED), -np.inf, -counts), stable=True)
        renumbered, seen = np.argsort(order).astype(np.int32), tokeniser.seen
        for stream in (*training, measured):
            stream.ids[:] = renumbered[stream.ids]
        words, counts = [seen[index] for index in order.tolist()], counts[order]
        tokeniser = VocabularyTokeniser(words, split, tokeniser.lowercase, tokeniser.punctuation)
    return Tokenised(tokeniser, training, measured, "".join(texts).rstrip("\n"), counts, notes)


def _tokeniser(recipe: Recipe, sources: list[corpora.Corpus], job: Job) -> Tokeniser:
    wanted = recipe.tokenising
    if lender := recipe.base or wanted.like:
        return load_tokeniser(Path(lender), verify(Path(lender)).tokeniser)
    if wanted.split != "bpe":
        return GrowingTokeniser(wanted.split, wanted.lowercase, wanted.punctuation)
    job.progress("Learning subwords")
    runs = (run for each in sources for run, _ in _runs(each, recipe.share_held_out, "bpe"))
    size = subwords_to_learn(recipe, sum(corpus.characters for corpus in sources))
    return learn_subwords(map("".join, runs), size)


def _dealt(corpus: corpora.Corpus, share: float) -> Iterator[Iterator[tuple[Paragraph, bool]]]:
    splitter = Splitter(corpus.characters, share)
    return (splitter.deal(corpus.paragraphs(index)) for index in range(len(corpus.documents)))


def _held_out(
    sources: list[corpora.Corpus], share: float, valid: str
) -> tuple[list[Paragraph], list[str]]:
    def part(among: list[corpora.Corpus], *, held: bool) -> Iterator[Paragraph]:
        documents = (document for corpus in among for document in _dealt(corpus, share))
        return (paragraph for each in documents for paragraph, aside in each if aside == held)

    if valid:
        return list(part([corpus_named(valid)], held=False)), []
    aside = list(part(sources, held=True)) if share else []
    unseen = without_copies(aside, part(sources, held=False))
    if any(paragraph.joined.strip() for paragraph in unseen) or not aside:
        return unseen, []
    return aside, ["The corpus repeats itself: all the held-out text is in the training text too."]


def _text(paragraph: Paragraph, split: Split) -> str:
    return paragraph.joined if split in UNWRAPPED else paragraph.printed


def _runs(corpus: corpora.Corpus, share: float, split: Split) -> Iterator[tuple[list[str], bool]]:
    """Training paragraphs, many at a time, and whether they end a document."""
    for document in _dealt(corpus, share):
        run, size = list[str](), 0
        for paragraph, held in document:
            if size > _AT_A_TIME and not held:
                yield run, False
                run, size = [], 0
            if not held:
                run.append(_text(paragraph, split))
                size += len(run[-1])
        if run:
            yield [*run[:-1], run[-1].removesuffix("\n")], True


def _stream(tokeniser: Tokeniser, runs: Iterable[tuple[list[str], bool]]) -> Stream:
    ids: list[Ints] = [np.empty(0, np.int32)]
    openings: list[Ints] = [np.zeros(1, np.int64)]
    length = 0
    for paragraphs, closes in runs:
        tokens = tokeniser.encode("".join(paragraphs))
        if tokeniser.split in BY_SENTENCE:
            starts = np.flatnonzero(tokens.opens)
            ends = np.append(starts, len(tokens.ids))[1:]
            starts = starts + np.arange(len(starts))
        else:
            offsets = accumulate(map(len, paragraphs), initial=0)
            filled = [at for at, text in zip(offsets, paragraphs, strict=False) if text.strip()]
            starts = np.searchsorted(tokens.spans[:, 1], filled, side="right")
            ends = np.full(int(closes), len(tokens.ids))
        ids.append(np.insert(tokens.ids, ends, tokeniser.end))
        openings.append(length + starts)
        length += len(ids[-1])
    return Stream(np.concatenate(ids), np.concatenate(openings))
