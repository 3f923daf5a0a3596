"""From the rows of a table to stimuli, in each of the ways that people lay them out."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from desktop_lm.analysis.experiments.roles import NO, ROLES, YES, Role
from desktop_lm.analysis.experiments.stimuli import WHOLE, Kind, Stimuli
from desktop_lm.analysis.experiments.suite import Options, Suite
from desktop_lm.analysis.experiments.templates import filled_in
from desktop_lm.arrays import Ints
from desktop_lm.errors import UserError
from desktop_lm.text.books import tidy
from desktop_lm.text.segments import join_regions, word_spans
from desktop_lm.text.sheets import Sheet

MOST_CELLS = 20_000_000
"""Items times conditions times regions."""
_MARKED = re.compile(r"([^*\[\]]*)(?:\*+([^*\[\]]+)\*+|\[+([^*\[\]]+)\]+)([^*\[\]]*)")
_MOST = 0.8  # of the cells must be marked, or the marks are taken to be text
_SINGLE: tuple[Role, ...] = (
    "sentence",
    "good",
    "bad",
    "target",
    "critical",
    "candidate",
    "word",
    "position",
    "channel",
    "correct",
)
_BODIES: tuple[tuple[Role, ...], ...] = (
    ("word",),
    ("good", "bad"),
    ("candidate",),
    ("sentence",),
    ("region", "critical", "target"),
)
_STRAY = "it has more cells than there are headings; quote any cell that holds the separator"

Splitter = Callable[[str], list[str] | None]
"""A cell to its regions; None if it lacks the marks that the others have."""


def build(suite: Suite, options: Options) -> Stimuli:
    body = _body(suite)
    if body == ("word",):
        return _by_word(suite)
    sheet, is_pairs = filled_in(suite), body == ("good", "bad")
    sides = [suite.columns(role) for role in body] if is_pairs else [suite.columns(*body)]
    split, names, critical = _splitter(suite, sheet, sides, options)
    context, stray = suite.columns("context"), suite.columns("stray")
    if context:
        names = ["context", *names]
        critical = 1 + critical if critical != WHOLE else 1 if len(names) == 2 else WHOLE
    texts, spans, faults = [], [], []
    for row, number in zip(sheet.rows, sheet.numbers, strict=True):
        for side in sides:
            cells = [_tidied(row[i]) for i in side]
            if is_pairs and side is sides[1] and cells[0].count("*") % 2:
                cells[0] = cells[0].removeprefix("*")  # the linguist's star
            parts = split(cells[0]) if len(side) == 1 else cells
            before = [join_regions(_tidied(row[i]) for i in context)[0]] * bool(context)
            fault = (
                _STRAY
                if any(row[i].strip() for i in stray)
                else f'"{sheet.headings[side[0]]}" is empty'
                if not any(cells)
                else "its regions are not marked as the others' are"
                if parts is None
                else ""
            )
            text, own = _joined([*before, *(parts or ())] if not fault else [""] * len(names))
            texts.append(text)
            spans.append(own)
            faults += [(number, fault)] * bool(fault)
    rows = np.arange(len(sheet.rows)).repeat(len(sides))
    ranks = body == ("candidate",) or suite.columns("correct", "channel")
    kind: Kind = (
        "pairs"
        if is_pairs
        else "ranking"
        if ranks
        else "factorial"
        if suite.columns("condition")
        else "sentences"
    )
    stimuli = Stimuli(
        suite,
        sheet,
        kind,
        texts,
        np.array(spans, int).reshape(-1, 2),
        np.arange(len(texts) + 1) * len(names),
        rows,
        item=rows,
        items=[
            key or str(number)
            for key, number in zip(_keys(suite, sheet, "item"), sheet.numbers, strict=True)
        ],
        condition=np.arange(len(texts)) % len(sides),
        regions=names,
        critical=critical,
        faults=faults,
    )
    if is_pairs:
        stimuli.conditions, stimuli.factors = ["good", "bad"], {"member": ["good", "bad"]}
    elif kind != "sentences":
        _arrange(stimuli)
    stimuli.predict(suite.predictions or _evident_prediction(stimuli))
    return stimuli


def _body(suite: Suite) -> tuple[Role, ...]:
    """The roles of the columns that hold the text."""
    for role in _SINGLE:
        if len(columns := suite.columns(role)) > 1:
            names = " and ".join(f'"{suite.sheet.headings[i]}"' for i in columns)
            raise UserError(
                f"In {suite.name}, {names} are each a {ROLES[role].title.lower()}. Give all but "
                "one another role."
            )
    present = [body for body in _BODIES if suite.columns(*body)]
    if not present:
        raise UserError(
            f"No column of {suite.name} has the sentences. Its columns are "
            f"{', '.join(suite.sheet.headings)[:200]}; give one a role such as sentence."
        )
    if len(present) > 1:
        first, second = (suite.sheet.headings[suite.columns(*body)[0]] for body in present[:2])
        raise UserError(
            f'In {suite.name}, "{first}" and "{second}" would each be the text to score. Give '
            "one another role."
        )
    if present[0] == ("good", "bad") and len(suite.columns("good", "bad")) < 2:
        raise UserError(f"The pairs of {suite.name} need both a good and a bad column.")
    return present[0]


def _splitter(
    suite: Suite, sheet: Sheet, sides: list[list[int]], options: Options
) -> tuple[Splitter, list[str], int]:
    """With the regions' names, and which is critical."""
    if len(sides[0]) > 1:
        marked = [sides[0].index(i) for i in suite.columns("critical", "target")]
        return (
            lambda cell: [cell],
            [sheet.headings[i] for i in sides[0]],
            marked[0] if marked else WHOLE,
        )
    cells = [cell for row in sheet.rows[:2_000] for side in sides if (cell := row[side[0]].strip())]
    bars, count = Counter(cell.count("|") for cell in cells).most_common(1)[0] if cells else (0, 0)

    def at_bars(cell: str) -> list[str] | None:
        return cell.split("|") if cell.count("|") == bars else None

    def at_marks(cell: str) -> list[str] | None:
        if not (found := _MARKED.fullmatch(cell)):
            return None
        before, critical, after = found[1], found[2] or found[3], found[4]
        # Punctuation that clings to the marked word is part of it.
        opening = re.search(r"[^\w\s]*$", before).start()  # type: ignore[union-attr]
        closing = re.match(r"[^\w\s]*", after).end()  # type: ignore[union-attr]
        if (before[-1:].isalnum() and before[-1].isascii()) or (
            after[:1].isalnum() and after[0].isascii()
        ):
            return None  # in the middle of a word
        ends = word_spans(after[closing:])[: options.spillover, 1]
        cut = closing + (int(ends[-1]) if len(ends) else 0)
        return [
            before[:opening],
            before[opening:] + critical + after[:closing],
            after[closing:cut],
            after[cut:],
        ]

    if bars and count >= _MOST * len(cells):
        return at_bars, [f"region {number + 1}" for number in range(bars + 1)], WHOLE
    if cells and sum(bool(_MARKED.fullmatch(cell)) for cell in cells) >= _MOST * len(cells):
        return at_marks, ["before", "critical", "spillover", "rest"], 1
    return lambda cell: [cell], ["target" if suite.columns("context") else "sentence"], WHOLE


