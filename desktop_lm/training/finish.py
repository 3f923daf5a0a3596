"""The last stage of a run: its best model is measured, and put in a folder of its own."""

import shutil

import msgspec

from desktop_lm.analysis.evaluation import evaluate
from desktop_lm.analysis.files import perplexity_of_text
from desktop_lm.jobs import Job
from desktop_lm.library.folder import open_model, seal
from desktop_lm.library.manifest import Measurement, read_manifest
from desktop_lm.library.shelf import require_space
from desktop_lm.training import history
from desktop_lm.training.examples.preparing import Sides
from desktop_lm.training.plans import Plan
from desktop_lm.training.prepare import Prepared
from desktop_lm.training.runs import Run


def finish(run: Run, job: Job) -> None:
    recipe, plan, curves = run.recipe, run.read("plan", Plan), run.history
    shutil.rmtree(target := run.finished_model, ignore_errors=True)  # an earlier try
    require_space(sum(path.stat().st_size for path in run.folder.glob("models/**/*")))
    run.assemble(target)
    manifest, notes = read_manifest(target), []
    if best := curves.best:
        (target / history.FILE).write_bytes(msgspec.json.encode(curves))
        if not best.step:
            notes.append("Training did not improve on where it started, so that is what was kept.")
    measurement = None
    prepared = run.read("prepared", Prepared)
    if prepared and (sides := run.read("examples", Sides)):
        if sides.held_out:
            found = evaluate(open_model(target), sides.held_out, job, text=prepared.measured_on)
            manifest = msgspec.structs.replace(manifest, quality=found.quality)
    elif (
        prepared
        and recipe.smoothing != "stupid"
        and (text := (run.folder / "held-out.txt").read_bytes().decode()).strip()
    ):
        name = prepared.measured_on
        if plan and len(text) > plan.measurable and not recipe.valid:
            text = text[: text.rfind("\n", 0, plan.measurable) + 1 or plan.measurable]
            name = f"the first {len(text):,} characters of {name}"
        measuring = Job(lambda part: job.progress("Measuring", part.done, part.total))
        totals = perplexity_of_text(open_model(target), text, measuring)
        measurement = Measurement(
            text=name,
            perplexity_per_token=totals.perplexity_per_token,
            unknown_rate=totals.unknown_rate,
        )
    seal(
        target,
        msgspec.structs.replace(manifest, held_out=measurement, notes=manifest.notes + notes),
    )
