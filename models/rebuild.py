"""Rebuild the starter models: python models/rebuild.py TEXTS [MODEL...]

TEXTS is a folder that holds, at any depth, the files named in recipes.toml.
"""

import os
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path
from unittest import mock

import msgspec
import numpy as np

from desktop_lm import places
from desktop_lm.analysis.vectors import tsne
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.library.catalogue import locate
from desktop_lm.library.folder import seal
from desktop_lm.training.recipe import TASKS, Recipe
from desktop_lm.training.train import add_corpus, train

MODELS = Path(__file__).parent
RECIPES = tomllib.loads((MODELS / "recipes.toml").read_text("utf-8"))


def rebuild(texts: Path, model: str, into: Path) -> None:
    """In a library of its own, with no starter models whose names it could clash with."""
    settings = dict(RECIPES[model])
    paths = [locate(texts, name, sha256) for name, sha256 in settings.pop("files").items()]
    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, DESKTOP_LM_HOME=home),
        mock.patch.object(places, "STARTER_MODELS", Path(home, "none")),
    ):
        corpora = list(map(str, paths)) if settings["kind"] in TASKS else [add_corpus(paths).id]
        entry = train(msgspec.convert(settings | {"corpora": corpora}, Recipe))
        if not entry.predicts:
            points = tsne.lay_out(entry, "input", None, Job())
            np.save(entry.folder / tsne.FILE, points)
            seal(entry.folder, entry.manifest)
        shutil.rmtree(into, ignore_errors=True)
        shutil.copytree(entry.folder, into)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for model in sys.argv[2:] or RECIPES:
        try:
            rebuild(Path(sys.argv[1]), model, MODELS / model)
        except UserError as error:
            sys.exit(str(error))
        print(f"Rebuilt {model}")
