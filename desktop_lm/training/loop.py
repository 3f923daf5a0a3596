"""The one training loop: steps of learning, with pauses to measure the network and save it."""

import math
import shutil
import time

import msgspec
import torch

from desktop_lm.errors import UserError
from desktop_lm.jobs import Cancelled, Job
from desktop_lm.library.manifest import Training
from desktop_lm.training import saving, schedule
from desktop_lm.training.course import TextCourse
from desktop_lm.training.examples.course import ExampleCourse
from desktop_lm.training.history import History, Point
from desktop_lm.training.networks.kinds import build
from desktop_lm.training.plans import check_fit
from desktop_lm.training.prepare import Prepared
from desktop_lm.training.recipe import TASKS
from desktop_lm.training.runs import Run

_REPORT_EVERY = 0.2  # seconds
_SAVE_EVERY = 60


def train(run: Run, began: float, job: Job) -> None:
    """`began` is when the user pressed Train, by `time.time`."""
    torch.set_flush_denormal(True)  # tiny gradients would slow a processor down many times
    try:
        Loop(run, job).run(began)
    except RuntimeError as error:
        if not isinstance(error, torch.OutOfMemoryError) and "memory" not in str(error):
            raise
        raise UserError(
            "There is not enough memory for this network. Choose a smaller one or a smaller "
            "batch, or close other programs."
        ) from error


class Loop:
    def __init__(self, run: Run, job: Job) -> None:
        self._run, self._job, self._recipe = run, job, run.recipe
        recipe, prepared = self._recipe, run.read("prepared", Prepared)
        assert prepared is not None
        self._course = (ExampleCourse if recipe.kind in TASKS else TextCourse)(run, prepared)
        self.plan = plan = self._course.plan
        check_fit(plan)
        run.write("plan", plan)
        self._manifest = prepared.manifest(recipe, plan.settings)
        torch.manual_seed(plan.seed)
        network, saved = build(plan.settings), saving.load_checkpoint(run)
        self._learner = self._course.learner(network, is_resumed=bool(saved))
        self.step, self.seconds = saved[1:] if saved else (0, 0.0)
        if saved:
            self._learner.recall(saved[0])
        self._history = run.history if run.history.points else self._new_history()

    def run(self, began: float) -> None:
        plan = self.plan
        if not self._history.points:
            self._measure()
            self.plan = plan = schedule.less_preparation(plan, time.time() - began)
            self._run.write("plan", plan)
        else:
            self._job.offer(lambda: self._history, urgent=True)
        origin = time.monotonic() - self.seconds
        reported = saved = self.seconds
        try:
            while (progress := schedule.progress(plan, self.step, self.seconds)) < 1:
                pace, dropout = schedule.pace(progress, self.step), schedule.dropout(plan, progress)
                loss = self._learner.step(self._course.batch(self.step), self.step, pace, dropout)
                self.step, self.seconds = self.step + 1, time.monotonic() - origin
                if self.step % 8 == 0:  # asking more often would keep a graphics card waiting
                    self._check(float(loss))
                if schedule.point_is_due(plan, self._history.points[-1].progress, self._progress):
                    self._check(float(loss))
                    self._measure()
                    saved = self.seconds
                elif self.seconds > saved + _SAVE_EVERY:
                    self._save()
                    saved = self.seconds
                if self.seconds > reported + _REPORT_EVERY:
                    reported = self.seconds
                    left = schedule.time_left(self.seconds, self._progress)
                    self._job.progress(f"Training, {left} left", self._progress, 1)
        except Cancelled:
            self._job = Job()
            self._measure()
            raise
        self._measure()
        self._run.write("history", msgspec.structs.replace(self._history, is_complete=True))

    @property
    def _progress(self) -> float:
        return schedule.progress(self.plan, self.step, self.seconds)

    def _new_history(self) -> History:
        facts = self.plan.settings.describe()
        return msgspec.structs.replace(
            self._course.history(),
            network=f"{facts['Type']}, {facts['Shape']}",
            computed_on=self.plan.hardware.describe(),
        )

    def _check(self, loss: float) -> None:
        """Guessing blindly would cost the logarithm of the vocabulary."""
        if not loss < 3 * math.log(self.plan.settings.vocabulary) + 10:
            raise UserError(
                f"Training diverged at step {self.step:,}: the loss blew up, as it does when the "
                f"learning rate ({self.plan.rate:g}) is too high. Start again with a lower one."
            )

    def _save(self) -> None:
        saving.save_checkpoint(self._run, self._learner.memory(), self.step, self.seconds)

    def _measure(self) -> None:
        """Add a point to the curves. Only the models that may yet be wanted stay on disk."""
        run, plan, history = self._run, self.plan, self._history
        if history.points and history.points[-1].step >= self.step:
            return
        training = Training(
            steps=self.step,
            tokens_read=self.step * plan.batch,
            seconds=self.seconds,
            computed_on=history.computed_on,
            base=plan.base_name,
            from_checkpoint=plan.is_imported,
        )
        manifest = msgspec.structs.replace(self._manifest, training=training)
        folder = saving.save_model(run, self.step, self._learner.network, manifest, self._job)
        point = Point(
            step=self.step,
            tokens=training.tokens_read,
            seconds=self.seconds,
            progress=self._progress,
            is_snapshot=schedule.snapshot_is_due(plan, history, self._progress),
            **self._course.examine(folder)._asdict(),
        )
        self._history = msgspec.structs.replace(history, points=(*history.points, point))
        self._save()
        run.write("history", self._history)
        # The best before this point may be being copied, for the user to look at.
        kept = [each for each in self._history.points if each.is_snapshot]
        kept += filter(None, [history.best, self._history.best])
        for old in set(folder.parent.iterdir()) - {run.model_at(each.step) for each in kept}:
            shutil.rmtree(old, ignore_errors=True)
        self._job.offer(lambda: self._history, urgent=True)
