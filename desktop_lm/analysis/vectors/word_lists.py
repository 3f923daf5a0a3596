"""Lists of words, as users type or paste them."""

import re

from desktop_lm.errors import UserError

_WORD = re.compile(r'"([^"]+)"|([^\s,;\[\]"]+)')


def parse_words(text: str) -> list[str]:
    """Between commas, spaces or line breaks. Quotes keep "New York" together, as in a JSON list."""
    return [quoted or plain for quoted, plain in _WORD.findall(text)]


def parse_pairs(text: str) -> list[tuple[str, str]]:
    """`he : she, man : woman`; or just the words, two by two."""
    words = parse_words(text.replace(":", " "))
    if len(words) % 2:
        raise UserError(f"Write pairs as  he : she, man : woman.  “{words[-1]}” is left over.")
    return list(zip(words[::2], words[1::2], strict=True))


def parse_lists(text: str) -> dict[str, list[str]]:
    """A list a line, after its name and a colon if it has one."""
    lines = [line.partition(":") if ":" in line else ("", "", line) for line in text.split("\n")]
    listed = [(name.strip(), words) for name, _, rest in lines if (words := parse_words(rest))]
    return {name or f"{words[0]}…": words for name, words in listed}
