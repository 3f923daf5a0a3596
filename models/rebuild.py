"""Rebuild the starter models: python models/rebuild.py TEXTS [MODEL...]

TEXTS is a folder that holds, at any depth, the files named in recipes.toml.
"""

import hashlib
import shutil
import sys
import tomllib
from pathlib import Path

from desktop_lm.jobs import Job
from desktop_lm.library.shelf import workshop
from desktop_lm.training.ngram import NgramRecipe, build_ngram

MODELS = Path(__file__).parent


def locate(texts: Path, name: str, sha256: str) -> Path:
    for path in texts.rglob(name):
        if hashlib.sha256(path.read_bytes()).hexdigest() == sha256:
            return path
    sys.exit(f"{texts} has no {name} with the SHA-256 in recipes.toml.")


def rebuild(texts: Path, model: str, into: Path) -> None:
    settings = tomllib.loads((MODELS / "recipes.toml").read_text("utf-8"))[model]
    corpus = [locate(texts, name, sha256) for name, sha256 in settings.pop("files").items()]
    with workshop() as folder:
        build_ngram(NgramRecipe(corpus=corpus, **settings), folder, Job())
        shutil.rmtree(into, ignore_errors=True)
        shutil.copytree(folder, into)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for model in sys.argv[2:] or tomllib.loads((MODELS / "recipes.toml").read_text("utf-8")):
        rebuild(Path(sys.argv[1]), model, MODELS / model)
        print(f"Rebuilt {model}")
