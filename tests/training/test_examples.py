"""Translators, classifiers and taggers: their files, that they learn, and ONNX against PyTorch."""

import math
import random

import numpy as np
import pytest
import torch

from desktop_lm.analysis import evaluation, generation
from desktop_lm.analysis.beams import tree_of
from desktop_lm.analysis.inside import traces
from desktop_lm.analysis.inside.alignment import align
from desktop_lm.analysis.inside.steps import unread
from desktop_lm.analysis.labelling import label_lines, verdict
from desktop_lm.analysis.sampling import Sampling
from desktop_lm.analysis.scoring import score
from desktop_lm.analysis.translation import translate, translating
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.library import shelf
from desktop_lm.library.folder import open_model
from desktop_lm.library.manifest import read_manifest
from desktop_lm.text import features
from desktop_lm.text.examples import labels_of, read_examples
from desktop_lm.training.recipe import Recipe
from desktop_lm.training.train import train
from tests.support import agreement, no_workers, torch_network, treebank

NUMBERS = dict(
    zip(
        ["one", "two", "three", "four", "five", "six"],
        ["uno", "dos", "tres", "cuatro", "cinco", "seis"],
        strict=True,
    )
)
TRANSLATORS, LABELLERS = (
    ("seq2seq", "attention", "seq2seq-transformer"),
    ("classifier", "pair-classifier", "tagger"),
)


def examples(kind):
    draw = random.Random(0)
    lines = [draw.choices(list(NUMBERS), k=draw.randint(2, 6)) for _ in range(2_000)]
    if kind == "tagger":
        return treebank(agreement(400))
    if kind == "classifier":
        return "\n".join(f"{' '.join(each)}\t{int('six' in each)}" for each in lines)
    if kind == "pair-classifier":
        others = draw.choices(["one", "two"], k=len(lines))
        return "\n".join(
            f"{' '.join(a)}\tit has {b}\t{b in a}" for a, b in zip(lines, others, strict=True)
        )
    return "\n".join(
        f"{' '.join(each)}\t{' '.join(map(NUMBERS.get, each[::-1]))}" for each in lines
    )


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """By kind: the model, and its file of examples."""
    found, folder = {}, tmp_path_factory.mktemp("examples")
    with pytest.MonkeyPatch.context() as patch, no_workers():
        patch.setenv("DESKTOP_LM_HOME", str(folder / "home"))
        for kind in (*TRANSLATORS, *LABELLERS):
            (path := folder / f"{kind}.txt").write_text(examples(kind))
            options = {
                "units": 48,
                "steps": 400,
                "batch": 256,
                "seed": 1,
                "snapshots": False,
                "dropout": 0.0,
            }
            options |= {
                "learning_rate": 0.008,
                "layers": 2 if kind in ("seq2seq", "tagger") else None,
            }
            options |= {"tags": "deprel"} if kind == "tagger" else {}
            options |= (
                {"vectors": str(shelf.find("Austen LSTM").folder)}
                if kind == "classifier"
                else {"width": 32}
            )
            recipe = Recipe(
                name=kind, kind=kind, corpora=(str(path),), float16=kind == "attention", **options
            )
            found[kind] = open_model(train(recipe).folder), path
    return found


@pytest.mark.parametrize("kind", [*TRANSLATORS[1:], *LABELLERS])
def test_it_learns_and_is_measured_only_on_what_was_held_out(taught, kind):
    model, path = taught[kind]
    manifest = read_manifest(model.folder)
    held_out, about = evaluation.examples_for(manifest, path)
    assert "held-out" in about
    assert manifest.quality.figure == evaluation.evaluate(model, held_out, Job()).figure > 85
    task, every = (
        evaluation.task_of(manifest),
        read_examples(path, evaluation.task_of(manifest), "deprel"),
    )
    assert not {each.key(task) for each in held_out} & {
        each.key(task) for each in set(every) - set(held_out)
    }


@pytest.mark.parametrize("kind", TRANSLATORS)
def test_a_translator_equals_pytorch_in_a_padded_batch(taught, kind):
    model, network = taught[kind][0], torch_network(taught[kind][0].folder)
    for source, target in (
        ("", "uno"),
        ("one two three four one two six five one", "seis dos uno uno tres"),
    ):
        reading = score(translating(model, source), target)
        ids = torch.tensor([model.tokeniser.start, *reading.layout.ids])
        given = torch.tensor([[*model.source_ids(source), 5, 5, 5]])
        real = (torch.arange(given.shape[1]) < given.shape[1] - 3).float()[None]
        memory, state = network.encode(network.tokens(given), real)
        logits = network.head(
            network.decode(network.tokens(ids[None, :-1]), state, memory, real)[0]
        )[0]
        theirs = -logits.log_softmax(-1)[range(len(logits)), ids[1:]] / math.log(2)
        np.testing.assert_allclose(reading.scores["surprisal"], theirs, atol=2e-4)
    with pytest.raises(UserError, match="needs a sentence"):
        score(model, "uno")


