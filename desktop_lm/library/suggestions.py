"""The checkpoints that the app suggests."""

from functools import cache

import msgspec

from desktop_lm.places import RESOURCES


class Suggestion(msgspec.Struct, frozen=True):
    name: str
    id: str
    megabytes: int
    about: str

    @property
    def size(self) -> str:
        return f"{self.megabytes} MB" if self.megabytes < 1000 else f"{self.megabytes / 1e3:.1f} GB"


@cache
def suggestions() -> list[Suggestion]:
    data = (RESOURCES / "checkpoints.toml").read_bytes()
    return msgspec.toml.decode(data, type=dict[str, list[Suggestion]])["checkpoint"]
