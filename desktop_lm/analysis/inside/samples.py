"""Passages with a property marked on them, some to choose units by and some held out."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from desktop_lm.analysis.inside.properties import Label, Property, marked
from desktop_lm.analysis.inside.sources import Source, cut
from desktop_lm.arrays import Floats
from desktop_lm.errors import UserError
from desktop_lm.text.conllu import Sentence

_SHORT = 12_000  # characters: too few passages to hold out whole ones
_HELD_OUT_EVERY = 3


@dataclass(frozen=True)
class Sample:
    text: str
    values: Floats
    held_out_from: int
    """An offset."""


@dataclass(frozen=True)
class Samples:
    about: str
    size: int
    """In characters."""
    each: Callable[[], Iterator[Sample]]


def of_source(source: Source, title: str, measure: Property) -> Samples:
    about = f"{title}, in {source.name}"
    if source.size < _SHORT:
        text = "\n".join(source.blocks())
        return _halved(about, text, measure(text))
    return Samples(
        about,
        source.size,
        lambda: (_in_turn(n, text, measure(text)) for n, text in enumerate(source.passages())),
    )


def of_painting(text: str, spans: Sequence[Sequence[int]]) -> Samples:
    """Only the paragraphs from the first span to the last count: the user has not seen the rest."""
    if not spans:
        raise UserError("Nothing is painted yet. Drag over some of the text first.")
    start, end = 0, len(text)
    if len(text) > _SHORT:
        start = text.rfind("\n", 0, min(span[0] for span in spans)) + 1
        end = text.find("\n", max(span[1] for span in spans)) + 1 or end
    return _halved("The painted spans", text[start:end], marked(len(text), spans)[start:end])


def of_sentences(name: str, sentences: Sequence[Sentence], label: Label) -> Samples:
    """Shuffled, since files are often sorted by their labels."""
    mixed = random.Random(0).sample(sentences, len(sentences))
    return Samples(
        f"{label}, in {name}",
        sum(len(each.text) for each in mixed),
        lambda: (_in_turn(n, each.text, label.of(each)) for n, each in enumerate(mixed)),
    )


def _in_turn(number: int, text: str, values: Floats) -> Sample:
    return Sample(text, values, 0 if number % _HELD_OUT_EVERY == 1 else len(text))


def _halved(about: str, text: str, values: Floats) -> Samples:
    """Cut where half of what there is to find has gone by."""
    stirring = np.cumsum(np.abs(values - np.median(values))) if text else np.zeros(1)
    middle = int(np.searchsorted(stirring, stirring[-1] / 2, "right"))
    passages = [(0, text)] if len(text) < _SHORT else list(cut(text))
    samples = [Sample(own, values[at : at + len(own)], middle - at) for at, own in passages]
    return Samples(about, len(text), lambda: iter(samples))
