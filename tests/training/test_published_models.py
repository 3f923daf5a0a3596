"""The real GPT-2, Pythia and SmolLM2. They are downloaded once into the hub client's cache."""

import math
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import torch
import transformers

from desktop_lm.analysis.generation import begin, generate
from desktop_lm.analysis.inside.attention import attend
from desktop_lm.analysis.inside.head_search import by_pattern
from desktop_lm.analysis.inside.steps import unread
from desktop_lm.analysis.sampling import Sampling
from desktop_lm.analysis.scoring import score
from desktop_lm.jobs import Job
from desktop_lm.library import shelf
from desktop_lm.training.add import add
from tests.support import TEXT, reference_surprisal

GPT2, PYTHIA, SMOL = "openai-community/gpt2", "EleutherAI/pythia-70m", "HuggingFaceTB/SmolLM2-135M"
pytestmark = pytest.mark.download


@pytest.fixture(scope="module", params=[GPT2, PYTHIA, SMOL])
def pair(request, tmp_path_factory):
    """The hub id, our model, transformers' network and its tokeniser."""
    try:
        wanted = ["config.json", "tokenizer*.json", "model.safetensors"]
        source = Path(huggingface_hub.snapshot_download(request.param, allow_patterns=wanted))
    except Exception as error:
        pytest.skip(f"{request.param} could not be downloaded: {type(error).__name__}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DESKTOP_LM_HOME", str(tmp_path_factory.mktemp("home")))
        model = shelf.load(add(source).folder)
    network = transformers.AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)
    return request.param, model, network, transformers.AutoTokenizer.from_pretrained(source)


@pytest.mark.parametrize("text", ["Zymurgy hunts.", "猫が寝た\nok 🦉\t  in 1984", TEXT])
def test_token_scores_are_within_two_thousandths_of_a_bit(pair, text):
    hub_id, model, network, tokeniser = pair
    ids = [tokeniser.bos_token_id, *tokeniser(text, add_special_tokens=False).input_ids]
    reading = score(model, text)
    assert reading.layout.ids[:-1].tolist() == ids[1:]
    # Past a sentence, float32 moves transformers' own Pythia scores by more than the tolerance.
    exact = hub_id == PYTHIA and len(ids) > 10
    theirs = reference_surprisal(network.double() if exact else network, ids)
    network.float()
    np.testing.assert_allclose(reading.scores["surprisal"][:-1], theirs, atol=0.002)
    assert np.isfinite(reading.words.surprisal).all()


def test_greedy_text_is_identical(pair):
    _, model, network, tokeniser = pair
    prompt = torch.tensor([[tokeniser.bos_token_id, *tokeniser("The linguist opened").input_ids]])
    theirs = network.generate(prompt, attention_mask=torch.ones_like(prompt), max_new_tokens=60)
    (draft,) = generate(begin(model, "The linguist opened"), 60, Sampling(temperature=0))
    assert draft.text == tokeniser.decode(theirs[0], skip_special_tokens=True)


def test_corrected_words_agree_with_wordsprobability(pair, monkeypatch):
    from wordsprobability import get_surprisal_per_word
    from wordsprobability.models.bow_lm import BaseBOWModel, PythiaBaseModel

    hub_id, model, network, tokeniser = pair
    # Its arithmetic, on the network already loaded; it has no entry of its own for SmolLM2.
    monkeypatch.setattr(BaseBOWModel, "_initialise_model", lambda _: (network, tokeniser))
    monkeypatch.setattr(PythiaBaseModel, "_get_n_logits", lambda _: network.config.vocab_size)
    text = "Zymurgy hunts. The keeper's sister wrote in 1984, didn't she? 🦉 Nobody knows"
    theirs = get_surprisal_per_word(text, "pythia-70m").surprisal.to_numpy(float) / math.log(2)
    ours = score(model, text).words.surprisal
    np.testing.assert_allclose(ours[1:], theirs[1:], atol=0.004 if hub_id == PYTHIA else 0.001)
    # In the first word's divisor, the package counts the end of the text twice.
    assert ours[0] == pytest.approx(theirs[0], abs=0.01)


def test_the_edges_of_gpt2s_window(pair):
    hub_id, model, network, _ = pair
    length = 1024 if hub_id == GPT2 else 600  # the others have longer windows, run in several parts
    long = " ".join([TEXT] * 20)
    spans = model.tokeniser.encode(long).spans
    single_pass = reference_surprisal(
        network.double(), [model.tokeniser.start, *model.tokeniser.encode(long).ids[:length]]
    )
    network.float()
    for tokens in (1023, 1024, 1025, 5000) if hub_id == GPT2 else (length,):
        reading = score(model, long[: spans[tokens - 1, 1]])
        assert reading.totals.tokens == tokens
        assert np.isfinite(reading.words.surprisal).all()
        first = min(tokens, length)
        np.testing.assert_allclose(
            reading.scores["surprisal"][:first], single_pass[:first], atol=0.002
        )


def test_attention_is_that_of_transformers(pair):
    hub_id, model, network, _ = pair
    reading = unread(model, TEXT[:400])
    attended = attend(reading, range(len(reading.layout.ids)), None, Job())
    ids = torch.tensor([[model.tokeniser.start, *reading.layout.ids[:-1].tolist()]])
    network.set_attn_implementation("eager")
    with torch.no_grad(), pytest.MonkeyPatch.context() as patch:
        if hub_id == PYTHIA:  # its scores are so large that transformers' float32 is 0.02 out
            patch.setattr(torch.nn.functional, "softmax", lambda x, dim, dtype: x.softmax(dim))
            network.double()
        theirs = torch.cat(network(ids, output_attentions=True).attentions)
    network.float().set_attn_implementation("sdpa")
    ours = [
        [attended.matrix(layer, head) for head in range(len(theirs[0]))]
        for layer in range(len(theirs))
    ]
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    if hub_id == GPT2:
        found = {
            name: by_pattern(model, name, Job()).columns() for name in ("previous", "induction")
        }
        best = {
            name: list(zip(each["layer"], each["head"], strict=True))
            for name, each in found.items()
        }
        assert best["previous"][0] == (4, 11)
        assert set(best["induction"][:5]) == {(5, 1), (5, 5), (6, 9), (7, 2), (7, 10)}
