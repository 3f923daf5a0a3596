"""The graphs and cache of a graphics card, run on the processor; and the trial that admits one."""

import numpy as np
import pytest

from desktop_lm.analysis import generation
from desktop_lm.analysis.conventions import conventions
from desktop_lm.analysis.sampling import Sampling
from desktop_lm.analysis.scoring import score
from desktop_lm.errors import UserError
from desktop_lm.library.folder import open_model
from desktop_lm.runtime.gpu import cache, trial
from desktop_lm.runtime.gpu.providers import Gpu
from tests.support import FAMILIES, TEXT


@pytest.fixture
def card(monkeypatch):
    """Lists each graph that is opened on it."""
    opened = []

    def provide(_options):
        opened.append(1)
        return ["CPUExecutionProvider"]

    monkeypatch.setattr(trial, "gpus", lambda: [Gpu("Mock", "cpu", provide)])
    monkeypatch.setenv("DESKTOP_LM_DEVICE", "gpu")
    return opened


@pytest.mark.parametrize("name", [*FAMILIES, "transformer"])
def test_a_cards_cache_gives_the_same_scores_and_text(name, folders, models, card):
    model, usual = open_model(folders[name]), models[name]
    assert "Mock, float32" in conventions(model)
    for text in (TEXT[:900], TEXT[:60] + " and so on"):
        ours, expected = (score(each, text).scores["surprisal"] for each in (model, usual))
        np.testing.assert_allclose(ours, expected, atol=2e-4)
    for sampling in (Sampling(seed=3), Sampling(beams=3)):
        ours, expected = (
            [
                d.text
                for d in generation.generate(generation.begin(m, "The"), 9, sampling, samples=3)
            ]
            for m in (model, usual)
        )
        assert ours == expected
    assert model.inside.without([(0, 0)]).device == "CPU"


def test_a_card_that_gives_other_scores_is_refused(folders, card, monkeypatch):
    monkeypatch.setattr(cache, "HIDDEN", 0)  # so its blank row is attended to
    assert open_model(folders["gpt2"]).device == "CPU"


def test_a_card_that_fails_is_refused(folders, card, monkeypatch, caplog):
    monkeypatch.setattr(trial, "gpus", lambda: [Gpu("Mock", "cuda", lambda _options: None)])
    assert open_model(folders["gpt2"]).device == "CPU"
    assert "could not start the Mock" in caplog.text


@pytest.mark.parametrize(("is_faster", "device"), [(True, "Mock"), (False, "CPU")])
def test_automatic_takes_the_faster_and_tries_once(is_faster, device, folders, card, monkeypatch):
    monkeypatch.delenv("DESKTOP_LM_DEVICE")
    assert open_model(folders["gpt2"]).device == "CPU" and not card  # too small to try
    verdicts = [trial.Verdict(True, is_faster)]
    monkeypatch.setattr(trial, "_SMALL", 0)
    monkeypatch.setattr(trial, "compare", lambda *_: verdicts.pop())
    assert [open_model(folders["gpt2"]).device for _ in range(2)] == [device] * 2
    assert len(card) == (4 if is_faster else 2)  # a body and a head each time


def test_the_processor_can_be_chosen_and_nothing_unknown(folders, card, monkeypatch):
    monkeypatch.setenv("DESKTOP_LM_DEVICE", "CPU")
    assert open_model(folders["gpt2"]).device == "CPU" and not card
    monkeypatch.setenv("DESKTOP_LM_DEVICE", "tpu")
    with pytest.raises(UserError, match="automatic, cpu, gpu"):
        open_model(folders["gpt2"])