def _arrange(stimuli: Stimuli) -> None:
    """Rows into items and conditions. With no items named, the n-th of each go together."""
    suite, sheet = stimuli.suite, stimuli.sheet
    named, groups = _keys(suite, sheet, "item"), _keys(suite, sheet, "phenomenon")
    if stimuli.kind == "ranking":
        contexts = _keys(suite, sheet, "context")
        stimuli.item, keys = _numbered(zip(groups, named, contexts, strict=True))
        stimuli.items = [context or name for _, name, context in keys]
        stimuli.condition = _occurrences(stimuli.item.tolist())
        stimuli.conditions = [
            str(number + 1) for number in range(stimuli.condition.max(initial=0) + 1)
        ]
    else:
        columns = suite.columns("condition")
        spelt: dict[tuple[int, str], str] = {}  # as it was first written, whatever the case after
        levels = [
            tuple(spelt.setdefault((i, row[i].strip().casefold()), row[i].strip()) for i in columns)
            for row in sheet.rows
        ]
        stimuli.condition, cells = _numbered(levels)
        stimuli.conditions = ["_".join(each) for each in cells]
        stimuli.factors = _factors([sheet.headings[i] for i in columns], cells)
        if not suite.columns("item"):
            named = [str(n + 1) for n in _occurrences(zip(groups, levels, strict=True)).tolist()]
        stimuli.item, keys = _numbered(zip(groups, named, strict=True))
        stimuli.items = [key[1] for key in keys]
        repeats = _occurrences(zip(stimuli.item.tolist(), levels, strict=True))
        for row in range(len(sheet.rows)):
            fault = (
                "its item or condition is empty" if not (named[row] and all(levels[row])) else ""
            )
            fault = fault or "an earlier row has the same item and condition" * bool(repeats[row])
            if fault and stimuli.texts[row]:
                stimuli.texts[row] = ""
                stimuli.faults.append((sheet.numbers[row], fault))
    if len(stimuli.items) * len(stimuli.conditions) * len(stimuli.regions) > MOST_CELLS:
        raise UserError(
            f"{sheet.name} has {len(stimuli.items):,} items by {len(stimuli.conditions):,} "
            "conditions. Check which columns those are."
        )


