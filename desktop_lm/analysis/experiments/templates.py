"""Templates: one row that stands for many.

`{he/she}` gives a row for each choice. `{job}` takes its choices from the row's cell in the column
"job", and leaves the one chosen there. Braces around anything else are just braces.
"""

import math
import re
from itertools import product

import msgspec

from desktop_lm.analysis.experiments.roles import TEXTS
from desktop_lm.analysis.experiments.suite import Suite
from desktop_lm.errors import UserError
from desktop_lm.text.grids import heading_key
from desktop_lm.text.sheets import Sheet

MOST_ROWS = 2_000_000
_SLOT = re.compile(r"\{([^{}]+)\}")


def filled_in(suite: Suite) -> Sheet:
    """Rows made from one template all have its number. The same slot is filled alike throughout."""
    sheet, texts = suite.sheet, suite.columns(*TEXTS)
    named = {heading_key(each): i for i, each in enumerate(sheet.headings) if i not in texts}
    rows: list[list[str]] = []
    numbers: list[int] = []
    for row, number in zip(sheet.rows, sheet.numbers, strict=True):
        slots = dict.fromkeys(
            slot for i in texts if "{" in row[i] for slot in _SLOT.findall(row[i])
        )
        lists = {
            slot: row[named[heading_key(slot)]] if heading_key(slot) in named else slot
            for slot in slots
            if "/" in slot or heading_key(slot) in named
        }
        choices = [[each.strip() for each in listed.split("/")] for listed in lists.values()]
        if len(rows) + math.prod(map(len, choices)) > MOST_ROWS:
            raise UserError(
                f"At row {number:,}, {sheet.name} passes the limit of {MOST_ROWS:,} rows."
            )
        for chosen in product(*choices):
            rows.append(own := list(row) if chosen else row)
            numbers.append(number)
            for slot, choice in zip(lists, chosen, strict=True):
                for index in texts:
                    own[index] = own[index].replace(f"{{{slot}}}", choice)
                if heading_key(slot) in named:
                    own[named[heading_key(slot)]] = choice
    return msgspec.structs.replace(sheet, rows=rows, numbers=numbers)
