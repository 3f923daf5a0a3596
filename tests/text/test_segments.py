import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_lm.text import segments


def words(text):
    return [text[start:end] for start, end in segments.word_spans(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("“Oh!” she\tsaid,\n twice.", ["“Oh!”", "she", "said,", "twice."]),
        ("🦉 猫が寝た。「犬」も", ["🦉", "猫", "が", "寝", "た。", "「犬」", "も"]),
        ("मेरी बहन किताब", ["मेरी", "बहन", "किताब"]),
        ("แมวนอน", ["แมว", "นอน"]),
        (" \n", []),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


@given(st.text(st.sampled_from("ab .\n\u00a0\u0085猫が。「🦉")))
def test_words_hold_everything_but_the_spaces(text):
    assert "".join(words(text)) == "".join(text.split())


def test_sentences():
    parts = ["Mr. Hale met St. John 🦉. ", '"Oh!" said she. ', "Ask Mr.\n", "Who?"]
    assert segments.sentence_starts("".join(parts)).tolist() == [
        0,
        *np.cumsum([len(p) for p in parts[:-1]]),
    ]


@pytest.mark.parametrize(
    ("regions", "joined"),
    [
        (["She", "left", "."], "She left."),
        (["I saw a ", "", "fox"], "I saw a fox"),
        (["猫が", "寝た"], "猫が寝た"),
    ],
)
def test_regions_join_as_text_is_written(regions, joined):
    text, spans = segments.join_regions(regions)
    assert text == joined
    assert [text[start:end] for start, end in spans] == [region.strip() for region in regions]


def test_accents_and_emoji_are_one_character():
    assert np.flatnonzero(segments.inside_characters("e\u0301 👩\u200d👧!")).tolist() == [1, 4, 5]
