"""What comes out of a network's inside, against transformers and PyTorch."""

import copy

import numpy as np
import pytest
import torch

from desktop_lm.analysis.inside import attention, lens, traces
from desktop_lm.analysis.inside.steps import inputs_for, unread
from desktop_lm.analysis.inside.window import take_apart
from desktop_lm.analysis.scoring import score
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.runtime.inside.abilities import LACKS, can_show, gathered, inside
from desktop_lm.training.gradients import fading
from tests.support import FAMILIES, TEXT, no_workers, reference_surprisal, torch_network

SENTENCE = "The keeper 猫 waited, and the gull called."
PLACES = {  # of the layers, and in each of what follows attention and what follows the neurons
    "gpt2": ("transformer.h", "attn.c_proj", "mlp.c_proj"),
    "gpt_neox": ("gpt_neox.layers", "attention.dense", "mlp.dense_4h_to_h"),
    "llama": ("model.layers", "self_attn.o_proj", "mlp.down_proj"),
}
METHODS = {"units": "sweep", "attention": "attention", "layers": "streams", "window": "window"}


def whole(reading):
    return range(len(reading.layout.ids))


def tokens(reading):
    return [reading.model.tokeniser.start, *reading.layout.ids.tolist()]


def part(network, family, layer, which):
    return network.get_submodule(f"{PLACES[family][0]}.{layer}.{PLACES[family][which]}")


def test_a_model_has_the_abilities_that_it_states(model):
    for ability in LACKS:
        if not can_show(getattr(model, "settings", None), ability):
            with pytest.raises(UserError, match=LACKS[ability][:12]):
                inside(model, ability)
        elif ability in METHODS:
            assert callable(getattr(inside(model, ability), METHODS[ability]))


