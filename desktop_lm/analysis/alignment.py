"""Which tokens make up each word, and each piece that can be shown alone. All by offsets."""

from dataclasses import dataclass

import numpy as np

from desktop_lm.analysis.layout import Layout
from desktop_lm.arrays import Bools, Ints, Spans
from desktop_lm.text import segments
from desktop_lm.text.tokens import Boundaries


@dataclass(frozen=True)
class Alignment:
    spans: Spans
    first: Ints
    end: Ints
    """Unit i is tokens first[i] to end[i]. A unit that the tokeniser ignores has none."""
    before: Bools
    after: Bools
    """Whether a word's edge is marked by token first[i], and by token end[i]."""


def align_words(layout: Layout, boundaries: Boundaries | None, words: Spans) -> Alignment:
    """Words that share a token become one, since its probability cannot be divided."""
    tokens = np.flatnonzero(~layout.is_end)
    starts, ends = layout.spans[tokens, 0], layout.spans[tokens, 1]
    # The first and the last word that each token touches; white space has last < first.
    first_word = np.searchsorted(words[:, 1], starts, side="right")
    last_word = np.searchsorted(words[:, 0], ends, side="left") - 1
    owned = last_word >= first_word
    # A space alone, as before an emoji or a digit, is still the next word's leading space.
    if boundaries and boundaries.leading:
        next_start = np.append(words[:, 0], -1)[first_word]
        owned |= boundaries.space[layout.ids[tokens]] & (ends == starts + 1) & (ends == next_start)

    sharing = last_word > first_word
    joins = np.zeros(len(words) + 1, int)
    np.add.at(joins, first_word[sharing] + 1, 1)
    np.add.at(joins, last_word[sharing] + 1, -1)
    separate = np.cumsum(joins)[:-1] == 0
    spans = np.column_stack([words[separate, 0], words[np.roll(separate, -1), 1]])

    owner = (np.cumsum(separate) - 1)[first_word[owned]]
    counts = np.bincount(owner, minlength=len(spans))
    listed, past = np.append(tokens[owned], max(len(layout.ids) - 1, 0)), np.cumsum(counts)
    first = listed[past - counts]
    end = np.where(counts > 0, listed[past - 1] + 1, first)

    before = after = np.zeros(len(spans), bool)
    if boundaries and len(layout.ids):
        follows_white = np.append(True, segments.white_space(layout.text))[spans[:, 0]]
        before = boundaries.space[layout.ids[first]] | follows_white
        after = boundaries.white[layout.ids[end]]
    return _compact(spans, first, end, before, after)


def align_pieces(layout: Layout) -> Alignment:
    """Tokens, except that those which share a character are one piece."""
    tokens = np.flatnonzero(~layout.is_end)
    starts, ends = layout.spans[tokens, 0], layout.spans[tokens, 1]
    separate = (starts >= np.roll(ends, 1)) & ~segments.inside_characters(layout.text)[starts]
    separate |= layout.depth[tokens] == 0
    closing = np.roll(separate, -1)
    none = np.zeros(np.count_nonzero(separate), bool)
    spans = np.column_stack([starts[separate], ends[closing]])
    return _compact(spans, tokens[separate], tokens[closing] + 1, none, none)


def _compact(spans: Spans, first: Ints, end: Ints, before: Bools, after: Bools) -> Alignment:
    spans, first, end = (array.astype(np.int32) for array in (spans, first, end))
    return Alignment(spans, first, end, before, after)
