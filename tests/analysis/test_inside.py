"""Attention by word, and the searches for heads, units, passages and senses."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_lm.analysis.inside import (
    attention,
    dependencies,
    head_search,
    hits,
    properties,
    samples,
    sources,
    traces,
)
from desktop_lm.analysis.inside.steps import grouped, unread
from desktop_lm.analysis.inside.unit_search import Correlations, find_units
from desktop_lm.analysis.inside.uses import find_uses
from desktop_lm.errors import UserError
from desktop_lm.gui.examples import inside_examples
from desktop_lm.jobs import Job
from desktop_lm.library import shelf, unit_names
from desktop_lm.text import conllu
from desktop_lm.text.labelled import read_labelled
from tests.support import TEXT, WINDOW, agreement, treebank

TEXTS = {each.title: each.text for each in inside_examples()}
SPEECH, PROSE = TEXTS["A quotation cell"], TEXTS["A line-position cell"]


@pytest.fixture(scope="module")
def letters():
    return shelf.load("War and Peace LSTM")


@pytest.fixture(scope="module")
def austen():
    return shelf.load("Austen transformer")


def search(model, text, name):
    wanted = samples.of_source(sources.of_text("a", text), *properties.BUILT_IN[name])
    return find_units(model, wanted, Job())


@given(st.text("ab 猫🦉.\n", min_size=1, max_size=12), st.sampled_from(["words", "pieces"]))
def test_merged_attention_sums_to_one_and_looks_only_back(models, text, level):
    reading = unread(models["gpt2"], text)
    steps = range(len(reading.layout.ids))
    merged, plain = (attention.attend(reading, steps, each, Job()) for each in (level, None))
    matrix, groups = (
        merged.matrix(1, 1),
        list(zip(merged.steps.firsts, merged.steps.ends, strict=True)),
    )
    tokens = plain.matrix(1, 1)
    by_hand = [[tokens[a:b, c:d].sum(axis=1).mean() for c, d in groups] for a, b in groups]
    np.testing.assert_allclose(matrix, by_hand, atol=1e-5)
    np.testing.assert_allclose(matrix.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(merged.thumbnails().sum(axis=3), 1, atol=1e-5)
    np.testing.assert_allclose(merged.from_group(len(groups) - 1)[1, 1], matrix[-1], atol=1e-5)
    assert not np.triu(matrix, 1).any()
    assert "\ufffd" not in "".join(merged.steps.labels)


def test_steps_name_the_start_and_the_ends_of_sentences(models):
    reading = unread(models["lstm"], "The gull, the. The keeper")
    labels = grouped(reading, range(len(reading.layout.ids)), "words").labels
    assert labels == ["(start)", "The", "gull, (unknown)", "the.", "(end)", "The", "keeper"]


def test_every_token_of_a_long_text_attends_once(models):
    reading = unread(models["llama"], TEXT[:600])
    parts = list(attention.attention_columns(reading, Job(), layer=0, head=1))
    source, target, weight = (
        np.concatenate([p[name] for p in parts]) for name in ("from", "to", "weight")
    )
    assert len(reading.layout.ids) > 2 * WINDOW
    np.testing.assert_allclose(
        np.bincount(source, weight), np.ones(len(reading.layout.ids)), atol=1e-5
    )
    assert (np.bincount(source[target == 0]) == 1).all()
    steps, is_cut = attention.passage_around(reading, 100)
    assert 100 in steps and len(steps) <= WINDOW and not is_cut
    shown = attention.attend(reading, steps, None, Job()).matrix(0, 1)[100 - steps.start]
    np.testing.assert_allclose(shown[: 101 - steps.start], weight[source == 100], atol=1e-5)


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("quotes", 'a “b” "c" d', "00110011000"),
        ("quotes", "‘I’m’ x\n\n“a\n\nb", "11110000011000"),
        ("quotes", "„a“ b «c»", "110000110"),
        ("line", "ab\ncd", "12012"),
        ("sentence", "Run. It is", "0123401234"),
        ("brackets", "1) (a[b])", "000112210"),
        ("indentation", "a\n  b\n\tc", "00222244"),
    ],
)
def test_built_in_properties(name, text, values):
    assert properties.BUILT_IN[name][1](text).tolist() == list(map(int, values))


def test_bad_regular_expressions_are_explained(monkeypatch):
    assert properties.matching(r"\w+ing\b")("a king").tolist() == [0, 0, 1, 1, 1, 1]
    with pytest.raises(UserError, match="not a regular expression"):
        properties.matching("(a")
    monkeypatch.setattr(properties, "_PATIENCE", 0.05)
    with pytest.raises(UserError, match="too long"):
        properties.matching(r"(a|aa)+$")("a" * 80 + "!")


@given(st.integers(0, 999), st.integers(1, 59))
def test_running_correlations_equal_numpys(seed, cut):
    random = np.random.default_rng(seed)
    x, y = (random.normal(size=shape).astype("f4") for shape in ((60, 4), (2, 60)))
    x[:, 0], x[:, 1] = 7, 1000 + x[:, 1] / 10
    running = Correlations(2)
    for rows in (slice(cut), slice(cut, None)):
        running.add(x[rows].copy(), y[:, rows])
    np.testing.assert_allclose(running.r()[:, 1:], np.corrcoef(y, x.T[1:])[:2, 2:], atol=1e-4)
    assert not running.r()[:, 0].any()


def test_search_finds_the_starters_quotation_and_line_cells(letters):
    names = unit_names.names_of(shelf.find(letters.name).manifest)
    for text, name, title in (
        (SPEECH, "quotes", "Quotation"),
        (PROSE, "line", "Position in the line"),
    ):
        found = search(letters, text, name)
        assert names[found.layer[0], found.unit[0]] == title
        assert abs(found.held_out[0]) > 0.9 > 0.6 > found.chance >= found.shuffled[0]
    painted = samples.of_painting(
        SPEECH, [each.span() for each in properties._QUOTED.finditer(SPEECH)]
    )
    assert find_units(letters, painted, Job()).unit[0] == 33
    with pytest.raises(UserError, match="too seldom"):
        search(letters, PROSE, "quotes")


def test_a_property_that_is_noise_does_no_better_than_the_control(austen):
    random = np.random.default_rng(0)

    def draw(text):
        return np.where(
            [each == " " for each in text[1:] + " "], random.random(len(text)), np.nan
        ).astype("f4")

    noise = samples.of_source(sources.of_text("a", TEXT * 12), "Noise", draw)
    found = find_units(austen, noise, Job())
    assert abs(found.held_out[0]) < found.chance


def test_search_streams_in_memory_that_does_not_grow(models):
    peaks, reports, partials = [], [], []
    for copies in (60, 240):
        source = sources.of_text("a", f"{SPEECH}\n\n" * copies)
        tracemalloc.start()
        find_units(
            models["lstm"],
            samples.of_source(source, *properties.BUILT_IN["quotes"]),
            Job(reports.append, partials.append),
        )
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]
    assert partials and reports[-1].done == pytest.approx(source.size, rel=0.01)


def test_passages_have_the_values_that_they_show_when_opened(letters):
    source = sources.of_text("a", f"{SPEECH}\n\n{PROSE}")
    found = hits.find_passages(letters, source, 1, "cell", hits.of_unit(33), Job(), lowest=True)
    assert [each.value for each in found] == sorted(each.value for each in found)
    assert properties.inside_quotes(found[0].passage)[found[0].start]
    reading = unread(letters, found[0].passage)
    cells = traces.trace(reading, range(len(reading.layout.ids)), 1, Job()).values["cell"]
    assert cells[found[0].end, 33] == pytest.approx(found[0].value, abs=1e-4)
    (alike, *_) = hits.find_passages(letters, source, 1, "cell", hits.cosine_with(cells[50]), Job())
    assert (alike.end, alike.value) == (50, pytest.approx(1, abs=1e-4))


def test_heads_are_found_by_pattern_and_by_relation(austen, write):
    assert head_search.by_pattern(austen, "previous", Job()).columns()["head"][0] == 4
    sentences = read_labelled(write(treebank(agreement(120)), "a.conllu"))
    found = {each.name: each for each in dependencies.follow_relations(austen, sentences, Job())}
    subject = found["nsubj, head → dependent"]
    held_out = sentences[1::2]
    distances = [each.words[1].head - 1 for each in held_out]
    assert (subject.cases, subject.baseline) == (60, distances.count(subject.offset) / 60)
    right = []
    for sentence in held_out:
        reading = unread(austen, sentence.text)
        matrix = attention.attend(reading, range(len(reading.layout.ids)), None, Job()).matrix(2, 5)
        verb = sentence.words[1].head + 1
        right.append(matrix[verb, 1:verb].argmax() == 1)
    assert subject.heads.scores[2, 5] == np.mean(right)


def test_the_senses_of_kind_come_apart(austen):
    source = sources.of_text("a", TEXTS["Two senses of “kind”"])
    uses = find_uses(austen, source, "KIND", Job())
    _, groups, _ = uses.mapped(3, 2)
    is_noun = np.arange(20) % 2
    assert max(np.mean(groups == is_noun), np.mean(groups != is_noun)) >= 0.9
    with pytest.raises(UserError, match="a has 1"):
        find_uses(austen, source, "colonel", Job())


def test_a_treebanks_words_stand_where_they_were_written():
    rows = ["1-2 del", "1 de", "2 el", "3-4 don't", "3 do _ AUX _ Mood=Ind 1 aux", "4 n't"]
    (sentence,) = conllu.sentences("a", "# text = stale\n" + "\n".join(rows))
    assert [sentence.text[word.start : word.end] for word in sentence.words] == [
        "del",
        "del",
        "do",
        "n't",
    ]
    assert sentence.words[2][2:] == ({"UPOS": "AUX", "DEPREL": "aux", "Mood": "Ind"}, 0, "do")


@pytest.mark.parametrize(
    ("name", "top", "line"),
    [
        ("a.txt", "", "{label} {text}"),
        ("a.txt", "", "{text}  \t{label}"),
        ("a.csv", "Reviews\n\nid;Sentence;LABEL\n", "7;{text};{label}"),
        ("a.tsv", "review\tverdict\n", "{text}\t{label}"),
    ],
)
def test_labelled_sentences_as_people_save_them(write, name, top, line):
    rows = [(f"It was {word}, I say.", str(n % 2)) for n, word in enumerate(["bad", "good"] * 4)]
    content = top + "\r\n".join(line.format(text=text, label=label) for text, label in rows)
    assert [
        (each.text, each.words[0].labels["label"]) for each in read_labelled(write(content, name))
    ] == rows


def test_unclear_labels_are_explained(write):
    with pytest.raises(UserError, match="which column"):
        read_labelled(write("Just some prose.\nWithout any labels.\n"))
    with pytest.raises(UserError, match="Row 3 "):
        read_labelled(write("text,label\nGood.,1\nBad.,\nFine.,1\n", "a.csv"))