@pytest.mark.parametrize("family", FAMILIES)
def test_attention_neurons_and_layers_equal_those_of_transformers(family, models, checkpoints):
    model, network = models[family], copy.deepcopy(checkpoints[family][1])
    network.set_attn_implementation("eager")
    reading, neurons = unread(model, SENTENCE), []
    part(network, family, 1, 2).register_forward_pre_hook(lambda _, x: neurons.append(x[0][0]))
    ids = torch.tensor([tokens(reading)[:-1]])
    theirs = network(ids, output_attentions=True, output_hidden_states=True)

    attended = attention.attend(reading, whole(reading), None, Job())
    for layer, heads in enumerate(theirs.attentions):
        ours = [attended.matrix(layer, head) for head in range(heads.shape[1])]
        np.testing.assert_allclose(ours, heads[0], atol=1e-4)
    inputs, count = inputs_for(model, reading.layout, whole(reading)), ids.shape[1]
    streams = gathered(model.inside.streams(inputs * 2, Job()), 2 * count)[count:]  # when packed
    for layer in range(2):
        np.testing.assert_allclose(streams[:, layer], theirs.hidden_states[layer][0], atol=1e-4)
    swept = gathered(model.inside.sweep(inputs, range(1, 2), ["activation"], Job()), count)
    np.testing.assert_allclose(swept[:, 0, 0], neurons[0], atol=1e-4)

    seen = lens.lens(reading, whole(reading), Job())
    norm = next(
        each
        for name, each in network.base_model.named_children()
        if "norm" in name or name == "ln_f"
    )
    early = network.get_output_embeddings()(norm(theirs.hidden_states[1][0])).softmax(-1)
    np.testing.assert_allclose(seen.confidence[1], early.max(-1).values, atol=1e-4)
    np.testing.assert_allclose(
        seen.scores[-1]["surprisal"], score(model, SENTENCE).scores["surprisal"], atol=1e-3
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_a_head_switched_off_and_a_neuron_clamped(family, models, checkpoints):
    model = models[family]
    before, width = score(model, SENTENCE).scores["surprisal"], model.settings.head_width
    for altered, which, places, value in (
        (model.inside.without([(0, 1)]), 1, slice(width, 2 * width), 0),
        (model.inside.clamped(0, 7, 3.5), 2, 7, 3.5),
    ):

        def hold(_, x, places=places, value=value):
            x[0][..., places] = value

        network = copy.deepcopy(checkpoints[family][1])
        part(network, family, 0, which).register_forward_pre_hook(hold)
        reading = score(altered, SENTENCE)
        theirs = reference_surprisal(network, tokens(reading))
        np.testing.assert_allclose(reading.scores["surprisal"], theirs, atol=0.002)
        assert np.abs(theirs - before).max() > 0.02
    np.testing.assert_array_equal(score(model, SENTENCE).scores["surprisal"], before)


def by_the_book(network, kind, ids, clamp=None):
    """Each step's signals by layer, from the equations; and each token's surprisal."""
    states = [[torch.zeros(network.units)] * 2 for _ in network.layers]
    steps, tops = [], []
    if clamp:
        states[clamp[0]][kind == "lstm"] = torch.zeros(network.units).index_fill(
            0, torch.tensor(clamp[1]), clamp[2]
        )
    for x in network.tokens(torch.tensor(ids[:-1])) * network.scale:
        steps.append([])
        for number, layer in enumerate(network.layers):
            h, c = states[number]
            a, b = (
                layer.weight_ih_l0 @ x + layer.bias_ih_l0,
                layer.weight_hh_l0 @ h + layer.bias_hh_l0,
            )
            if kind == "lstm":
                i, f, g, o = (a + b).chunk(4)
                i, f, g, o = i.sigmoid(), f.sigmoid(), g.tanh(), o.sigmoid()
                c = f * c + i * g
                if clamp and clamp[0] == number:
                    c[clamp[1]] = clamp[2]
                h = o * c.tanh()
                own = {
                    "input gate": i,
                    "forget gate": f,
                    "candidate": g,
                    "output gate": o,
                    "cell": c,
                }
            elif kind == "gru":
                r, z, _ = (a + b).sigmoid().chunk(3)
                n = (a.chunk(3)[2] + r * b.chunk(3)[2]).tanh()
                h, own = z * h + (1 - z) * n, {"reset gate": r, "update gate": z, "candidate": n}
            else:
                h, own = (a + b).tanh(), {}
            if clamp and clamp[0] == number and kind != "lstm":
                h[clamp[1]] = clamp[2]
            states[number], x = [h, c], h
            steps[-1].append(own | {"hidden": h})
        tops.append(x)
    logits = network.head(network.projection(torch.stack(tops)))
    return steps, logits


def bits(logits, ids):
    return -logits.log_softmax(-1)[range(len(logits)), ids[1:]].numpy() / np.log(2)


@pytest.mark.parametrize("kind", ["elman", "gru", "lstm"])
def test_states_and_gates_equal_those_of_pytorch(kind, models, folders):
    model, network = models[kind], torch_network(folders[kind])
    reading = unread(model, (TEXT * 8)[: 1_300 if kind == "gru" else 3_000])
    ids, count = tokens(reading), len(reading.layout.ids)
    steps, logits = by_the_book(network, kind, ids)
    np.testing.assert_allclose(logits, network(torch.tensor([ids[:-1]]))[0], atol=1e-4)
    names, layers = list(steps[0][0]), range(len(network.layers))
    theirs = np.array([[[own[name].numpy() for name in names] for own in step] for step in steps])
    parts = [range(count), range(300, count - 5), range(3)]  # side by side, and one begun midway
    inputs = [each for own in parts for each in inputs_for(model, reading.layout, own)]
    ours = gathered(model.inside.sweep(inputs, layers, names, Job()), sum(map(len, parts)))
    np.testing.assert_allclose(ours, theirs[np.concatenate(parts)], atol=1e-4)
    if kind != "elman":
        found = traces.saturation(reading, whole(reading), Job())
        np.testing.assert_allclose(
            found.wide_open[:, 1], (theirs[:, :, 1] > 0.9).mean(axis=0), atol=0.01
        )


@pytest.mark.parametrize(
    ("kind", "value"), [("elman", -0.7), ("elman", 1), ("gru", 0.9), ("lstm", -4)]
)
def test_a_clamped_cell_keeps_its_value(kind, value, models, folders):
    reading = score(models[kind].inside.clamped(0, 3, value), TEXT[:600])
    _, logits = by_the_book(torch_network(folders[kind]), kind, tokens(reading), (0, 3, value))
    np.testing.assert_allclose(
        reading.scores["surprisal"], bits(logits, tokens(reading)), atol=1e-3
    )
    assert not np.allclose(
        reading.scores["surprisal"], score(models[kind], TEXT[:600]).scores["surprisal"], atol=2e-3
    )


def test_a_log_linear_score_is_its_bias_and_each_words_share(models, folders):
    model, network = models["log-linear"], torch_network(folders["log-linear"])
    reading = score(model, TEXT)
    for token, seen in ((0, 1), (5, 2)):
        found = take_apart(reading, token)
        assert len(found.seen) == seen
        np.testing.assert_allclose(found.shares.sum(axis=0), found.scores, atol=1e-4)
        assert found.probabilities[found.actual] == pytest.approx(
            2 ** -reading.scores["surprisal"][token], rel=1e-3
        )
        assert np.exp(found.scores - found.log_total) == pytest.approx(
            found.probabilities, rel=1e-3
        )
    last = network.tokens.weight[reading.layout.ids[4]] * network.scale
    share = network.output_embeddings @ network.votes.weight[:, -len(last) :] @ last
    np.testing.assert_allclose(found.window.shares[[0, -1]], [network.bias, share], atol=1e-4)


def test_a_feed_forward_models_hidden_units(models, folders):
    model, network = models["feed-forward"], torch_network(folders["feed-forward"])
    reading, before = unread(model, TEXT), []
    network.hidden.register_forward_hook(lambda *call: before.append(call[2][0]))
    network(torch.tensor([tokens(reading)]))
    np.testing.assert_allclose(
        take_apart(reading, 20).window.units, before[0][20].tanh(), atol=1e-4
    )
    found = traces.trace(reading, range(10, 40), 0, Job())
    np.testing.assert_allclose(found.values["activation"], before[0][10:40].tanh(), atol=1e-4)
    assert score(model.inside.clamped(0, 2, 1), TEXT).totals != score(model, TEXT).totals


def test_gradients_equal_finite_differences(models, folders):
    text, kinds = (
        "The keeper of the light had a small boat and a lamp",
        ["lstm", "log-linear", "gpt2"],
    )
    readings = [(folders[kind], unread(models[kind], text)) for kind in kinds]
    with no_workers():
        recurrent, fixed, attending = fading(readings, text.index("lamp"), Job())
    assert recurrent.words == attending.words == text.split()[-2::-1]
    assert (fixed.lengths > 0).tolist() == [True] * 2 + [False] * 9
    assert attending.lengths.all()
    network, ids = torch_network(folders["lstm"]).double(), tokens(readings[0][1])[:-1]
    x = network.tokens(torch.tensor(ids[:-1])).repeat(25, 1, 1)
    x[1:, -3] += 1e-6 * torch.eye(24)
    hidden, _ = network.read(x, x.new_zeros(25, network.state_width))
    loss = -network.head(hidden[:, -1]).log_softmax(-1)[:, ids[-1]]
    assert recurrent.lengths[2] == pytest.approx(
        float(((loss[1:] - loss[0]) / 1e-6).norm()), rel=1e-2
    )
