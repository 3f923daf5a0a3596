"""Stored JSON that carries the number of its format."""

from typing import TypeVar

import msgspec

from desktop_lm.errors import UserError

Stored = TypeVar("Stored")


class Newer(UserError):
    """The file is left as it is, for the app that can read it."""

    def __init__(self, name: str, found: int, known: int) -> None:
        super().__init__(name, found, known)  # so that it can come back from a worker

    def __str__(self) -> str:
        return (
            "{} was saved in format {} by a newer Desktop LM; this one reads up to format {}. "
            "Update the app."
        ).format(*self.args)


class _Version(msgspec.Struct):
    format: int


def decode(data: bytes, kind: type[Stored], known: int, name: str) -> Stored:
    """The number is read first, since all else may have changed. Damage is a `ValueError`."""
    try:
        if (found := msgspec.json.decode(data, type=_Version).format) > known:
            raise Newer(name, found, known)
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from error
