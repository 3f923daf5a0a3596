"""How much each token that a network has read bears on what it predicts."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch.nn import functional

from desktop_lm.arrays import Floats, Ints
from desktop_lm.jobs import Job
from desktop_lm.library.manifest import NetworkSettings, read_manifest
from desktop_lm.text.vocabulary import UNKNOWN
from desktop_lm.training.networks.kinds import build
from desktop_lm.training.saving import read_weights


def gradient_lengths(questions: Sequence[tuple[Path, Ints, int]], job: Job) -> list[Floats]:
    """For each (model, tokens, count): the gradient of the last `count` tokens' surprisal, in
    nats, with respect to the embedding of each token read."""
    answers = []
    for number, (folder, ids, count) in enumerate(questions):
        job.progress("Computing gradients", number, len(questions))
        settings = read_manifest(folder).settings
        assert isinstance(settings, NetworkSettings)
        with torch.device("meta"):
            network = build(settings)
        read_weights(network.to_empty(device="cpu").eval().requires_grad_(False), folder)
        tokens = torch.tensor(ids.tolist())
        x = network.tokens(tokens[None, :-1]).requires_grad_()
        hidden, _ = network.read(x, x.new_zeros(1, network.state_width))
        targets = tokens[-count:].where(tokens[-count:] < network.outputs, UNKNOWN)
        loss = functional.cross_entropy(network.head(hidden[0, -count:]), targets, reduction="sum")
        (gradient,) = torch.autograd.grad(loss, x)
        answers.append(gradient[0].double().norm(dim=1).numpy())
    return answers
