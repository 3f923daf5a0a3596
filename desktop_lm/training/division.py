"""Dividing corpora into text to train on and text to measure on, so that none is both."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from desktop_lm.errors import UserError
from desktop_lm.library import corpora
from desktop_lm.library.manifest import FILE, Manifest, read_manifest
from desktop_lm.text.books import Paragraph
from desktop_lm.text.held_out import LONG, Splitter, is_copy, sentences_in
from desktop_lm.training.recipe import Recipe


@dataclass(frozen=True)
class Division:
    sources: Sequence[corpora.Corpus]
    share: float
    held_out: Sequence[Paragraph] = ()
    banned: frozenset[bytes] = frozenset()
    """Held-out sentences whose copies are kept out of the training text."""
    notes: list[str] = field(default_factory=list)

    def documents(
        self, corpus: corpora.Corpus, *, held: bool = False
    ) -> Iterator[Iterator[Paragraph]]:
        """The paragraphs of each document that are for training, or those that are not."""
        splitter = Splitter(corpus.characters, self.share)
        for index in range(len(corpus.documents)):
            dealt = splitter.deal(corpus.paragraphs(index))
            yield (
                each for each, aside in dealt if aside == held and not is_copy(each, self.banned)
            )

    def paragraphs(self, *, held: bool = False) -> Iterator[Paragraph]:
        for corpus in self.sources:
            for document in self.documents(corpus, held=held):
                yield from document


def corpus_named(name: str) -> corpora.Corpus:
    if corpus := corpora.find(name):
        return corpus
    raise UserError(
        f"A corpus that this run needs ({name}) is not in the library. If it was moved to the "
        "trash, restore it or add its files again."
    )


def lender(folder: str) -> Manifest:
    """The model that a run starts from, or takes its vocabulary from."""
    if not Path(folder, FILE).exists():
        raise UserError(
            f"A model that this run needs ({Path(folder).name}) is not in the library. If it was "
            "moved to the trash, restore it."
        )
    return read_manifest(Path(folder))


def divide(recipe: Recipe) -> Division:
    division = Division(list(map(corpus_named, recipe.corpora)), recipe.share_held_out)
    if not recipe.valid and not division.share:
        return division
    earlier, notes = _read_before(recipe)
    if recipe.valid:
        text = list(Division([corpus_named(recipe.valid)], 0).paragraphs())
        if _size(_unseen(text, [division, *earlier])) < _size(text) / 2:
            notes.append("Most of the text measured on was trained on too, so its figure flatters.")
        return replace(division, held_out=text, notes=notes)
    aside = list(division.paragraphs(held=True))
    new = _unseen(aside, earlier)
    if _size(new) < _size(aside) / 10:
        note = "The model it starts from has read all this text, so none could be held out."
        return replace(division, share=0, notes=[note])
    shared = sentences_in(new, division.paragraphs())
    if _size([each for each in new if is_copy(each, shared)]) <= _size(new) / 2:
        long = {sentence for sentence in shared if len(sentence) >= LONG}
        return replace(division, held_out=[p for p in new if not is_copy(p, long)], notes=notes)
    # Most of the text is there more than once, so the copies go instead, if enough is left.
    without = replace(division, held_out=new, banned=shared, notes=notes)
    if _size(without.paragraphs()) > 0.6 * _size(division.paragraphs()):
        return without
    notes.append("The corpus repeats itself: most held-out text is in the training text too.")
    return replace(division, held_out=new, notes=notes)


def _read_before(recipe: Recipe) -> tuple[list[Division], list[str]]:
    """What the model to be fine-tuned was trained on, and the models before it."""
    base = lender(recipe.base) if recipe.base else None
    read = base.corpus.read if base and base.corpus else {}
    found = [
        Division([corpus], share) for id_, share in read.items() if (corpus := corpora.find(id_))
    ]
    if base and (base.from_checkpoint or len(found) < len(read)):
        return found, [
            f"{base.name} may have read the held-out text: its own is not here to check."
        ]
    return found, []


def _unseen(text: list[Paragraph], read: list[Division]) -> list[Paragraph]:
    if not read:
        return text
    shared = sentences_in(text, (paragraph for each in read for paragraph in each.paragraphs()))
    return [paragraph for paragraph in text if not is_copy(paragraph, shared)]


def _size(paragraphs: Iterator[Paragraph] | list[Paragraph]) -> int:
    return sum(len(paragraph.joined.strip()) for paragraph in paragraphs)