@pytest.mark.parametrize("kind", TRANSLATORS)
def test_alignments_are_distributions_and_the_decoder_can_be_looked_into(taught, kind):
    reading = unread(translating(taught[kind][0], "one two three four"), "cuatro tres dos uno")
    matrices = align(reading, "words", Job()).matrices
    assert len(matrices) == {"seq2seq": 1, "attention": 2}.get(kind, 11)
    for own in list(matrices.values())[:-1]:
        np.testing.assert_allclose(own.values.sum(axis=1), 1, atol=1e-5)
    assert matrices["Encoder: its states"].columns == ["one", "two", "three", "four", "(end)"]
    other = unread(translating(reading.model, "six six"), reading.text)
    first, second = (
        next(iter(traces.trace(each, range(3), 0, Job()).values.values()))
        for each in (reading, other)
    )
    assert not np.allclose(first, second)


def test_the_beam_tree_holds_the_translation_and_its_probabilities(taught):
    model, trail = translating(taught["attention"][0], "one two three"), []
    (best,) = generation.generate(generation.begin(model, ""), 20, Sampling(beams=3), trail=trail)
    path = [node for step in tree_of(trail) for node in step if node.wins]
    assert best.text == translate(model, "one two three") == "tres dos uno"
    assert [node.label for node in path] == ["tres", "dos", "uno", "(end)"]
    bits = score(model, best.text).scores["surprisal"]
    np.testing.assert_allclose([node.probability for node in path], 2**-bits, 1e-3)


@pytest.mark.parametrize("kind", LABELLERS)
def test_a_labeller_equals_pytorch(taught, kind):
    model, network = taught[kind][0], torch_network(taught[kind][0].folder)
    texts = ["The Zebras near six drift .", "two"][: 1 + (kind == "pair-classifier")]
    vectors = []
    for text in texts:
        rows = torch.tensor(
            [[features.rows_of(word, model.words) for word in ["<s>", *text.split()]]]
        )
        x = network.tokens(rows).sum(dim=2)
        hidden = network.encode(x, torch.zeros(1, network.state_width), torch.ones(x.shape[:2]))[0][
            0
        ]
        vectors.append(hidden[1:] if kind == "tagger" else hidden.amax(0, keepdim=True))
    line = " | ".join(texts)
    (ours,) = label_lines(model, [line, "one " * 30 + line], Job())
    theirs = network.head(torch.cat(vectors, dim=1)).softmax(-1)
    chances = np.column_stack([ours[f"p_{label}"] for label in model.labels])
    np.testing.assert_allclose(chances[: len(theirs)], theirs, atol=1e-4)


def test_a_verdict_rests_on_the_word_that_decides_it(taught):
    found = verdict(taught["classifier"][0], "one\ntwo five six one", 6, Job())
    assert (found.label, found.words[found.support.argmax()]) == ("1", "six")
    assert found.so_far.argmax(axis=1).tolist() == [0, 0, 1, 1]
    tagged = verdict(taught["tagger"][0], "The gulls near the boat call.", 20, Job())
    assert (tagged.label, np.isnan(tagged.so_far[:, 0]).sum()) == ("nmod", 4)
    with pytest.raises(UserError, match="between them"):
        verdict(taught["pair-classifier"][0], "one two", 0, Job())


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("Go.\tVe.\nI ran, too.\tCorrí.", "a.txt"),
        (
            "My pairs\r\n\r\nEnglish;Spanish\r\nGo.;Ve.\r\n;\r\nI ran, too.;Corrí.\r\n".encode(
                "utf-16"
            ),
            "a.csv",
        ),
        ('id,TARGET,Source\n1,Ve.,Go.\n2,Corrí.,"I ran, too."', "a.csv"),
        ("Go.\tVe.\tCC-BY\nI ran, too.\tCorrí.\tCC-BY\n", "a.tsv"),
    ],
)
def test_pairs_as_people_save_them(write, content, name):
    found = read_examples(write(content, name), "translator")
    assert [each[1:] for each in found] == [(("Go.",), ("Ve.",)), (("I ran, too.",), ("Corrí.",))]


@pytest.mark.parametrize(
    ("task", "content", "cause"),
    [
        ("translator", "Go.\tVe.\nRun.\nHi.\tHola.", "Row 2 .*both a sentence"),
        ("translator", "Run.\nGo.\tVe.\nHi.\tHola.", "Row 1 "),
        ("translator", "Go.\tVe.\n\tCorre.\nHi.\tHola.", "Row 2 .*both a sentence"),
        ("translator", "Go.\tVe.\nHi.\tHola.\nRun.\tCorre.\tYa.", "Row 3 .*3 cells"),
        ("translator", "Just one language.\nAnd again.", "Row 1 .*a tab"),
        ("classifier", "Good.\tyes\nFine.\tyes\nGreat.\tyes", "Rows 1 to 3 .*two or more"),
        ("classifier", "sentence\tlabel\nGood.\tyes\nFine.\t\nBad.\tno", "Row 3 "),
        (
            "pair-classifier",
            "premise\thypothesis\tlabel\nHe ran far off.\tHe moved away.\tyes\nHe sat.\t\tno",
            "Row 3 ",
        ),
        ("tagger", "1\tHe\t_\tPRON\t_\t_\t2\tnsubj\n2\tran", "Line 2 "),
        ("tagger", "1\tHe\t_\tPRON\nran\tVERB", "Line 2 "),
        ("tagger", treebank(agreement(2)), "has no UPOS. It has DEPREL"),
    ],
)
def test_a_faulty_file_names_its_row(write, task, content, cause):
    with pytest.raises(UserError, match=cause):
        labels_of(read_examples(write(content), task), "text.txt")
