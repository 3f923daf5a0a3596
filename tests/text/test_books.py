import textwrap

import numpy as np
import pytest

from desktop_lm.errors import UserError
from desktop_lm.text.books import as_book
from desktop_lm.text.files import read_text
from tests.support import TEXT, shared


def wrapped(width=70):
    return "\n\n".join(textwrap.fill(paragraph, width) for paragraph in TEXT.split("\n\n"))


@pytest.mark.parametrize("width", [40, 70, 100])
def test_hard_wrapped_lines_are_joined(width):
    assert as_book(wrapped(width)).text == TEXT


def test_boilerplate_goes_and_line_numbers_stay_those_of_the_file():
    head = "A licence.\n*** START OF THIS PROJECT GUTENBERG EBOOK FERRY ***\n\nProduced by us\n\n"
    foot = "\n\nEnd of Project Gutenberg's Ferry\n\n*** END OF THIS PROJECT GUTENBERG EBOOK ***\n"
    source = head + wrapped() + foot
    book = as_book(source)
    assert book.text == TEXT
    line = source[: source.index("thirty")].count("\n") + 1
    assert book.lines_at(np.array([0, TEXT.index("thirty")])).tolist() == [6, line]


@pytest.mark.parametrize(
    "text",
    [
        "cats nap\ndogs nap\ncats eat",
        "\n".join(f"the keeper of lighthouse number {n} watched the ferry leave" for n in range(9)),
        "\n".join(f"The keeper of lighthouse number {n} watched the ferry." for n in range(9)),
        "The ferry left the island in the rain,\nAnd all the gulls went after it again.\n" * 3
        + "End.",
    ],
)
def test_sentences_and_verse_keep_their_lines(text):
    assert as_book(text).text == text


def test_wrapped_chinese_is_joined_without_spaces():
    text = "我的妹妹在花园里看书她看得很认真所以没有听见我们叫她吃饭的声音" * 6 + "。"
    assert as_book("\n".join(textwrap.wrap(text, 34))).text == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_make_no_difference(write, encoding, ending):
    text = "El niño soñó con un río.\nDespués, su mamá llegó.\n"
    assert read_text(write(text.replace("\n", ending).encode(encoding))) == text


def test_binary_and_oversized_files_are_refused(write):
    with pytest.raises(UserError, match="not plain text"):
        read_text(write(b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4))
    with pytest.raises(UserError, match="limit"):
        read_text(write("word " * 100), limit=100)


@pytest.mark.parametrize("name", ["austen/1342-0.txt", "austen/105.txt", "verwandlung/22367-8.txt"])
def test_real_books_come_out_clean(name):
    text = as_book(read_text(shared(f"catalogue/{name}"))).text
    assert "Gutenberg" not in text
    assert np.mean([len(line) for line in text.split("\n") if line]) > 200
