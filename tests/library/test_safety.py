"""The library under kills, power cuts and other instances; and models not to be trusted."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from desktop_lm import places
from desktop_lm.errors import UserError, explain
from desktop_lm.jobs import Job
from desktop_lm.library import corpora, indexes, shelf, unit_names
from desktop_lm.library.export import export_model
from desktop_lm.library.folder import open_model, seal, verify
from desktop_lm.library.manifest import read_manifest
from desktop_lm.text import compressed
from desktop_lm.training import runs, train
from desktop_lm.training.add import add
from tests.support import STORY, recipe_for, train_here


def own_models():
    return [entry for entry in shelf.entries() if not entry.is_starter]


def change_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | changes))


@pytest.fixture
def network(tmp_path):
    return Path(shutil.copytree(places.STARTER_MODELS / "austen-log-linear", tmp_path / "copy"))


@pytest.fixture(autouse=True)
def synced(monkeypatch):
    """The inodes that were flushed. The tests need not wait for the disk."""
    inodes = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: inodes.add(os.fstat(descriptor).st_ino))
    return inodes


def test_a_run_killed_at_any_rename_gives_one_model_and_no_litter(home, tmp_path, monkeypatch):
    recipe, moments, rename = recipe_for("a", "ngram", [STORY]), [], os.replace

    def remember():
        moments.append(shutil.copytree(home, tmp_path / f"moment-{len(moments)}"))

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", lambda *paths: (remember(), rename(*paths), remember()))
        expected = train.train(recipe).manifest.fingerprint
    assert len(moments) >= 6
    for moment in moments:
        for scratch in sorted(moment.rglob(".*"), reverse=True):  # now a dead process's
            scratch.rename(
                scratch.with_name(scratch.name.replace(f"-{os.getpid()}-", "-99999999-"))
            )
        monkeypatch.setenv("DESKTOP_LM_HOME", str(moment))
        assert len(own_models()) + len(runs.unfinished()) <= 1
        (entry,) = own_models() or [train.train(recipe)]
        with shelf.workshop():  # the next piece of work clears up
            pass
        assert verify(entry.folder, thorough=True).fingerprint == expected
        assert not [*moment.glob("runs/*"), *moment.rglob(".*")]


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot flush a folder")
def test_whatever_is_renamed_into_place_has_reached_the_disk(monkeypatch, synced, tmp_path):
    rename, early = os.replace, []

    def checked(source, target):
        whole = [Path(source), *Path(source).rglob("*")]
        early.extend(each for each in whole if each.stat().st_ino not in synced)
        rename(source, target)

    monkeypatch.setattr(os, "replace", checked)
    entry = train_here("a", "ngram", [STORY])
    indexes.build(corpora.stored()[0], indexes.Cutting(), Job())
    export_model(entry.folder, tmp_path / "a.dlm", Job())
    assert add(tmp_path / "a.dlm").folder.parent.stat().st_ino in synced
    assert not early


def test_a_killed_save_keeps_the_old_file_and_the_next_clears_up(tmp_path):
    (path := tmp_path / "results.csv").write_text("old")
    script = (
        "import os, pathlib, sys; from desktop_lm.places import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])) as draft: draft.write_text('ha'); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert (path.read_text(), len(list(tmp_path.iterdir()))) == ("old", 2)
    with places.replacing(path) as first, places.replacing(path) as second:
        first.write_text("new")
        second.write_text("newer")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("new", [path])


def test_a_full_disk_is_named_whoever_finds_it():
    for error in (OSError("512 requested and 0 written"), Exception("No space left on device")):
        assert explain(error).startswith("The disk is full")


def test_jobs_at_once_share_names_corpora_and_deleting():
    model = train_here("a", "ngram", [STORY])
    with ThreadPoolExecutor(4) as pool:
        added = list(pool.map(add, [model.folder] * 4))
        assert sorted(entry.name for entry in added) == [f"a ({n})" for n in range(2, 6)]
        corpora.delete(corpora.stored()[0])
        assert len(set(pool.map(lambda _: corpora.add_files([STORY], None, Job()), range(4)))) == 1
        list(pool.map(lambda n: unit_names.set_name(model.manifest, 0, n, "x"), range(4)))
        assert len(unit_names.names_of(model.manifest)) == 4
        list(pool.map(shelf.delete, [model] * 4))
    with pytest.raises(UserError, match="has been deleted"):
        open_model(model.folder)


def test_a_run_that_ended_elsewhere_says_so(home):
    run = train.enrol(recipe_for("a", "ngram", [STORY]))
    train.resume(run)
    with pytest.raises(UserError, match="has ended in another"):
        train.resume(run)
    run.discard()
    (mine := home / "runs" / "2024-pilot").mkdir()
    assert (len(own_models()), runs.unfinished(), list(home.glob("runs/*"))) == (1, [], [mine])


@pytest.mark.parametrize(
    "content, name, message",
    [
        ('{"format": 9, "recipe": {"name": "a", "kind": "new"}}', "a", "newer Desktop LM"),
        ('{"format": 1, "reci', None, "recipe.json is damaged"),
    ],
)
def test_an_unreadable_run_is_listed_and_kept_until_discarded(content, name, message):
    run = train.enrol(recipe_for("a", "ngram", [STORY]))
    (run.folder / "recipe.json").write_text(content)
    with pytest.raises(UserError, match=message):
        train.resume(run)
    assert runs.named(name or run.folder.name) == run
    run.discard()
    assert not runs.unfinished()


def test_a_newer_corpus_is_listed_says_so_and_is_not_replaced():
    corpus = corpora.add_files([STORY], None, Job())
    change_json(corpus.folder / "corpus.json", format=9, documents={"new": 1})
    (listed,) = corpora.stored()
    assert corpora.add_files([STORY], None, Job()) == listed
    with pytest.raises(UserError, match="story was saved in format 9 by a newer"):
        train_here("a", "ngram", [STORY])
    with pytest.raises(UserError, match="newer"):
        indexes.open_index(listed, indexes.Cutting(), Job())


@pytest.mark.parametrize("place", ["initialiser", "attribute", "subgraph"])
def test_a_graph_cannot_name_a_file_outside_its_folder(network, tmp_path, place):
    from onnx import TensorProto, helper

    from desktop_lm.runtime.graphs import open_graph

    def write_graph(location):
        tensor = TensorProto(name="w", data_type=1, dims=[4], data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value=location)
        outputs = [helper.make_tensor_value_info("y", 1, [4])]
        graph = helper.make_graph(
            [helper.make_node("Identity", "w", "y")], "g", [], outputs, [tensor]
        )
        if place == "attribute":
            constant = helper.make_node("Constant", [], "y", value=tensor)
            graph = helper.make_graph([constant], "g", [], outputs)
        elif place == "subgraph":
            choice = helper.make_node("If", "c", "z", then_branch=graph, else_branch=graph)
            outputs = [helper.make_tensor_value_info("z", 1, [4])]
            graph = helper.make_graph(
                [choice], "h", [], outputs, [helper.make_tensor("c", 9, [], [1])]
            )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=10)
        (network / "head.onnx").write_bytes(model.SerializeToString())
        seal(network, read_manifest(network))

    for path in (network / "inside", tmp_path / "outside"):
        np.arange(4, dtype="<f4").tofile(path)
    write_graph("inside")
    assert open_graph(network / "head.onnx").run(None, {})[0].tolist() == [0, 1, 2, 3]
    locations = ["../outside", str(tmp_path / "outside")]
    if os.name != "nt":  # where links need a privilege
        (network / "link").symlink_to(tmp_path / "outside")
        locations.append("link")
    for location in locations:
        write_graph(location)
        with pytest.raises(Exception, match=r"(?i)external|absolute|outside|symbolic"):
            open_graph(network / "head.onnx")
        with pytest.raises(UserError, match="damaged"):
            open_model(network)


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_graph_cannot_lie_elsewhere_behind_a_link(network, tmp_path):
    (network / "head.onnx").symlink_to((network / "head.onnx").rename(tmp_path / "head.onnx"))
    with pytest.raises(UserError, match="link to another folder"):
        open_model(network)


class Trap:
    """Unpickling it makes a folder."""

    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_arrays_are_never_unpickled(tmp_path):
    folder = train_here("a", "ngram", [STORY]).folder
    np.save(folder / "1-words.npy", np.array([Trap(tmp_path / "sprung")]), allow_pickle=True)
    seal(folder, read_manifest(folder))
    with pytest.raises(UserError, match="damaged"):
        add(folder)
    assert not (tmp_path / "sprung").exists()


def test_a_manifest_that_misdescribes_its_network_is_not_added(network):
    settings = json.loads((network / "manifest.json").read_text("utf-8"))["settings"]
    change_json(network / "manifest.json", settings=settings | {"width": settings["width"] + 1})
    with pytest.raises(UserError, match="damaged"):
        add(network)
    assert not own_models()


def test_an_archive_cannot_expand_without_bound(network, tmp_path, monkeypatch):
    monkeypatch.setattr(compressed, "ALWAYS_ALLOWED", 0)
    assert add(shutil.make_archive(tmp_path / "good", "zip", network)).size > 500_000
    with zipfile.ZipFile(tmp_path / "bad.dlm", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(network / "manifest.json", "manifest.json")
        archive.writestr("weights-0.safetensors", bytes(1_000_000))
    with pytest.raises(UserError, match="past the limit"):
        add(tmp_path / "bad.dlm")
