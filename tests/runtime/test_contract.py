"""What must hold for every kind of model."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from desktop_lm.analysis.layout import context_of
from desktop_lm.analysis.scoring import score
from desktop_lm.runtime.model import LanguageModel
from tests.support import TEXT

texts = st.lists(st.sampled_from([*TEXT.split()[:30], "\n", "\t", " ", "🦉", "猫が", "Zyx"])).map(
    " ".join
)


def test_scores_are_those_of_the_full_distributions(model):
    assert isinstance(model, LanguageModel)
    reading = score(model, "The keeper saw a zebra 🦉.\nHe had lived on the island,  and he ran.")
    ids, boundaries = reading.layout.ids, model.tokeniser.boundaries
    logits = model.predict([context_of(model, reading.layout, i) for i in range(len(ids))])
    p = np.exp(logits.astype(float))
    p /= p.sum(axis=1, keepdims=True)
    ids = np.where(ids < model.outputs, ids, model.tokeniser.unknown or 0)
    own = p[np.arange(len(ids)), ids]
    entropy = -(p * np.log2(np.maximum(p, 1e-300))).sum(axis=1)
    np.testing.assert_allclose(reading.scores["surprisal"], -np.log2(own), atol=1e-4)
    np.testing.assert_allclose(reading.scores["entropy"], entropy, atol=1e-4)
    assert (
        reading.scores["rank"].tolist() == (1 + (p > own[:, None] * 1.000005).sum(axis=1)).tolist()
    )
    if boundaries:
        mass = (p * boundaries.matrix[boundaries.class_of[ids]]).sum(axis=1)
        np.testing.assert_allclose(reading.scores["boundary"], mass, rtol=1e-4)


@given(texts)
def test_every_word_has_a_finite_score(model, text):
    words = score(model, text).words
    assert "".join(text[start:end] for start, end in words.spans) == "".join(text.split())
    assert np.isfinite(words.surprisal).all()
    assert not np.signbit(words.surprisal).any()


@given(texts, texts, texts)
def test_scoring_after_an_edit_equals_scoring_afresh(model, before, inserted, after):
    edited = score(model, before + inserted + after, previous=score(model, before + after))
    fresh = score(model, before + inserted + after)
    np.testing.assert_allclose(edited.scores["surprisal"], fresh.scores["surprisal"], atol=1e-4)


def test_lines_apart_score_as_they_do_alone(model):
    lines = [
        "The keeper ran.",
        "",
        "The keeper wrote a letter.",
        TEXT[:300].replace("\n", ""),
        "He",
    ]
    together = score(model, "\n".join(lines), lines_apart=True).words.surprisal
    alone = np.concatenate([score(model, line).words.surprisal for line in lines])
    np.testing.assert_allclose(together, alone, atol=1e-4)


def test_the_size_of_a_step_makes_no_difference(model, monkeypatch):
    whole = score(model, TEXT).scores["surprisal"]
    monkeypatch.setattr(model, "stride", 7)
    np.testing.assert_allclose(score(model, TEXT).scores["surprisal"], whole, atol=1e-4)


def test_characters_are_never_shown_apart(model):
    reading = score(model, "ok 🦉 猫が寝た")
    pieces = reading.strings(reading.pieces.spans)
    assert "".join(pieces).replace(" ", "") == "ok🦉猫が寝た"
    assert np.isclose(reading.pieces.surprisal.sum(), reading.totals.surprisal)


def test_an_empty_text_has_no_words(model):
    reading = score(model, "")
    assert len(reading.words) == len(reading.pieces) == reading.totals.words == 0
