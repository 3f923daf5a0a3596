"""Suites from files: tables, plain texts, BLiMP's JSONL and SyntaxGym's JSON."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from desktop_lm.analysis.experiments import guessing
from desktop_lm.analysis.experiments.roles import HEADINGS, TEXTS, Role
from desktop_lm.analysis.experiments.suite import Suite
from desktop_lm.analysis.files import read_book
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.library import catalogue
from desktop_lm.library.shelf import name_key
from desktop_lm.places import RESOURCES
from desktop_lm.text.files import read_text
from desktop_lm.text.grids import (
    LARGEST_TABLE,
    TABLES,
    TOP,
    Grid,
    check_shape,
    parse_grid,
    read_grids,
)
from desktop_lm.text.segments import line_starts
from desktop_lm.text.sheets import Sheet, as_sheet

ENDINGS = (*TABLES, ".jsonl", ".json")


class Bundled(msgspec.Struct, frozen=True):
    title: str
    note: str
    models: list[str]
    table: str
    predictions: list[str] = []

    def suite(self, name: str) -> Suite:
        grid = [[cell.strip() for cell in line.split("¦")] for line in self.table.split("\n")]
        own = of_grid(name, grid)
        return msgspec.structs.replace(
            own, predictions=self.predictions, credit="bundled with Desktop LM; model-written"
        )


def bundled() -> dict[str, Bundled]:
    return msgspec.toml.decode((RESOURCES / "suites.toml").read_bytes(), type=dict[str, Bundled])


def find_suites(name: str, job: Job) -> list[Suite]:
    """A file or a folder; or failing that, a bundled suite or an entry of the catalogue."""
    if not Path(name).exists():
        for own, suite in bundled().items():
            if name_key(name) == name_key(own):
                return [suite.suite(own)]
        if (item := catalogue.find(name)) and item.kind == "suite":
            if not item.folder.exists():
                raise UserError(f"{item.name} is not in the library yet: desktop-lm add {item.id}")
            return read_suites(item.folder, job)
    return read_suites(Path(name), job)


def sources_of(path: Path) -> list[Path]:
    """A file, or the files of stimuli in a folder."""
    if not path.is_dir():
        return [path] * path.exists()
    return [
        each
        for each in sorted(path.iterdir())
        if each.suffix.lower() in ENDINGS and each.name[0] not in ".~"
    ]


def read_suites(path: Path, job: Job) -> list[Suite]:
    job.progress(f"Reading {path.name}")
    ending = path.suffix.lower()
    if path.is_dir():
        if not (files := sources_of(path)):
            raise UserError(f"{path.name} has no stimuli ({', '.join(ENDINGS)}) in it.")
        return [suite for file in files for suite in read_suites(file, job)]
    if ending == ".jsonl":
        return [_blimp(path)]
    if ending == ".json":
        return [_syntaxgym(path)]
    if ending in TABLES:
        return _of_grids(path, read_grids(path, HEADINGS))
    text = read_text(path, LARGEST_TABLE) if ending == ".txt" else ""
    top = text.split("\n", TOP)[:TOP]
    if 2 * sum("\t" in line.strip() for line in top) > sum(map(bool, top)):
        return _of_grids(path, {path.stem: parse_grid(text, path.name, HEADINGS, "\t")})
    return [_passages(path)]


def of_grid(name: str, grid: Grid) -> Suite:
    sheet = as_sheet(name, grid, HEADINGS)
    guessed, remarks = guessing.guess(sheet), []
    good, bad = (guessed.index(role) if role in guessed else None for role in ("good", "bad"))
    if (
        good is not None
        and guessing.by_heading(sheet.headings[good], sheet.column(good)) != "good"
        and not guessing.negates(sheet.headings[good], sheet.headings[bad or 0])
    ):
        remarks = [
            f'No heading says which member is good, so "{sheet.headings[good]}" is taken to be.'
        ]
    return Suite(sheet, guessed, remarks=remarks)


def _of_grids(path: Path, grids: dict[str, Grid]) -> list[Suite]:
    """Beside sheets with telling headings, one without any is taken for notes."""
    suites = [suite for name, grid in grids.items() if (suite := of_grid(name, grid)).sheet.rows]
    if not suites:
        raise UserError(f"{path.name} needs a row of headings and at least one row below it.")
    kept = [
        suite
        for suite in suites
        if suite.columns("word", *TEXTS)
        and any(guessing.by_heading(each, ["a b"]) != "other" for each in suite.sheet.headings)
    ] or suites
    skipped = ", ".join(suite.name for suite in suites if suite not in kept)
    remarks = [f"Sheets with no stimuli are left out: {skipped}."] * bool(skipped)
    return [
        msgspec.structs.replace(
            suite,
            sheet=msgspec.structs.replace(
                suite.sheet, name=path.stem + f": {suite.name}" * (len(kept) > 1)
            ),
            remarks=suite.remarks + remarks,
        )
        for suite in kept
    ]


def _passages(path: Path) -> Suite:
    book = read_book(path, "words", LARGEST_TABLE)
    lines = zip(book.text.split("\n"), book.lines_at(line_starts(book.text)).tolist(), strict=True)
    if not (kept := [(line.strip(), number) for line, number in lines if line.strip()]):
        raise UserError(f"There are no words in {path.name}.")
    return Suite(
        Sheet(path.stem, ["passage"], [[line] for line, _ in kept], [n for _, n in kept]),
        ["sentence"],
    )


class _Pair(msgspec.Struct):
    sentence_good: str
    sentence_bad: str
    linguistics_term: str = ""
    pairID: str | int | float = ""


def _blimp(path: Path) -> Suite:
    """A line that cannot be read keeps its place, as a row that cannot be scored."""
    rows, numbers, decoder = [], [], msgspec.json.Decoder(_Pair)
    for number, line in enumerate(read_text(path, LARGEST_TABLE).split("\n"), 1):
        if not line.strip():
            continue
        try:
            pair = decoder.decode(line)
        except (msgspec.DecodeError, RecursionError):
            pair = _Pair("", "")
        rows.append(
            [str(pair.pairID), pair.linguistics_term, pair.sentence_good, pair.sentence_bad]
        )
        numbers.append(number)
    if not any(row[2] for row in rows):
        raise UserError(
            f'{path.name} has no lines of JSON with "sentence_good" and "sentence_bad".'
        )
    sheet = Sheet(path.stem, ["pair", "phenomenon", "good", "bad"], rows, numbers)
    return Suite(sheet, ["item", "phenomenon", "good", "bad"], credit=_credit(path))


class _Region(msgspec.Struct):
    region_number: int
    content: str


class _Condition(msgspec.Struct):
    condition_name: str
    regions: list[_Region]


class _Item(msgspec.Struct):
    item_number: int | str
    conditions: list[_Condition]


class _Formula(msgspec.Struct):
    formula: str


class _Meta(msgspec.Struct):
    name: str = ""
    metric: str | list[str] = "sum"


class _Gym(msgspec.Struct):
    region_meta: dict[int, str]
    items: list[_Item]
    predictions: list[_Formula | str] = []
    meta: _Meta = msgspec.field(default_factory=_Meta)


def _syntaxgym(path: Path) -> Suite:
    try:
        gym = msgspec.json.decode(read_text(path, LARGEST_TABLE), type=_Gym, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"{path.name} is not a SyntaxGym suite: {error}.") from error
    if gym.meta.metric not in ("sum", ["sum"]):
        raise UserError(
            f"{path.name} takes the {gym.meta.metric} of a region. Only the sum is supported."
        )
    numbers = range(1, len(gym.region_meta) + 1)
    check_shape(path.name, sum(len(item.conditions) for item in gym.items), len(numbers))

    def rows() -> Iterator[list[str]]:
        for item in gym.items:
            for condition in item.conditions:
                contents = {each.region_number: each.content.strip() for each in condition.regions}
                if not contents.keys() | gym.region_meta.keys() <= set(numbers):
                    raise UserError(
                        f"In item {item.item_number} of {path.name}, the regions do not count "
                        f"from 1 to {len(numbers)}, as in region_meta."
                    )
                yield [
                    str(item.item_number),
                    condition.condition_name,
                    *(contents.get(n, "") for n in numbers),
                ]

    listed = list(rows())
    headings = ["item", "condition", *(gym.region_meta.get(n, str(n)) for n in numbers)]
    own: list[Role] = ["item", "condition"]
    own += ["region" for _ in numbers]
    formulas = [each if isinstance(each, str) else each.formula for each in gym.predictions]
    sheet = Sheet(gym.meta.name or path.stem, headings, listed, list(range(1, len(listed) + 1)))
    return Suite(sheet, own, formulas, _credit(path))


def _credit(path: Path) -> str:
    for item in catalogue.items():
        if (path.name, path.stat().st_size) in (file[:2] for file in item.files):
            return f"{item.name}; {item.credit}"
    return ""
