"""The example texts and questions, from resources/."""

from functools import cache

import msgspec

from desktop_lm.places import RESOURCES


class Example(msgspec.Struct, frozen=True):
    title: str
    text: str
    select: str
    note: str
    source: str = ""


class Examples(msgspec.Struct, frozen=True):
    pairs: list[str]
    passages: list[str]
    opening: Example
    menu: dict[str, list[Example]]
    tasks: dict[str, list[Example]]
    """For the models that do not just predict the next word, by their task or role."""


@cache
def examples() -> Examples:
    return msgspec.toml.decode((RESOURCES / "examples.toml").read_bytes(), type=Examples)


class VectorExample(msgspec.Struct, frozen=True):
    title: str
    query: str
    note: str
    view: str = "map"
    finds: str = ""
    """The first answer, or the odd one out, that the starter vectors give."""


class BiasExample(msgspec.Struct, frozen=True):
    pairs: str
    words: str
    spared: str


class VectorExamples(msgspec.Struct, frozen=True):
    opening: str
    lists: str
    bias: BiasExample
    weat: dict[str, list[str]]
    menu: dict[str, list[VectorExample]]


@cache
def vector_examples() -> VectorExamples:
    data = (RESOURCES / "vector_examples.toml").read_bytes()
    return msgspec.toml.decode(data, type=VectorExamples)


class InsideExample(msgspec.Struct, frozen=True):
    view: str
    title: str
    model: str
    text: str
    select: str
    note: str
    lines_apart: bool = False
    place: tuple[int, int] | None = None
    """A layer, and a unit or a head."""
    find: str = ""
    target: str = ""
    clamp: int = 0
    compare: list[str] = []
    source: str = ""


class _InsideExamples(msgspec.Struct):
    texts: dict[str, str]
    example: list[InsideExample]


@cache
def inside_examples() -> list[InsideExample]:
    data = (RESOURCES / "inside_examples.toml").read_bytes()
    stored = msgspec.toml.decode(data, type=_InsideExamples)
    return [
        msgspec.structs.replace(each, text=stored.texts.get(each.text, each.text))
        for each in stored.example
    ]
