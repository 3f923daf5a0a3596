"""Every way of smoothing, against worked arithmetic and against its own explanation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_lm.analysis.scoring import score
from desktop_lm.jobs import Job
from desktop_lm.runtime.model import Passages
from desktop_lm.runtime.ngrams.counts import count_ngrams
from desktop_lm.runtime.ngrams.katz import Katz
from desktop_lm.runtime.ngrams.methods import METHODS, fit_weights
from desktop_lm.runtime.ngrams.model import NgramModel
from desktop_lm.runtime.ngrams.smoothing import smooth
from desktop_lm.text.vocabulary import END, RESERVED, START, VocabularyTokeniser
from tests.support import TEXT

TINY = "cats nap\ndogs nap\ncats eat\n"
LETTERS = VocabularyTokeniser([*RESERVED, *"abcdef"], "words")
corpora = st.lists(st.lists(st.integers(3, 7), min_size=1, max_size=8), min_size=1, max_size=30)
contexts = st.lists(st.integers(3, 8), max_size=5).map(lambda ids: np.array([START, *ids]))
every_method = pytest.mark.parametrize("name", METHODS)


def marked(sentences):
    return np.array([token for sentence in sentences for token in (START, *sentence, END)])


def model_of(sentences, order, name):
    orders = count_ngrams(marked(sentences), LETTERS.size, START, order, Job())
    estimate = smooth(orders, METHODS[name], START)
    return NgramModel.of("", LETTERS, "sentences", METHODS[name], estimate)


def probabilities(model, text):
    return 2 ** -score(model, text).words.surprisal


@pytest.mark.parametrize("name", [name for name, each in METHODS.items() if each.is_proper])
@given(corpora, st.integers(1, 12), contexts)
def test_every_distribution_sums_to_one(name, sentences, order, context):
    chances = np.exp2(model_of(sentences, order, name).table.distribution(context))
    assert chances.sum() == pytest.approx(1, abs=1e-5)
    assert chances[START] == 0
    assert name == "mle" or (np.delete(chances, START) > 1e-30).all()


@every_method
@given(corpora, st.integers(1, 4), contexts, st.sampled_from([0, END, 3, 4, 8]))
def test_the_explained_arithmetic_is_the_score(name, sentences, order, context, token):
    model = model_of(sentences, order, name)
    ids = np.append(context, token)
    wanted = np.arange(len(ids)) == len(context)
    scored = model.score(Passages(ids, np.arange(len(ids)), wanted), Job())["surprisal"][0]
    steps = model.explain(context, token)
    assert steps[-1].probability == pytest.approx(2**-scored, rel=1e-4)
    for step in filter(lambda step: step.working, steps):
        written = step.working.translate(str.maketrans("×−", "*-", ","))
        assert eval(written) == pytest.approx(step.probability, rel=0.01)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        # After the start, cats 2 of 3; after cats, nap 1 of 2; and never cats after nap.
        ({"smoothing": "mle"}, [2 / 3, 1 / 2, 0]),
        # Four words, the end and the unknown word make V = 6.
        ({"smoothing": "add-k"}, [3 / 9, 2 / 8, 1 / 8]),
        ({"smoothing": "add-k", "k": 0.5}, [2.5 / 6, 1.5 / 5, 0.5 / 5]),
        ({"smoothing": "stupid"}, [2 / 3, 1 / 2, 0.4 * 2 / 9]),
    ],
)
def test_worked_arithmetic(train, options, expected):
    model = train(TINY, order=2, **options)
    np.testing.assert_allclose(probabilities(model, "cats nap cats"), expected, 1e-5)


def test_absolute_discounting_by_arithmetic(train):
    # Of the unigrams 2 are seen once and 2 twice; of the bigrams, 5 and 2.
    one, two = 2 / (2 + 2 * 2), 5 / (5 + 2 * 2)
    cats = (2 - one) / 9 + 5 * one / 9 / 6
    model = train(TINY, order=2, smoothing="absolute")
    assert probabilities(model, "cats")[0] == pytest.approx((2 - two) / 3 + 2 * two / 3 * cats)


def test_katz_keeps_the_shares_that_good_and_turing_give():
    t = [0, 1000, 400, 220, 140, 100, 75]
    spared = 6 * t[6] / t[1]
    expected = [((r + 1) * t[r + 1] / t[r] / r - spared) / (1 - spared) for r in range(1, 6)]
    assert Katz().fit(np.repeat(np.arange(7), t)) == pytest.approx(expected)


def test_fitted_weights_beat_any_others_on_the_held_out_text():
    draw = np.random.default_rng(0)
    steps = draw.choice(6, (2, 60, 8), p=[0.6, 0.2, 0.05, 0.05, 0.05, 0.05])
    ids, held_out = (marked(3 + each.cumsum(axis=1) % 6) for each in steps)
    orders = list(count_ngrams(ids, LETTERS.size, START, 3, Job()))
    passages = Passages(held_out, np.tile(np.arange(10), 60), held_out != START)

    def cost(weights):
        estimate = smooth(orders, METHODS["interpolation"], START, weights)
        model = NgramModel.of("", LETTERS, "sentences", METHODS["interpolation"], estimate)
        return model.score(passages, Job())["surprisal"].sum()

    best = cost(fit_weights(orders, held_out, START))
    assert all(best < cost(draw.uniform(size=(3, 1)).tolist()) for _ in range(50))


def test_a_zero_is_shown_as_zero_with_its_reason(train):
    model = train(TINY, order=2, smoothing="mle")
    assert score(model, "cats dogs").totals.perplexity_per_token == np.inf
    cats, dogs = model.tokeniser.encode("cats dogs").ids[:2]
    last = model.explain(np.array([START, cats]), dogs)[-1]
    assert (last.probability, last.count, last.total) == (0, 0, 2)
    assert "never seen" in last.remark


@every_method
def test_characters_under_every_method(train, name):
    model = train(TEXT, order=4, split="chars", smoothing=name)
    assert np.isfinite(score(model, TEXT[:200]).scores["surprisal"][:200]).all()
    assert model.is_proper == (name != "stupid")
