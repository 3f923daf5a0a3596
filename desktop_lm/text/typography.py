"""Words and punctuation marks, folded so that the typesetter makes no difference."""

import re
import unicodedata
from collections.abc import Iterator

from icu4py.breakers import WordBreaker

from desktop_lm.text.segments import with_offsets

_STRAIGHTEN = str.maketrans("‘’‚‛ʼ“”„‟‐‑―", "'''''\"\"\"\"--—")
_ITALIC_MARK = re.compile(r"(?<![^\W_])_|_(?![^\W_])")
_OPENING_QUOTE = re.compile(r"""(?:^|(?<=[(\[—:：-]))[ "']+(?=[^\s.,;:!?)\]"'])""")
_DASH_OR_DOTS = re.compile(r"(-{2,}|—+|\.{3,}|…+)")
# NFKC would expand these ligatures too, but it also turns the phonetician's tʰ into th.
_LETTER_FORMS = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", "")
)


def split_word(stretch: str) -> Iterator[tuple[str, int, int]]:
    """The folded tokens of a stretch without spaces, each with its start and end."""
    # Each step keeps the length, and with it the offsets.
    plain = _ITALIC_MARK.sub(" ", stretch.translate(_STRAIGHTEN))
    plain = _OPENING_QUOTE.sub(lambda quotes: _curl(quotes[0], "“‘"), plain)
    segments: list[str] = []
    for index, part in enumerate(_DASH_OR_DOTS.split(plain)):
        segments += [part] if index % 2 else WordBreaker(part, "")
    for start, segment in with_offsets(segments):
        if token := _fold(segment):
            yield token, start, start + len(segment)


def _curl(quotes: str, marks: str) -> str:
    return quotes.replace('"', marks[0]).replace("'", marks[1])


def _fold(segment: str) -> str:
    if _DASH_OR_DOTS.fullmatch(segment):
        return "—" if segment[0] in "-—" else "…"
    if segment in ("'", '"'):
        return _curl(segment, "”’")
    return unicodedata.normalize("NFC", segment.translate(_LETTER_FORMS)).strip()
