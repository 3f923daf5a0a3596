import numpy as np
import pytest
import safetensors.torch
import torch
from hypothesis import given
from hypothesis import strategies as st

from desktop_lm.analysis.scoring import score
from desktop_lm.jobs import Cancelled, Job
from desktop_lm.runtime.distributions import summarise
from desktop_lm.training.networks.transformer import Transformer
from tests.support import FAMILIES, TEXT, WINDOW, reference_surprisal


def text_of(model, tokens):
    return TEXT[: model.tokeniser.encode(TEXT).spans[tokens - 1, 1]]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("length", [1, 9, WINDOW - 1, WINDOW, WINDOW + 1, 5 * WINDOW])
def test_every_token_is_scored_once_in_half_overlapping_windows(
    models, checkpoints, family, length
):
    model, network = models[family], checkpoints[family][1]
    reading = score(model, text_of(model, length))
    ids = reading.layout.ids.tolist()
    assert model.tokeniser.start not in ids  # there is one, and it is ours
    expected, start = [], 0
    while len(expected) < len(ids):
        window = reference_surprisal(network, [0, *ids[start : start + WINDOW]])
        expected += list(window[len(expected) - start :])
        start += WINDOW // 2
    np.testing.assert_allclose(reading.scores["surprisal"], expected, atol=2e-4)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_folder_is_enough_to_rebuild_the_network(models, folders, checkpoints, family):
    network = Transformer(models[family].settings)
    network.load_state_dict(safetensors.torch.load_file(folders[family] / "weights-0.safetensors"))
    batch = torch.randint(0, 400, (3, 11), generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(
        network(batch), checkpoints[family][1](batch).logits, atol=1e-4, rtol=0
    )


@given(
    st.lists(st.lists(st.lists(st.integers(2, 4), max_size=9), min_size=1, max_size=5), max_size=4)
)
def test_any_series_of_trees_gives_each_path_its_own_logits(models, checkpoints, requests):
    for contexts in requests:
        logits = models["llama"].predict([np.array([0, *context]) for context in contexts])
        for ours, context in zip(logits, contexts, strict=True):
            theirs = checkpoints["llama"][1](torch.tensor([[0, *context]])).logits[0, -1]
            np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_an_edit_runs_only_the_new_tokens(models, monkeypatch):
    model, runs = models["gpt2"], []
    previous = score(model, text_of(model, 50))
    run = model._tree._run
    monkeypatch.setattr(
        model._tree, "_run", lambda tokens, *rest: (runs.append(tokens), run(tokens, *rest))
    )
    score(model, previous.text + " the", previous=previous)
    assert runs == [model.tokeniser.encode(" the").ids.tolist()]


def test_a_cancelled_reading_leaves_the_model_sound(models):
    expected = score(models["gpt2"], TEXT).scores["surprisal"]
    job = Job(lambda _: job.cancel())
    with pytest.raises(Cancelled):
        score(models["gpt2"], "Something else entirely.", job)
    np.testing.assert_allclose(score(models["gpt2"], TEXT).scores["surprisal"], expected, atol=1e-4)


def test_a_certain_event_has_surprisal_zero_and_not_minus_zero():
    scores = summarise(np.array([[0, 500]], np.float32), np.array([1]), None)
    assert (str(scores["surprisal"][0]), str(scores["entropy"][0])) == ("0.0", "0.0")