def _factors(names: list[str], cells: list[tuple[str, ...]]) -> dict[str, list[str]]:
    """One column of names like ambiguous_comma is two factors, if they are fully crossed."""
    parts = [re.split(r"[_/ ]", each[0]) for each in cells]
    if len(names) == 1 and len(sizes := set(map(len, parts))) == 1 and min(sizes) > 1:
        levels = [list(each) for each in zip(*parts, strict=True)]
        counts = [len(set(each)) for each in levels]
        if min(counts) > 1 and np.prod(counts) == len(cells):
            return {"/".join(dict.fromkeys(each)): each for each in levels}
    return {name: [each[i] for each in cells] for i, name in enumerate(names)}


def _evident_prediction(stimuli: Stimuli) -> list[str]:
    """Two conditions called something like good and bad."""
    good, bad = (
        [each for each in stimuli.conditions if each.casefold() in words] for words in (YES, NO)
    )
    is_named = (
        stimuli.kind == "pairs"
        or any(
            not each.isdecimal() and len(each) > 1 and each.casefold() not in ("yes", "true")
            for each in good
        )
        or any(re.match("gram|accept|good", each.casefold()) for each in stimuli.factors)
    )
    if (
        stimuli.kind == "ranking"
        or not is_named
        or [len(good), len(bad), len(stimuli.conditions)] != [1, 1, 2]
        or not bad[0]
    ):
        return []
    region = "*" if stimuli.critical == WHOLE else stimuli.critical + 1
    return [f"({region};%{bad[0]}%) > ({region};%{good[0]}%)"]


def _by_word(suite: Suite) -> Stimuli:
    """A text is a run of rows with one item or, given positions, all of that item's rows."""
    sheet, stray = suite.sheet, suite.columns("stray")
    words, keys = (
        [_tidied(cell) for cell in sheet.column(suite.columns("word")[0])],
        _keys(suite, sheet, "item", "condition"),
    )
    if positions := suite.columns("position"):
        places, owners = sheet.numeric(positions[0]), _numbered(keys)[0]
    else:
        places, owners = (
            np.arange(len(words), dtype=float),
            np.cumsum([a != b for a, b in zip([*keys[:1], *keys], keys, strict=False)]),
        )
    texts, spans, firsts, rows, faults = [], [], [0], [], []
    region_of_row, order = np.full(len(words), -1), np.lexsort((places, owners))
    for members in (
        np.split(order, np.flatnonzero(np.diff(owners[order])) + 1) if len(order) else ()
    ):
        own: dict[float, tuple[int, str]] = {}
        for row in members.tolist():
            fault = _STRAY if any(sheet.rows[row][i].strip() for i in stray) else ""
            fault = fault or (
                "its word is empty"
                if not words[row]
                else "its position is not a number"
                if np.isnan(places[row])
                else ""
            )
            if not fault:
                place, word = own.setdefault(places[row], (firsts[-1] + len(own), words[row]))
                fault = (
                    ""
                    if word == words[row]
                    else f'an earlier row has "{word}" in the same item and position'
                )
                region_of_row[row] = -1 if fault else place
            faults += [(sheet.numbers[row], fault)] * bool(fault)
        text, regions = join_regions(word for _, word in own.values())
        texts.append(text)
        spans.append(regions)
        firsts.append(firsts[-1] + len(own))
        rows.append(members.min())
    items = [keys[row] or "the text" for row in rows]
    every = np.concatenate([np.empty((0, 2), int), *spans])
    numbers = np.arange(len(texts))
    return Stimuli(
        suite,
        sheet,
        "words",
        texts,
        every,
        np.array(firsts),
        np.array(rows, int),
        numbers,
        items,
        0 * numbers,
        faults=sorted(faults),
        region_of_row=region_of_row,
    )


def _joined(parts: list[str]) -> tuple[str, Sequence[Sequence[int]]]:
    if len(parts) == 1:
        return parts[0], [(0, len(parts[0]))]
    text, spans = join_regions(parts)
    return text, spans.tolist()


def _tidied(cell: str) -> str:
    return tidy(cell).strip().replace("\n", " ")


def _keys(suite: Suite, sheet: Sheet, *roles: Role) -> list[str]:
    columns = suite.columns(*roles)
    return [" ".join(row[i].strip() for i in columns).strip() for row in sheet.rows]


def _numbered(keys: Iterable[Any]) -> tuple[Ints, list[Any]]:
    """Each key's number, in order of first appearance; and the distinct keys."""
    numbers: dict[Any, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int), list(numbers)


def _occurrences(keys: Iterable[Any]) -> Ints:
    """How often each key has come before."""
    seen: dict[Any, int] = {}
    counts = []
    for key in keys:
        counts.append(seen.get(key, 0))
        seen[key] = counts[-1] + 1
    return np.array(counts, int)
