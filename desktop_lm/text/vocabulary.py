"""Tokenisers that look whole words, or single characters, up in a list."""

import re
import struct
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np

from desktop_lm.arrays import Ints
from desktop_lm.text import segments
from desktop_lm.text.tokens import Boundaries, Split, Tokens, blocks, visible
from desktop_lm.text.typography import split_word

RESERVED = ("<unk>", "<s>", "</s>")
UNKNOWN, START, END = range(3)

LINE_BREAK = re.compile("\n")
FILE = "vocabulary.json"
_JOINERS = ("-", "—", "/")
_ROW = struct.Struct("3i")  # id, start, end


class _Remembered(dict[str, bytes]):
    """Twice as quick as `lru_cache`, which has to keep its entries in order of use."""

    def __init__(self, function: Callable[[str], bytes]) -> None:
        self._function = function

    def __missing__(self, key: str) -> bytes:
        if len(self) > 1_000_000:
            self.clear()
        return self.setdefault(key, self._function(key))


class VocabularyTokeniser:
    """Splits into `words` (and punctuation), at `whitespace`, or into `chars`."""

    def __init__(
        self,
        vocabulary: Sequence[str],
        split: Split,
        lowercase: bool = False,
        punctuation: bool = True,
    ) -> None:
        self.vocabulary, self.split = vocabulary, split
        self.lowercase, self.punctuation = lowercase, punctuation
        self.size, self.start, self.end = len(vocabulary), START, END
        self.unknown: int | None = UNKNOWN
        self.unwritable: Ints = np.array([UNKNOWN, START])
        self.boundaries = _character_boundaries(vocabulary) if split == "chars" else None
        self._ids = {token: index for index, token in enumerate(vocabulary)}
        self._rows = _Remembered(self._encode_stretch).__getitem__
        self._block = lru_cache(maxsize=512)(self._encode_block)

    @staticmethod
    def load(
        folder: Path, split: Split, lowercase: bool, punctuation: bool
    ) -> "VocabularyTokeniser":
        vocabulary = msgspec.json.decode((folder / FILE).read_bytes(), type=list[str])
        return VocabularyTokeniser(vocabulary, split, lowercase, punctuation)

    def save(self, folder: Path) -> None:
        (folder / FILE).write_bytes(msgspec.json.encode(self.vocabulary))

    def encode(self, text: str) -> Tokens:
        if self.split == "chars":
            return self._encode_characters(text)
        return Tokens.join([(at, self._block(block)) for at, block in blocks(text, LINE_BREAK)])

    def encode_lines(self, text: str) -> Tokens:
        tokens = self.encode(text)
        if self.split != "chars":
            return tokens  # a line break ends a sentence anyway
        breaks = segments.code_points(text) == ord("\n")
        opens = np.append(True, breaks)[:-1]
        return Tokens(tokens.ids[~breaks], tokens.spans[~breaks], opens[~breaks])

    def spell(self, ids: Sequence[int], after: str) -> tuple[str, bool]:
        before = after[-8:]
        text = before
        for token in ids:
            text += self._spell(token, text)
        return text[len(before) :], True

    def label(self, ids: Sequence[int]) -> str:
        ending = "(end of text)" if self.split == "chars" else "(end of sentence)"
        names = {UNKNOWN: "(unknown)", START: "(start)", END: ending}
        return "".join(names.get(token) or visible(self.vocabulary[token]) for token in ids)

    def id_of(self, token: str) -> int:
        return self._ids.get(token, UNKNOWN)

    def _look_up(self, token: str) -> int:
        return self.id_of(token.lower() if self.lowercase else token)

    def _spell(self, token: int, after: str) -> str:
        if token == END:
            evident = self.split == "words" and segments.ends_sentence(after)
            return "" if evident or self.split == "chars" else "\n"
        word = self.vocabulary[token]
        if self.split == "chars":
            return word
        if self.split == "whitespace":  # spaced as the corpus was, so that it reads back the same
            return " " + word if after[-1:].strip() else word
        if word in _JOINERS or after.endswith(_JOINERS):
            return word
        return segments.space_between(after, word) + word

    def _split(self, stretch: str) -> Iterator[tuple[str, int, int]]:
        if stretch in RESERVED[1:]:  # the sentence marks of a corpus prepared for another toolkit
            return iter(())
        if self.split == "whitespace" or stretch == RESERVED[UNKNOWN]:
            return iter([(stretch, 0, len(stretch))])
        tokens = split_word(stretch)
        return (each for each in tokens if self.punctuation or any(map(str.isalnum, each[0])))

    def _encode_stretch(self, stretch: str) -> bytes:
        rows = [_ROW.pack(self._look_up(token), *span) for token, *span in self._split(stretch)]
        return b"".join(rows)

    def _encode_block(self, block: str) -> Tokens:
        # A text repeats its words, so each is split once and remembered as packed rows.
        packed = list(map(self._rows, block.split()))
        rows = np.frombuffer(b"".join(packed), np.int32).reshape(-1, 3)
        counts = np.fromiter(map(len, packed), np.int64, len(packed)) // _ROW.size
        offsets = np.repeat(segments.spaced_spans(block)[:, :1], counts, axis=0)
        spans = rows[:, 1:] + offsets.astype(np.int32)
        find_starts = segments.sentence_starts if self.split == "words" else segments.line_starts
        sentence = np.searchsorted(find_starts(block), spans[:, 0], side="right")
        return Tokens(rows[:, 0].copy(), spans, np.diff(sentence, prepend=0) > 0)

    def _encode_characters(self, text: str) -> Tokens:
        codes = segments.code_points(text)
        ids = np.zeros(0x110000, np.int32)
        for code in np.flatnonzero(np.bincount(codes)).tolist():
            ids[code] = self._look_up(chr(code))
        offsets = np.arange(len(text), dtype=np.int32)
        return Tokens(ids[codes], np.column_stack([offsets, offsets + 1]), offsets == 0)


class GrowingTokeniser(VocabularyTokeniser):
    """Gives each new token the next id: how a vocabulary is learnt from a corpus."""

    def __init__(self, split: Split, lowercase: bool, punctuation: bool) -> None:
        super().__init__(RESERVED, split, lowercase, punctuation)

    def id_of(self, token: str) -> int:
        return self._ids.setdefault(token, len(self._ids))

    @property
    def seen(self) -> list[str]:
        """The tokens so far, by id."""
        return list(self._ids)


def _character_boundaries(vocabulary: Sequence[str]) -> Boundaries:
    space = np.array([token == " " for token in vocabulary])
    white = np.array([token.isspace() for token in vocabulary])
    end = np.arange(len(vocabulary)) == END
    return Boundaries(space | end, white | end, ~space, leading=False)
