"""word2vec's binary format: a header line, then each word, a space, and its float32 numbers."""

from collections.abc import Iterator

import numpy as np

from desktop_lm.arrays import Floats
from desktop_lm.library.vector_files.source import BLOCK, LONGEST_WORD, Source


def read_binary(source: Source, claimed: int, dimensions: int) -> Iterator[Floats]:
    source.file.readline()
    data, size, done = b"", 4 * dimensions, 0
    while done < claimed:
        more = source.file.read(BLOCK)
        if not more or len(data) > size + LONGEST_WORD:
            raise source.fault(
                f"is cut short or damaged after word {done:,} of the {claimed:,} in its first line"
            )
        data, start, words, rows = data + more, 0, list[bytes](), []
        while (
            done + len(words) < claimed and 0 <= (gap := data.find(b" ", start)) < len(data) - size
        ):
            word = data[start:gap]
            words.append(word[1:] if word[:1] == b"\n" and len(word) > 1 else word)
            start = gap + 1 + size
            rows.append(data[gap + 1 : start])
        block = np.frombuffer(b"".join(rows), "<f4").reshape(-1, dimensions)
        if len(faulty := np.flatnonzero(~np.isfinite(block).all(axis=1))):
            raise source.fault(f"has values that are not numbers in word {done + faulty[0] + 1:,}")
        data, done = data[start:], done + len(words)
        if words:
            yield source.keep(words, block)
    if (data + source.file.read(16)).strip():
        raise source.fault(f"goes on past the {claimed:,} words that its first line gives")
