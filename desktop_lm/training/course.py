"""What the training loop needs for a language model: its batches, and how it is measured."""

from pathlib import Path

import numpy as np
import torch

from desktop_lm.text.vocabulary import UNKNOWN
from desktop_lm.training import hardware, saving
from desktop_lm.training.batches import Batches
from desktop_lm.training.history import History, Measured
from desktop_lm.training.learner import Learner
from desktop_lm.training.monitor import Monitor
from desktop_lm.training.networks.kinds import initialise
from desktop_lm.training.networks.network import Network
from desktop_lm.training.plans import Plan, make_plan
from desktop_lm.training.prepare import Prepared
from desktop_lm.training.runs import Run
from desktop_lm.training.streams import Stream


class TextCourse:
    def __init__(self, run: Run, prepared: Prepared) -> None:
        self._run, self._prepared = run, prepared
        recipe, tokeniser, shares = run.recipe, prepared.tokeniser, prepared.corpus.shares
        streams = [Stream.load(run.folder / f"training-{i}") for i in range(len(shares))]
        self.plan = plan = run.read("plan", Plan) or make_plan(
            recipe, tokeniser, sum(map(len, streams)), hardware.choose(recipe)
        )
        shape, held_out = (plan.lanes, plan.length, plan.legs), Stream.load(run.folder / "held-out")
        self.batch = Batches(streams, shares, shape, tokeniser.start, plan.seed).at
        self._monitor = Monitor(plan, streams, shares, held_out, tokeniser.start)
        self._counts = [
            stream.counts(plan.settings.vocabulary) * (share * plan.corpus / len(stream))
            for stream, share in zip(streams, shares, strict=True)
        ]

    def learner(self, network: Network, *, is_resumed: bool) -> Learner:
        counts = torch.tensor(np.sum(self._counts, axis=0), dtype=torch.float32)
        counts[UNKNOWN] += counts[network.outputs :].sum()  # as targets, they are the unknown token
        if not (base := self._run.recipe.base):
            initialise(network, counts)
        elif not is_resumed:
            saving.read_weights(network, Path(base))
        return Learner(network.to(self.plan.hardware.device), self.plan, counts)

    def examine(self, folder: Path) -> Measured:
        return self._monitor.examine(folder, self._run.recipe.pairs)

    def history(self) -> History:
        places = self._monitor.places
        bits = np.load(self._run.folder / "baseline.npy")[places].mean() if len(places) else None
        return History(
            measured_tokens=len(places),
            baseline=None if bits is None else 2 ** float(bits),
            baseline_name=self._prepared.baseline_name,
        )
