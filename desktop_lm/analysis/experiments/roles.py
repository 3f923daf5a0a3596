"""What each column of a table of stimuli is for, and a guess at it."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from desktop_lm.text.grids import heading_key
from desktop_lm.text.segments import count_words
from desktop_lm.text.sheets import Sheet

Role = Literal[
    "other",
    "sentence",
    "good",
    "bad",
    "context",
    "target",
    "region",
    "critical",
    "candidate",
    "word",
    "item",
    "condition",
    "phenomenon",
    "position",
    "measure",
    "channel",
    "correct",
    "stray",
]


class About(NamedTuple):
    title: str
    meaning: str
    headings: str = ""
    """Those that suggest it."""


_GOOD, _BAD = "good grammatical acceptable gram", "bad ungrammatical unacceptable ungram"
ROLES: dict[Role, About] = {
    "other": About("Kept as it is", "Not used, but carried into the results."),
    "sentence": About(
        "Sentence",
        "Mark a critical region as *word* or [word], or part regions with |.",
        "sentence sentences text stimulus stimuli passage",
    ),
    "good": About("Good member", "Of a minimal pair: the one that should be likelier.", _GOOD),
    "bad": About("Bad member", "Of a minimal pair: the one that should be less likely.", _BAD),
    "context": About(
        "Context",
        "Read first, and not itself the measure.",
        "context prefix prompt preamble template",
    ),
    "target": About(
        "Target", "What follows the context: the critical region.", "target continuation completion"
    ),
    "region": About("Region", "One part of the sentence. Regions are joined from left to right."),
    "critical": About("Critical region", "The region in which the effect is expected."),
    "candidate": About(
        "Candidate",
        "One of the alternatives to rank, within an item or a context.",
        "candidate candidates hypothesis alternative alternatives option options",
    ),
    "word": About(
        "Word", "One word a row. The rows of an item are read as one text.", "word words token"
    ),
    "item": About(
        "Item",
        "Rows with the same item belong together.",
        (
            "item itemid itemnumber itemno pairid pair set id story storyid textid sentid "
            "sentenceid utterance"
        ),
    ),
    "condition": About(
        "Condition",
        "A factor of the design. There may be several.",
        "condition cond conditionname factor",
    ),
    "phenomenon": About(
        "Phenomenon",
        "Accuracy is given for each.",
        "phenomenon linguisticsterm construction paradigm category",
    ),
    "position": About(
        "Position",
        "A word's place in its text, where it has several rows.",
        "position zone wordnumber wordnum wordpos wordid wordindex wnum",
    ),
    "measure": About(
        "Measured",
        "Numbers to correlate with surprisal, such as reading times.",
        "rt readingtime meanrt meanitemrt gaze gazeduration ffd firstfixation totaltime n400",
    ),
    "channel": About(
        "Channel score",
        "How well a candidate fits the sound or the spelling.",
        "channel channelscore acoustic acousticscore",
    ),
    "correct": About(
        "Is correct",
        "Yes, true or 1 for the candidate that should win.",
        "correct iscorrect answer gold",
    ),
    "stray": About(
        "Stray cells", "A row with anything here has too many cells, and is not scored."
    ),
}
TEXTS: tuple[Role, ...] = (
    "context",
    "sentence",
    "good",
    "bad",
    "target",
    "region",
    "critical",
    "candidate",
)
YES = frozenset({"1", "yes", "y", "true", "x", "correct", "ok", *_GOOD.split(), "match"})
NO = frozenset({"0", "no", "n", "false", "", "incorrect", "*", *_BAD.split(), "mismatch"})
HEADINGS: dict[str, Role] = {
    each: role for role, about in ROLES.items() for each in about.headings.split()
}
HEADINGS |= {f"sentence_{role}": role for role in ROLES if role in ("good", "bad")}
_REGION = re.compile(r"(r|reg|region|seg|segment)\W*_?\d+|region\b|spill|precrit|postcrit")
_SAMPLE = 2_000


def guess(sheet: Sheet) -> list[Role]:
    """By the headings and, for what they leave open, by the cells."""
    columns = [[row[i].strip() for row in sheet.rows[:_SAMPLE]] for i in range(len(sheet.headings))]
    roles = [by_heading(*each) for each in zip(sheet.headings, columns, strict=True)]
    roles[sheet.headed or len(roles) :] = ["stray"] * (len(roles) - (sheet.headed or len(roles)))
    keys = [i for i, role in enumerate(roles) if role in ("item", "condition")]
    free = [i for i, role in enumerate(roles) if role == "other" and _is_text(columns[i])]
    long = [i for i in free if _words(columns[i]) >= 2.5]
    # A factor's few levels are about equally common, and one word each.
    factors = [
        i for i in free if _is_factor(columns[i], *(columns[k] for k in keys if roles[k] == "item"))
    ]
    if "word" in roles and {"sentence", "context"} & set(roles):
        is_running = "position" in roles or "measure" in roles
        unwanted = ("sentence", "context") if is_running else ("word",) * ("sentence" in roles)
        roles = ["other" if role in unwanted else role for role in roles]
        roles = ["target" if role == "word" and "context" in roles else role for role in roles]
    if "word" in roles:
        return ["other" if role in TEXTS else role for role in roles]
    if {"good", "bad"} <= set(roles) or {"sentence", "candidate"} & set(roles):
        roles = ["other" if role in ("region", "critical", "target") else role for role in roles]
    elif "context" not in roles or "target" not in roles:
        parts = [i for i in free if "condition" in roles or i not in factors]
        if "condition" in roles or factors or {"region", "critical", "target"} & set(roles):
            roles = ["critical" if role == "target" else role for role in roles]
            is_whole = len(parts) == 1 and not {"region", "critical", "context"} & set(roles)
            for index in parts:
                roles[index] = "sentence" if is_whole else "region"
        else:
            names: Sequence[Role] = ("good", "bad") if len(long) == 2 else ("sentence",)
            for index, role in zip(
                sorted(long or free, key=lambda i: len(long) != 2 and -_words(columns[i])),
                names,
                strict=False,
            ):
                roles[index] = role
    if "item" in roles and not {"condition", "good", "candidate", "correct"} & set(roles):
        roles = [
            "condition" if i in factors and role == "other" else role
            for i, role in enumerate(roles)
        ]
    return roles


def by_heading(heading: str, cells: list[str]) -> Role:
    key = heading_key(heading)
    parts, values = re.findall(r"[^\W_]+", key), {cell.casefold() for cell in cells}
    role = HEADINGS.get("".join(parts), "other")
    if role == "other":
        sides = [HEADINGS[part] for part in parts if HEADINGS.get(part) in ("good", "bad")]
        role = sides[0] if sides else "region" if _REGION.match(key) else "other"
        role = "critical" if re.match(r"(region.*)?(crit|disambig)", key) and not sides else role
        role = "condition" if re.fullmatch(r"(cond|condition|factor)[\W_]*\w", key) else role
    if role in ("good", "bad") and values <= YES | NO:  # it says which a row is
        return "condition"
    if role == "correct" and not values <= YES | NO:
        return "good"
    if key in ("incorrect", "wrong"):
        return "bad"
    return (
        "item"
        if role == "sentence" and all(map(str.isdecimal, filter(None, values))) and any(values)
        else role
    )


def _is_text(cells: list[str]) -> bool:
    return 2 * sum(not re.fullmatch(r"[\d.,eE+-]*\d", cell) for cell in cells if cell) > sum(
        map(bool, cells)
    )


def _words(cells: list[str]) -> float:
    return count_words(" ".join(cells)) / max(len(cells), 1)


def _is_factor(cells: list[str], *items: list[str]) -> bool:
    """Every item has all of its few levels."""
    levels: dict[tuple[str, ...], set[str]] = {}
    for cell, *item in zip(cells, *items, strict=True):
        levels.setdefault(tuple(item), set()).add(cell)
    every = set(cells)
    complete = sum(own == every for own in levels.values())
    return (
        bool(items)
        and len(levels) > 1
        and 1 < len(every) <= 8
        and "" not in every
        and complete >= 0.8 * len(levels)
    )
