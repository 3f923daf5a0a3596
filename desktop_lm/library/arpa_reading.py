"""Reading an n-gram model in ARPA, as KenLM, SRILM and the CMU tools write it."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from desktop_lm.arrays import Floats, Ints
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.library.folder import save_tokeniser, seal
from desktop_lm.library.manifest import Manifest
from desktop_lm.memory import require_memory
from desktop_lm.runtime.ngrams.model import NgramSettings
from desktop_lm.runtime.ngrams.table import BackoffTable
from desktop_lm.text.compressed import opened, plain_stem
from desktop_lm.text.files import encoding_of
from desktop_lm.text.tokens import visible
from desktop_lm.text.vocabulary import END, RESERVED, START, UNKNOWN, VocabularyTokeniser

_OPENING = 200_000  # bytes in which the data must begin
_DATA = re.compile(r"^[^\S\n]*\\data\\[^\S\n]*$", re.MULTILINE | re.IGNORECASE)
_SIZE = re.compile(r"ngram\s+(\d{1,18})\s*=\s*(\d{1,18})", re.IGNORECASE)
_GAP = re.compile(r"[ \t]+")
_NO_UNKNOWN = -100.0
"""The log10 probability of an unknown word where the file gives none, as in KenLM."""
_AT_ONCE = 200_000
HIGHEST_ORDER = 100
_LONGEST_LINE = 1_000_000  # characters; a longer one comes in parts, which are faulty
Lines = Iterator[tuple[int, str]]


@dataclass
class _Order:
    ids: Ints
    """(n-grams, n)."""
    values: Floats
    """(n-grams, 2): the log₂ probability and backoff weight."""


def is_arpa(path: Path) -> bool:
    try:
        return bool(_DATA.search(_opening(path)[1].replace("\r", "\n")))
    except (OSError, UserError):
        return False


def import_arpa(path: Path, folder: Path, job: Job) -> None:
    words = {word: number for number, word in enumerate(RESERVED)}
    with opened(
        path, lambda done, total: job.progress(f"Reading {path.name}", done, total)
    ) as file:
        text = io.TextIOWrapper(file, _opening(path)[0], "surrogateescape")
        numbered = enumerate(iter(partial(text.readline, _LONGEST_LINE), ""), 1)
        lines = ((n, own) for n, line in numbered if (own := line.strip(" \t\r\n\ufeff")))
        orders = list(_orders(path.name, lines, words))
    job.progress("Sorting the n-grams")
    unigrams, notes = np.zeros((len(words), 2)), []
    unigrams[:, 0] = np.nan
    unigrams[orders[0].ids[:, 0]] = orders[0].values
    for token in (UNKNOWN, END):
        if np.isnan(unigrams[token, 0]):
            unigrams[token, 0] = unigrams[UNKNOWN, 0] if token == END else _NO_UNKNOWN * np.log2(10)
            notes.append(
                f"The file has no {RESERVED[token]}, so its log10 probability is taken as "
                f"{unigrams[token, 0] * np.log10(2):.4g}."
            )
    unigrams[START, 0] = -np.inf
    orders[0] = _Order(np.arange(len(words))[:, None], unigrams)
    while not len(orders[-1].ids):
        orders.pop()
    table, tokeniser = _table(orders), _tokeniser(list(words))
    table.save(folder)
    settings = NgramSettings(
        order=table.order, smoothing="Imported", ngrams=list(map(len, table.words)), discounts=[]
    )
    manifest = Manifest(
        name=plain_stem(path),
        settings=settings,
        tokeniser=save_tokeniser(folder, tokeniser),
        scope="stream" if tokeniser.split == "chars" else "sentences",
        source=f"the file {path.name}",
        notes=notes,
    )
    seal(folder, manifest)


def _opening(path: Path) -> tuple[str, str]:
    with opened(path) as file:
        data = file.read(_OPENING)
    encoding = "utf-8" if data.isascii() else encoding_of(data) or "utf-8"
    return encoding, data.decode(encoding, "replace").removeprefix("\ufeff")


def _orders(name: str, lines: Lines, words: dict[str, int]) -> Iterator[_Order]:
    number, line = next((each for each in lines if _DATA.match(each[1])), (0, ""))
    sizes: list[int] = []
    for number, line in lines:  # noqa: B007 (the last one is wanted below)
        if not (found := _SIZE.fullmatch(line)) or int(found[1]) != len(sizes) + 1:
            break
        sizes.append(int(found[2]))
    if not sizes or not sizes[0]:
        raise UserError(
            f'Line {number:,} of {name} should be like "ngram 1=5000", and is "{line[:40]}".'
        )
    if len(sizes) > HIGHEST_ORDER:
        raise UserError(f"{name} has {len(sizes):,} orders, and the limit is {HIGHEST_ORDER}.")
    require_memory(
        sum(size * (60 + 12 * n) for n, size in enumerate(sizes)), "Prune the model first."
    )
    for n, size in enumerate(sizes, 1):
        if line.lower() != f"\\{n}-grams:":
            if size:
                raise UserError(
                    f'Line {number:,} of {name} should be "\\{n}-grams:", and is "{line[:40]}".'
                )
            yield _Order(np.empty((0, n), int), np.empty((0, 2)))
            continue
        parts, rows, opening = [], list[float](), number
        for number, line in lines:
            if line[0] == "\\":
                break
            rows += _row(line, n, words, (number, name))
            if len(rows) > _AT_ONCE:
                parts.append(np.array(rows))
                rows = []
                if sum(map(len, parts)) > size * (n + 2):
                    raise UserError(
                        f"{name} has more than the {size:,} {n}-grams that it promises."
                    )
        whole = np.concatenate([*parts, rows]).reshape(-1, n + 2)
        if len(whole) != size:
            raise UserError(
                f"{name} promises {size:,} {n}-grams, and lines {opening:,} to {number:,} have "
                f"{len(whole):,}. Is it cut short?"
            )
        yield _Order(
            whole[:, 2:].astype(np.int32),
            (np.where(whole[:, :2] <= -99, -np.inf, whole[:, :2]) * np.log2(10)).astype(np.float32),
        )


def _row(line: str, n: int, words: dict[str, int], place: tuple[int, str]) -> list[float]:
    cells = line.split() if line.isascii() else _GAP.split(line)
    try:
        probability, backoff = float(cells[0]), float(cells[n + 1]) if len(cells) > n + 1 else 0.0
        if not n < len(cells) <= n + 2 or not probability <= 1e-4 or not backoff < np.inf:
            raise ValueError
        if n == 1:
            word = cells[1].lower() if cells[1].lower() in RESERVED else cells[1]
            return [probability, backoff, words.setdefault(word, len(words))]
        return [
            probability,
            backoff,
            *(words[w] if w in words else words[w.lower()] for w in cells[1 : n + 1]),
        ]
    except KeyError as error:
        cause = f'has the word "{error.args[0][:40]}", which is not among the 1-grams'
    except ValueError:
        cause = (
            f"should be a log probability, {n} word{'s' * (n > 1)} and perhaps a backoff weight, "
            f'and is "{line[:40]}"'
        )
    raise UserError(f"Line {place[0]:,} of {place[1]} {cause}.")


def _table(orders: list[_Order]) -> BackoffTable:
    """Pruning can drop an n-gram that longer ones begin with. It is put back, at the probability
    that backing off gives it, and all is built again."""
    size = len(orders[0].ids)
    table = BackoffTable([], [], [], [])
    weights = np.zeros(1, np.float32)
    for length, order in enumerate(orders):
        contexts: Ints = np.zeros(len(order.ids), np.int64)
        for k in range(length):
            contexts = table.find(k, contexts, order.ids[:, k].astype(np.int64))
        if (contexts < 0).any():
            lost = np.unique(order.ids[contexts < 0, :-1], axis=0)
            backed_off = table.back_off(
                *table.walk(lost.ravel(), np.tile(np.arange(length), len(lost)))
            )
            values = np.column_stack([backed_off[length - 1 :: length], np.zeros(len(lost))])
            shorter = orders[length - 1]
            orders[length - 1] = _Order(
                np.vstack([shorter.ids, lost]), np.vstack([shorter.values, values])
            )
            return _table(orders)
        rows = np.unique(contexts * size + order.ids[:, -1], return_index=True)[1]
        table.words.append(order.ids[rows, -1].astype(np.min_scalar_type(size)))
        table.log_probabilities.append(np.minimum(order.values[rows, 0], 0).astype(np.float32))
        table.first_child.append(
            np.searchsorted(contexts[rows], np.arange(len(weights) + 1)).astype(np.int32)
        )
        table.log_backoffs.append(weights)
        weights = order.values[rows, 1].astype(np.float32)
    return table


def _tokeniser(words: list[str]) -> VocabularyTokeniser:
    """A model of characters, as this app writes one, is read as that again."""
    words = [word.encode(errors="replace").decode() for word in words]
    letters = {
        visible(chr(code)): chr(code)
        for code in (*range(33), *range(127, 174), *range(0x2000, 0x2070), 0xFEFF)
    }
    own = [letters.get(word, word) for word in words[len(RESERVED) :]]
    if " " in own and all(len(each) == 1 for each in own):
        return VocabularyTokeniser([*RESERVED, *own], "chars")
    return VocabularyTokeniser(words, "whitespace")
