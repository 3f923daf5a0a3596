"""The commands for translators, classifiers and taggers, on the starter models."""

import pytest

from desktop_lm.cli.commands import run
from tests.support import agreement, treebank

SPANISH, SENTIMENT, TAGGER = "English to Spanish", "Review sentiment", "English tagger"


def test_translate_keeps_line_numbers(command, write):
    rows = command("translate", SPANISH, write("I am tired.\n\nWhere is my book?\n"))
    assert [row["line"] for row in rows] == ["1", "3"]
    assert rows[0]["translation"].startswith("Estoy cansad")
    assert rows[1]["translation"] == "¿Dónde está mi libro?"


def test_a_source_is_what_a_translation_is_scored_and_written_from(command, write):
    path = write("Tengo un perro.\nTengo un gato.")
    for source, better in (("I have a dog.", 0), ("I have a cat.", 1)):
        rows = command("score", SPANISH, path, "--by=line", "--source", source)
        assert float(rows[better]["surprisal"]) < float(rows[1 - better]["surprisal"]) - 3
        written = command("generate", SPANISH, "--source", source, "--temperature=0", table=False)
        assert written.strip() == rows[better]["text"]


def test_label_classifies_lines_and_tags_words(command, write):
    rows = command("label", SENTIMENT, write("The food was great.\nThe service was terrible."))
    assert [row["label"] for row in rows] == ["positive", "negative"]
    assert float(rows[0]["p_positive"]) + float(rows[0]["p_negative"]) == pytest.approx(1)
    rows = command("label", TAGGER, write("She reads a book."))
    assert [row["label"] for row in rows] == ["PRON", "VERB", "DET", "NOUN", "PUNCT"]


def test_evaluate_counts_and_lists_the_errors(command, write):
    path = write("It is great.\t1\nIt is awful.\t0\nI love it.\t0\nThe worst ever.\t0\n")
    assert float(command("evaluate", SENTIMENT, path)[0]["accuracy"]) == 0.75
    (error,) = command("evaluate", SENTIMENT, path, "--table=errors")
    assert (error["row"], error["true"], error["given"]) == ("3", "negative", "positive")
    pairs = write("Where is my book?\t¿Dónde está mi libro?\n" * 2, "pairs.tsv")
    assert float(command("evaluate", SPANISH, pairs)[0]["bleu"]) == pytest.approx(100)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("fill", "Austen trigram", "It is ___."), "not a masked model"),
        (("label", "Austen trigram", None), "neither a classifier nor a tagger"),
        (("translate", SENTIMENT, None), "transl"),
        (("evaluate", "Austen trigram", None), "neither translates nor labels"),
        (("evaluate", TAGGER, None), "no UPOS"),
    ],
)
def test_the_wrong_model_or_file_is_named(arguments, cause, write, capsys):
    path = str(write(treebank(agreement(3))))
    assert run([each or path for each in arguments]) == 2
    assert cause in capsys.readouterr().err
