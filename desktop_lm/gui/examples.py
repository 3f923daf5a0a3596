"""The example texts, from resources/examples.toml."""

from functools import cache

import msgspec

from desktop_lm.places import RESOURCES


class Example(msgspec.Struct, frozen=True):
    title: str
    text: str
    select: str
    note: str


class Examples(msgspec.Struct, frozen=True):
    pairs: list[str]
    opening: Example
    menu: dict[str, list[Example]]


@cache
def examples() -> Examples:
    return msgspec.toml.decode((RESOURCES / "examples.toml").read_bytes(), type=Examples)
