from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_lm.analysis.files import perplexity_of_file
from desktop_lm.analysis.scoring import score
from desktop_lm.jobs import Job
from desktop_lm.library import shelf
from desktop_lm.runtime.ngrams.counts import count_ngrams
from desktop_lm.runtime.ngrams.kneser_ney import KneserNey
from desktop_lm.text.vocabulary import END, START
from tests.support import shared, train_here

TINY = "cats nap\ndogs nap\ncats eat\n"
corpora = st.lists(st.lists(st.integers(3, 7), min_size=1, max_size=8), min_size=1, max_size=30)


def marked(sentences):
    return np.array([token for sentence in sentences for token in (START, *sentence, END)])


def test_worked_arithmetic_on_fixed_discounts(train):
    model = train(TINY, order=3)
    # Continuation counts: cats 1, dogs 1, eat 1, nap 2, </s> 2. Discounts 0.5 and 1 free 3.5 of 7,
    # which is shared by 6 tokens, the unknown one among them.
    nap = (2 - 1) / 7 + 3.5 / 7 / 6
    cats = (1 - 0.5) / 7 + 3.5 / 7 / 6
    nap_after_cats = (1 - 0.5) / 2 + 1 / 2 * nap
    expected = [(2 - 1) / 3 + 1.5 / 3 * cats, (1 - 0.5) / 2 + 1 / 2 * nap_after_cats]
    np.testing.assert_allclose(score(model, "cats nap").words.surprisal, -np.log2(expected), 1e-6)
    assert "fixed discounts" in shelf.find("Toy").manifest.notes[0]


def test_discounts_follow_chen_and_goodman():
    counts = np.repeat([1, 2, 3, 4, 9], [100, 40, 20, 10, 3])
    y = 100 / 180
    assert KneserNey().fit(counts) == pytest.approx(
        (1 - 2 * y * 0.4, 2 - 3 * y * 0.5, 3 - 4 * y * 0.5)
    )


def test_characters_of_banana(train):
    model = train("banana", split="chars")
    assert np.isfinite(score(model, "nab x").totals.perplexity_per_token)
    assert "fixed discounts" in shelf.find("Toy").manifest.notes[0]


@given(corpora)
def test_counts_equal_counting_by_hand(sentences):
    _, bigrams = count_ngrams(marked(sentences), 9, START, 2, Job())
    pairs = zip(bigrams.context, bigrams.word, strict=True)
    assert dict(zip(pairs, bigrams.count, strict=True)) == Counter(
        pair for sentence in sentences for pair in pairwise([START, *sentence, END])
    )


def test_a_sentence_scores_as_it_does_alone(models):
    both = score(models["words"], "The ferry left. He lit the lamp.").words.surprisal
    assert both[3:].tolist() == score(models["words"], "He lit the lamp.").words.surprisal.tolist()


def test_apostrophes_score_alike_and_unknown_words_are_marked(models):
    straight, curly = (score(models["words"], f"They didn{mark}t sneeze.").words for mark in "'’")
    assert straight.surprisal.tolist() == curly.surprisal.tolist()
    assert curly.unknown.tolist() == [False, False, True]


@pytest.mark.parametrize(("order", "kenlm"), [(2, 185.705), (3, 148.281), (5, 141.186)])
def test_penn_treebank_perplexity_equals_kenlm(order, kenlm):
    train_here("ptb", "ngram", [shared("ptb/ptb.train.txt")], order=order, split="whitespace")
    totals = perplexity_of_file(shelf.load("ptb"), shared("ptb/ptb.test.txt"), Job())
    assert round(totals.perplexity_per_token, 3) == kenlm
