"""A tokenised corpus as one long run of ids, and passages cut from it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from desktop_lm.arrays import Bools, Ints, ranges


@dataclass(frozen=True)
class Stream:
    ids: Ints
    """An end token follows each sentence or, with characters and subwords, each document."""
    openings: Ints
    """Where a text could begin: at a sentence, or with characters and subwords a paragraph."""

    def __len__(self) -> int:
        return len(self.ids)

    def counts(self, size: int) -> Ints:
        """A part at a time, since counting widens the ids to 64 bits."""
        parts = np.array_split(self.ids, 1 + len(self) // 4_000_000)
        total: Ints = np.sum([np.bincount(part, minlength=size) for part in parts], axis=0)
        return total

    def save(self, stem: Path) -> None:
        np.save(f"{stem}-ids.npy", self.ids)
        np.save(f"{stem}-openings.npy", self.openings)

    @staticmethod
    def load(stem: Path) -> "Stream":
        return Stream(np.load(f"{stem}-ids.npy"), np.load(f"{stem}-openings.npy"))

    def settle(self, places: Ints, reach: int) -> tuple[Ints, Bools]:
        """Move each place back to an opening, if one is within reach; and say which were."""
        nearest = self.openings[np.searchsorted(self.openings, places, side="right") - 1]
        opens = places - nearest <= reach
        return np.where(opens, nearest, places), opens

    def spread(self, tokens: int, longest: int) -> tuple[Ints, Ints, Bools]:
        """Passages of about so many tokens in all, evenly spread: starts, ends, and which open."""
        step = longest - longest // 4
        starts, opens = self.settle(np.arange(0, len(self), step), longest // 4)
        ends = np.append(starts[1:], len(self))
        count = min(-(-tokens // step), len(starts))
        chosen = np.arange(count) * len(starts) // max(count, 1)
        return starts[chosen], ends[chosen], opens[chosen]

    def thinned(self, tokens: int) -> Ints:
        """About so many of the ids, in whole sentences or paragraphs from all through."""
        if tokens >= len(self):
            return self.ids
        starts, ends, _ = self.spread(tokens, max(min(tokens // 20, 20_000), 400))
        return self.ids[ranges(starts, ends)]


def mixture(streams: list[Stream], shares: list[float], most: float = np.inf) -> Ints:
    """As much text as can be had in these proportions. Repeating any would falsify the counts."""
    total = min(most, *(len(each) / share for each, share in zip(streams, shares, strict=True)))
    parts = [each.thinned(round(total * part)) for each, part in zip(streams, shares, strict=True)]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
