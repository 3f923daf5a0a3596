import textwrap
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_lm.analysis.layout import lay_out
from desktop_lm.jobs import Job
from desktop_lm.library.folder import open_model
from desktop_lm.text.vocabulary import END, START, UNKNOWN
from desktop_lm.training.batches import Batches
from desktop_lm.training.preview import survey
from desktop_lm.training.streams import Stream
from desktop_lm.training.tokenising import tokenise
from tests.support import STORY, TEXT, recipe_for, train_here

SENTENCES = [f"On day {n} the keeper wrote entry w{n} in the log." for n in range(2000)]


def tokenised(paths, kind="lstm", **options):
    recipe = recipe_for("a", kind, paths, **options)
    return tokenise(recipe, Job()).cut(recipe)


def words(result, stream):
    return [result.tokeniser.vocabulary[token] for token in stream.ids]


@pytest.mark.parametrize("split", ["words", "whitespace", "chars", "bpe"])
def test_a_network_trains_on_the_tokens_that_it_is_later_given(split):
    model = open_model(train_here("a", "ngram", [STORY], split=split).folder)
    (stream,) = tokenised([STORY], "ngram", split=split).training
    assert stream.ids.tolist() == lay_out(model, TEXT).ids.tolist()


@pytest.mark.parametrize("separator", ["\n", " "], ids=["lines", "one line"])
def test_held_out_text_is_neither_trained_on_nor_in_the_vocabulary(write, separator):
    result = tokenised([write(separator.join(SENTENCES))], min_count=1)
    aside = {word for word in result.held_out_text.split() if word[0] == "w" and word != "wrote"}
    kept = {
        word for word in words(result, result.training[0]) if word[0] == "w" and word != "wrote"
    }
    assert len(aside) + len(kept) == 2000
    assert not aside & set(result.tokeniser.vocabulary)
    assert 0.02 < len(aside) / 2000 < 0.1
    numbers = np.sort([int(word[1:]) for word in aside])
    assert np.count_nonzero(np.diff(numbers) > 1) < 10  # whole stretches, not scattered sentences


def test_every_way_of_tokenising_holds_out_the_same_words(write):
    paragraphs = (" ".join(SENTENCES[first : first + 5]) for first in range(0, 2000, 5))
    path = write("\n\n".join(textwrap.fill(each, 67) for each in paragraphs))
    texts = [tokenised([path], split=split).held_out_text for split in ("words", "chars", "bpe")]
    assert texts[0].split() == texts[1].split() == texts[2].split() != []


def test_copies_of_the_training_text_are_not_held_out(write):
    first = write("\n".join(SENTENCES), "a.txt")
    copy = write("\n".join(reversed(SENTENCES[:1000])), "b.txt")
    result = tokenised([first, copy], min_count=1)
    lines = result.held_out_text.split("\n")
    assert len(lines) > 40
    assert not {line.split()[7] for line in lines} & set(result.tokeniser.vocabulary)
    assert "repeats itself" in tokenised([write(f"{SENTENCES[0]}\n" * 300)]).division.notes[0]


def test_other_editions_of_the_held_out_text_leave_the_training_text(write):
    plain = [f'"Is entry w{n} there?" he asked.' for n in range(1000)]
    curly = [line.replace('"', "“", 1).replace('"', "”").upper() for line in reversed(plain)]
    result = tokenised([write("\n".join(plain + curly))], min_count=1, lowercase=True)
    aside = {word for word in result.held_out_text.lower().split() if word[0] == "w"}
    assert len(aside) > 80
    assert not aside & set(result.tokeniser.vocabulary)
    assert not result.division.notes


@pytest.mark.parametrize("paragraphs", [4, 7, 12])
def test_a_short_text_has_something_held_out(write, paragraphs):
    text = "\n".join(" ".join(SENTENCES[n::paragraphs][:8]) for n in range(paragraphs))
    assert 0 < len(tokenised([write(text)]).held_out_text) < len(text) / 3


def test_measuring_on_the_training_text_is_pointed_out():
    valid = recipe_for("", "ngram", [STORY]).corpora[0]
    assert "flatters" in train_here("a", "ngram", [STORY], valid=valid).manifest.notes[0]


