"""Each kind of network: its ONNX graphs against PyTorch, and PyTorch against its equations."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from desktop_lm.analysis.scoring import score
from desktop_lm.arrays import count_since
from desktop_lm.jobs import Job
from desktop_lm.library import shelf
from desktop_lm.library.folder import open_model
from desktop_lm.runtime.model import Passages
from desktop_lm.runtime.stateful import LEG
from desktop_lm.training.networks.dropout import Dropout
from desktop_lm.training.softmax import Candidates, learn_from
from tests.support import NETWORKS, TEXT, WINDOW, torch_network


def reference(network, ids):
    tokens = torch.tensor(np.array(ids))
    targets = tokens[1:].where(tokens[1:] < network.outputs, 0)
    logits = network(tokens[None, :-1])[0].double()
    return -logits.log_softmax(-1)[torch.arange(len(targets)), targets].numpy() / math.log(2)


def scores(model, sequences):
    ids = np.concatenate(sequences)
    depth = count_since(np.concatenate([np.arange(len(each)) == 0 for each in sequences]))
    return model.score(Passages(ids, depth, depth > 0), Job())["surprisal"]


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("lengths", [[1], [5], [40, 1, 7, 7, 23], [9] * 600, [3 * LEG + 1, 4, LEG]])
def test_onnx_scores_are_pytorchs(folders, models, name, lengths):
    model, network, random = models[name], torch_network(folders[name]), np.random.default_rng(0)
    sequences = [
        np.append(model.tokeniser.start, random.integers(2, model.tokeniser.size, length))
        for length in np.minimum(lengths, WINDOW - 1 if model.window else 10_000)
    ]
    expected = np.concatenate([reference(network, each) for each in sequences])
    np.testing.assert_allclose(scores(model, sequences), expected, atol=1e-4)


@pytest.mark.parametrize("name", NETWORKS)
def test_every_snapshot_has_its_own_weights(folders, name):
    """They share one pair of graphs, in which no weight may have been folded."""
    totals = []
    for entry in shelf.Entry.at(folders[name]).snapshots():
        model = open_model(entry.folder)
        ids = [model.tokeniser.start, *range(3, 30)]
        totals.append(scores(model, [ids]))
        np.testing.assert_allclose(
            totals[-1], reference(torch_network(entry.folder), ids), atol=1e-4
        )
    assert len(totals) >= 3
    assert len({each.sum() for each in totals}) == len(totals)


@given(st.lists(st.tuples(st.integers(1, 3 * LEG), st.integers(0, 3 * LEG)), max_size=5))
def test_remembered_states_never_change_a_prediction(folders, models, edits):
    model, network = models["lstm"], torch_network(folders["lstm"])
    ids = np.append(1, np.arange(3 * LEG + 1) % 50 + 2)
    for length, place in edits:
        ids[place + 1] = (ids[place + 1] + 1) % 50 + 2
        contexts = [ids[:length].copy(), ids[: length + 1].copy()]
        for context in contexts:
            expected = network(torch.tensor(context)[None])[0, -1]
            np.testing.assert_allclose(model.predict([context])[0], expected, atol=1e-4)


def test_a_model_of_words_carries_its_context_over_the_ends_of_sentences(folders, models):
    model = models["lstm"]
    reading = score(model, TEXT)
    expected = reference(torch_network(folders["lstm"]), [1, *reading.layout.ids])
    assert reading.totals.sentence_ends == np.count_nonzero(reading.layout.ids == 2) > 5
    assert reading.totals.perplexity_per_token == pytest.approx(2 ** expected.mean())


def test_words_that_are_read_but_not_predicted_count_as_unknown(models):
    model = models["feed-forward"]
    rare = model.tokeniser.vocabulary[-2:]
    first, second = (score(model, f"The {word} of").words for word in rare)
    assert model.outputs == 43
    assert first.unknown.tolist() == [False, True, False]
    assert first.surprisal[1] == second.surprisal[1]
    assert first.surprisal[2] != second.surprisal[2]


@pytest.mark.parametrize("name", ["elman", "gru", "lstm"])
def test_the_equations_in_each_file_are_what_runs(folders, name):
    layer = torch_network(folders[name]).layers[0]
    w, u, b, c = layer.parameters()
    xs, h, cell = torch.randn(6, layer.input_size), *torch.zeros(2, layer.hidden_size)
    for x in xs:
        if name == "elman":
            h = torch.tanh(w @ x + u @ h + b + c)
        elif name == "gru":
            (xr, xz, xn), (hr, hz, hn) = (w @ x + b).chunk(3), (u @ h + c).chunk(3)
            z = torch.sigmoid(xz + hz)
            h = z * h + (1 - z) * torch.tanh(xn + torch.sigmoid(xr + hr) * hn)
        else:
            i, f, g, o = (w @ x + u @ h + b + c).chunk(4)
            cell = f.sigmoid() * cell + i.sigmoid() * g.tanh()
            h = o.sigmoid() * cell.tanh()
    np.testing.assert_allclose(layer(xs)[0][-1], h, atol=1e-5)


def test_the_written_gradient_is_that_of_cross_entropy():
    logits, targets = torch.randn(7, 5, requires_grad=True), torch.tensor([0, 4, 2, 2, 1, 3, 0])
    loss = learn_from(logits, targets, torch.tensor([3]))
    each = torch.nn.functional.cross_entropy(logits, targets, reduction="none")
    (expected,) = torch.autograd.grad(each.sum() - each[3], logits)
    np.testing.assert_allclose(logits.grad, expected, atol=1e-6)
    assert float(loss) == pytest.approx((each.sum() - each[3]).item() / 6)


def test_a_sampled_softmax_learns_the_true_distribution():
    torch.manual_seed(0)
    counts = 1e5 / torch.arange(1.0, 5001)
    truth = counts * (1 + 2 * (torch.arange(5000) >= 1000))  # a context that favours rare words
    candidates, bands = Candidates(counts, 5000, 64), torch.arange(5000) // 1000
    learnt = torch.zeros(5, requires_grad=True)
    for step in range(1500):
        targets = torch.multinomial(counts, 64, replacement=True)
        targets[:4] = torch.multinomial(truth, 4, replacement=True)
        tokens = candidates.draw(targets)
        bias = counts.log() + learnt[bands]
        logits = candidates.logits(torch.zeros(4, 1), torch.zeros(len(tokens), 1), bias, tokens)
        learn_from(logits, torch.searchsorted(tokens, targets[:4]), torch.tensor([], dtype=int))
        learnt = (learnt - 2 / (20 + step) * learnt.grad).detach().requires_grad_()
    mass = (counts.log() + learnt.detach()[bands]).softmax(0)[1000:].sum()
    assert float(mass) == pytest.approx(float(truth[1000:].sum() / truth.sum()), abs=0.03)


def test_dropout_silences_its_share_and_keeps_the_mean():
    dropout = Dropout()
    dropout.rate = 0.25
    dropped = dropout(torch.ones(333, 301))
    assert float((dropped == 0).float().mean()) == pytest.approx(0.25, abs=0.01)
    assert float(dropped.mean()) == pytest.approx(1, abs=0.01)
    assert dropout.eval()(torch.ones(9)).tolist() == [1] * 9
