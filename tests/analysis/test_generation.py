import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import TemperatureLogitsWarper, TopKLogitsWarper, TopPLogitsWarper

from desktop_lm.analysis import guessing
from desktop_lm.analysis.generation import begin, choices, extend, generate
from desktop_lm.analysis.sampling import Sampling
from desktop_lm.analysis.scoring import score
from desktop_lm.errors import UserError
from desktop_lm.library import shelf
from desktop_lm.library.folder import open_model
from tests.support import FAMILIES, TEXT, WINDOW


def write(model, prompt, length, samples=1, **sampling):
    return generate(begin(model, prompt), length, Sampling(**sampling), samples=samples)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("beams", "length"), [(1, 40), (4, 8)])
def test_greedy_and_beam_search_equal_transformers(models, checkpoints, family, beams, length):
    model = models[family]
    (draft,) = write(model, "The keeper", length, temperature=0, beams=beams)
    prompt = torch.tensor([[0, *model.tokeniser.encode("The keeper").ids]])
    theirs = checkpoints[family][1].generate(
        prompt,
        attention_mask=torch.ones_like(prompt),
        max_new_tokens=length,
        num_beams=beams,
        suppress_tokens=model.tokeniser.unwritable.tolist(),
    )
    assert draft.reading.layout.ids[:-1].tolist() == [t for t in theirs[0, 1:].tolist() if t != 1]


@given(st.integers(0, 99), st.floats(0.1, 3), st.integers(1, 60), st.floats(0.05, 1))
def test_reshaping_equals_transformers(seed, temperature, top_k, top_p):
    logits = np.random.default_rng(seed).normal(0, 2, 50).astype(np.float32)
    theirs = torch.tensor(logits)[None]
    for warp in (
        TemperatureLogitsWarper(temperature),
        TopKLogitsWarper(top_k),
        TopPLogitsWarper(top_p),
    ):
        theirs = warp(None, theirs)
    ours = Sampling(temperature, top_k, top_p).reshape(logits)
    np.testing.assert_allclose(ours, theirs.softmax(-1)[0], atol=1e-5)


def test_tokens_are_drawn_with_their_probabilities():
    logits = np.full(20_000, -40, np.float32)
    logits[[3, 9, 7_000]] = np.log([0.2, 0.3, 0.5])
    drawn = np.bincount([Sampling(seed=5).choose(logits, 0, position) for position in range(4000)])
    assert np.flatnonzero(drawn).tolist() == [3, 9, 7_000]
    np.testing.assert_allclose(drawn[drawn > 0] / 4000, [0.2, 0.3, 0.5], atol=0.025)


def test_a_seed_gives_the_same_text_alone_among_others_and_step_by_step(model):
    (alone,) = write(model, "The keeper", 25, seed=3)
    several = write(model, "The keeper", 25, samples=3, seed=3)
    stepped = begin(model, "The keeper")
    for _ in range(alone.written):
        (stepped,) = generate(stepped, 1, Sampling(seed=3))
    assert alone.text == several[0].text == stepped.text
    assert len({draft.text for draft in several}) == 3
    assert write(model, "The keeper", 25, seed=4)[0].text != alone.text


def test_writing_goes_on_past_the_window(models):
    (draft,) = write(models["gpt2"], "The", 3 * WINDOW, temperature=0)
    assert draft.written == 3 * WINDOW
    assert "\ufffd" not in draft.text


def test_the_scores_shown_are_the_models_own_whatever_the_temperature(models):
    (draft,) = write(models["words"], "", 12, temperature=0.3)
    written = draft.reading.scores["surprisal"][:-1]
    np.testing.assert_allclose(
        written, score(models["words"], draft.text).scores["surprisal"][: len(written)], 1e-4
    )


def test_written_words_keep_scores_that_are_not_probabilities(train):
    model = train(TEXT, smoothing="stupid")
    (draft,) = write(model, "The", 6, temperature=0)
    expected = score(model, draft.text).words.surprisal
    np.testing.assert_allclose(draft.reading.words.surprisal[1:], expected[1:], atol=1e-4)


@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_a_character_appears_only_once_it_is_whole(models, family):
    model = models[family]
    draft, seen = begin(model, "ok"), []
    for token in model.tokeniser.encode("ok 🦉").ids[len(model.tokeniser.encode("ok").ids) :]:
        draft = extend(draft, token, choices([draft])[0])
        seen.append(draft.text)
    assert seen == ["ok ", "ok ", "ok ", "ok ", "ok 🦉"]
    assert draft.reading.strings(draft.reading.pieces.spans)[-1] == "🦉"


def test_a_trailing_space_in_the_prompt_changes_nothing(models):
    assert (
        write(models["gpt2"], "I saw a ", 5)[0].text == write(models["gpt2"], "I saw a", 5)[0].text
    )


def test_a_word_model_writes_ordinary_text_of_the_length_asked():
    (draft,) = write(shelf.load("Austen trigram"), "", 400, seed=1)
    assert draft.written == 400
    assert not any(fault in draft.text for fault in (" ,", " .", "  ", "<", "“ ", " ”"))


def test_unpunctuated_sentences_are_written_one_a_line(train):
    assert (
        write(train("cats nap\n" * 9, split="whitespace"), "", 4, temperature=0)[0].text
        == "cats nap\ncats nap"
    )


def test_guesses_come_from_the_last_time_the_text_ended_so():
    assert guessing.repeat_of(np.array([1, 2, 3, 4, 5, 6, 1, 2, 3])).tolist() == [4, 5]
    assert guessing.repeat_of(np.array([1, 2, 3, 2])).tolist() == []


@pytest.mark.parametrize("name", [*FAMILIES, "transformer"])
def test_a_draft_model_guesses_well_and_changes_no_word_or_number(name, folders, monkeypatch):
    model, turns = open_model(folders[name]), []
    settings = [{"seed": 1}, {"seed": 2, "top_p": 0.9, "temperature": 1.5}, {"temperature": 0}]
    plain = [write(model, "The keeper", 2 * WINDOW, **each)[0] for each in settings]
    monkeypatch.setattr(guessing, "SMALLEST", 0)
    monkeypatch.setattr(guessing.Pace, "wants_draft", lambda _: True)
    monkeypatch.setattr(guessing.Pace, "note", lambda *noted: turns.append(noted[-1]))
    for each, expected in zip(settings, plain, strict=True):
        (drafted,) = write(model, "The keeper", 2 * WINDOW, **each)
        assert drafted.text == expected.text
        for number in ("surprisal", "entropy"):
            ours, theirs = (draft.reading.scores[number] for draft in (drafted, expected))
            np.testing.assert_allclose(ours, theirs, atol=1e-4)
    assert np.mean(turns) > 3


@pytest.mark.parametrize(("tokens", "share"), [(6, 0.98), (2, 0.02)])
def test_a_draft_model_is_used_where_it_is_faster(tokens, share):
    pace, used = guessing.Pace(), []
    for _ in range(1000):
        used.append(drafts := pace.wants_draft())
        pace.note(drafts, *((0.04, tokens) if drafts else (0.01, 1)))
    assert np.mean(used) == pytest.approx(share, abs=0.01)


@pytest.mark.parametrize(
    "bad", [{"temperature": -1}, {"temperature": np.nan}, {"top_p": 0}, {"beams": 0}]
)
def test_bad_settings_are_named(bad):
    with pytest.raises(UserError):
        Sampling(**bad)