def test_vocabulary_by_rank_or_by_count(write):
    path = write("The cat, the dog.\nThe cat sat; the end.")

    def seen(**options):
        result = tokenised([path], held_out=0, **options)
        return " ".join(words(result, result.training[0])).replace("<unk>", "?")

    assert seen() == "The cat , the dog . </s> The cat sat ; the end . </s>"
    assert seen(min_count=2) == "The cat ? the ? . </s> The cat ? ? the ? . </s>"
    assert seen(lowercase=True, punctuation=False, vocabulary=2) == (
        "the cat the ? </s> the cat ? the ? </s>"
    )


def test_by_default_a_network_drops_words_seen_once_unless_the_corpus_has_its_own_unknown(write):
    assert "w7" not in tokenised([write("\n".join(SENTENCES))]).tokeniser.vocabulary
    assert (
        "w7"
        in tokenised([write("\n".join([*SENTENCES, "<unk>"]))], held_out=0).tokeniser.vocabulary
    )


def test_another_models_vocabulary_is_used_as_it_is(write, folders, models):
    result = tokenised([write("The keeper met a zebra.")], like=str(folders["words"]), held_out=0)
    assert result.tokeniser.vocabulary == models["words"].tokeniser.vocabulary
    assert result.training[0].ids[[4, 6]].tolist() == [UNKNOWN, END]


def test_the_preview_agrees_with_what_is_trained(write):
    path = write("\n".join(SENTENCES))
    recipe, result = recipe_for("a", "lstm", [path], vocabulary=5), tokenised([path], vocabulary=5)
    found = survey(recipe, Job())
    size, ids = found.size(recipe), result.held_out.ids
    assert size == result.tokeniser.size == 8
    assert found.coverage(found.held_out_counts, size) == pytest.approx(
        1 - np.mean(ids[ids != END] == UNKNOWN)
    )
    passage = found.passages[0]
    assert passage.tokens[:2] == ["On", "day"]
    known = [found.is_known(token, size) for token in passage.ids]
    assert known == (result.tokeniser.encode(passage.text).ids != UNKNOWN).tolist()


def numbered(first, length):
    """Each token is its own place, and a sentence opens at every tenth."""
    return Stream(np.arange(first, first + length), np.arange(0, length, 10))


@given(st.integers(1, 9), st.integers(4, 40), st.integers(1, 5), st.integers(0, 500))
def test_a_lane_goes_on_from_where_it_was_or_starts_afresh(lanes, length, legs, step):
    batches = Batches([numbered(10, 3000)], [1.0], (lanes, length, legs), START, seed=1)
    before, now = batches.at(step), batches.at(step + 1)
    assert (now.tokens[:, 0] == np.where(now.fresh, START, before.tokens[:, -1])).all()
    assert (np.diff(now.tokens[:, 1:]) % 3000 == 1).all()
    assert (now.tokens[now.fresh & ~now.blind, 1] % 10 == 0).all()


def test_an_epoch_reads_nearly_every_token_and_weights_give_the_shares():
    batches = Batches([numbered(10, 64_000)], [1.0], (10, 64, 1), START, seed=1)
    assert len(np.unique([batches.at(step).tokens for step in range(100)])) > 0.95 * 64_000
    streams = [numbered(10, 90_000), numbered(100_000, 10_000)]
    batches = Batches(streams, [0.25, 0.75], (10, 20, 2), START, seed=1)
    tokens = np.array([batches.at(step).tokens[:, 1:] for step in range(500)])
    assert np.mean(tokens >= 100_000) == pytest.approx(0.75, abs=0.01)


def test_weights_thin_an_ngram_corpus_and_repeat_nothing(write):
    paths = [write("cats nap\n" * 9000, "a.txt"), write("dogs bark\n" * 1000, "b.txt")]
    entry = train_here("a", "ngram", paths, weights=(1, 1), order=1)
    model = open_model(entry.folder)
    chances = Counter(
        dict(zip(model.tokeniser.vocabulary, np.exp(model.predict([[START]])[0]), strict=True))
    )
    assert chances["cats"] == pytest.approx(chances["dogs"], rel=0.1)
    assert "weights" in entry.manifest.notes[-1]
