import os
import tempfile

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if "PYTEST_XDIST_WORKER" in os.environ:  # processes that each want every core mostly wait
    os.environ.update(OMP_NUM_THREADS="1", ORT_INTRA_OP_NUM_THREADS="1")
_TRASH = tempfile.TemporaryDirectory()
os.environ["XDG_DATA_HOME"] = _TRASH.name  # read once, when send2trash is imported
os.fsync = lambda _: None  # no test outlives a power cut, and waiting for the disk is slow

import hypothesis  # noqa: E402
import pytest  # noqa: E402

from desktop_lm.jobs import Job  # noqa: E402
from desktop_lm.library.folder import open_model  # noqa: E402
from tests import support  # noqa: E402

hypothesis.settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None)
hypothesis.settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a library of its own."""
    monkeypatch.setenv("DESKTOP_LM_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def write(tmp_path):
    def write(content, name="text.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def train(write):
    """An n-gram model of a text, from the library."""

    def train(text, name="Toy", **options):
        entry = support.train_here(name, "ngram", [write(text, "corpus.txt")], **options)
        return open_model(entry.folder)

    return train


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    """By family: the checkpoint's folder, and transformers' network."""
    folders = {family: tmp_path_factory.mktemp(family, False) for family in support.FAMILIES}
    return {
        name: (folder, support.make_checkpoint(folder, name)) for name, folder in folders.items()
    }


@pytest.fixture(scope="session")
def folders(tmp_path_factory, checkpoints):
    """A model folder of each kind, by family or by way of splitting."""
    from desktop_lm.training.checkpoints.convert import convert

    made = {name: tmp_path_factory.mktemp("model") for name in support.FAMILIES}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DESKTOP_LM_HOME", str(tmp_path_factory.mktemp("home")))
        for family in support.FAMILIES:
            convert(checkpoints[family][0], made[family], Job())
        for split in support.NGRAMS:
            made[split] = support.train_here(split, "ngram", [support.STORY], split=split).folder
        for name, (kind, options) in support.NETWORKS.items():
            options = {"steps": 12, "held_out": 0, "width": 24, "batch": 128, "seed": 1} | options
            made[name] = support.train_here(name, kind, [support.STORY], **options).folder
    return made


@pytest.fixture(scope="session")
def models(folders):
    return {name: open_model(folder) for name, folder in folders.items()}


@pytest.fixture(scope="session", params=[*support.FAMILIES, *support.NGRAMS, *support.NETWORKS])
def model(request, models):
    """Each kind of model in turn."""
    return models[request.param]
