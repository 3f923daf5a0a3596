import pytest

from desktop_lm.analysis.corpus.concordance import concordance, matches
from desktop_lm.analysis.corpus.patterns import literal, phrase_of
from desktop_lm.library.indexes import Cutting
from tests.analysis.test_corpus import index_of, rows

TEXT = (
    "As soon as she saw his kindness, as well as his Sadness, she ran. As soon as 2*3 is as. So as"
)


@pytest.mark.parametrize(
    ("split", "pattern", "found"),
    [
        ("words", "*NESS", ["kindness", "Sadness"]),
        ("words", "as * as", ["As soon as", "as well as", "As soon as"]),
        ("words", "s*e *a*", ["she saw", "she ran"]),
        ("words", "unheard *", []),
        ("words", "*" * 40 + "z", []),
        ("whitespace", literal("2*3"), ["2*3"]),
        ("whitespace", r"*\**", ["2*3"]),
        ("chars", "n*ss", ["ness", "ness"]),
    ],
)
def test_an_asterisk_stands_for_any_letters_within_a_sentence(split, pattern, found):
    index = index_of(TEXT, cutting=Cutting.suiting(split))
    assert list(concordance(index, phrase_of(index, pattern)).columns["match"]) == found


def test_the_forms_of_a_pattern_are_counted():
    index = index_of(TEXT)
    found = matches(index, phrase_of(index, "as * as"))
    assert rows(found, "match", "count") == [("as soon as", 2), ("as well as", 1)]
