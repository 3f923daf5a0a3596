"""Files that are damaged, too large, or easily misread."""

import gzip
import zipfile

import psutil
import pytest

from desktop_lm.errors import UserError
from desktop_lm.text import compressed, pdf
from desktop_lm.text.examples import read_examples
from desktop_lm.text.files import read_text
from desktop_lm.text.grids import read_grids
from tests.text.test_documents import texts
from tests.trials import fuzz, samples
from tests.trials.forks import attempt
from tests.trials.samples import SAMPLES, unzipped, zipped


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_a_result_or_a_clear_error(write, monkeypatch, name):
    make, read = SAMPLES[name]
    good = write(make(12), name)
    assert read(good)
    data = good.read_bytes()
    for number in range(1 if name == "text.pdf" else 8):
        kind, detail = attempt(read, write(fuzz.case(name, data, number, stretch=500), name))
        assert kind != "crashed", f"case {number}: {detail}"


def test_a_text_cut_within_a_character_keeps_the_rest(write):
    assert read_text(write("El niño soñó".encode("utf-16")[:-1])) == "El niño soñ"


def test_a_zip_writes_only_inside_its_folder(write, tmp_path, monkeypatch):
    (scratch := tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    members = {"../../up.txt": "one", str(tmp_path / "absolute.txt"): "two"}
    path = write(zipped(members), "all.zip")
    assert sorted(texts(path)) == ["one", "two"]
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [path]


def padded(sample, member):
    members = unzipped(SAMPLES[sample].make(2))
    return zipped(members | {member: members[member] + b" " * 9_000_000})


@pytest.mark.parametrize(
    "name, make",
    [
        ("a.txt.gz", lambda: gzip.compress(b"a" * 2_000_000)),
        ("a.zip", lambda: zipped({f"{n}.txt.gz": gzip.compress(b" " * 300_000) for n in range(9)})),
        ("a.docx", lambda: padded("text.docx", "docProps/thumbnail.jpeg")),
        ("a.xlsx", lambda: padded("stimuli.xlsx", "xl/sharedStrings.xml")),
    ],
)
def test_nothing_unpacks_without_bound(write, monkeypatch, name, make):
    monkeypatch.setattr(compressed, "ALWAYS_ALLOWED", 1_000_000)
    with pytest.raises(UserError, match=f"{name} is past the limit"):
        texts(write(make(), name))


def test_a_workbook_cannot_understate_its_size(write):
    path = write(SAMPLES["stimuli.xlsx"].make(2), "a.xlsx")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/more.xml", " " * 1000)
        archive.getinfo("xl/more.xml").file_size = 10
    with pytest.raises(UserError, match="damaged"):
        texts(path)


def test_a_stray_cell_far_away_is_named(write):
    with pytest.raises(UserError, match="1,048,576 rows and 78 columns"):
        texts(write(samples.stray_cell(1_048_575, 77), "a.xlsx"))


def test_a_pdf_that_takes_too_much_memory_is_stopped(write, monkeypatch):
    monkeypatch.setattr(pdf, "MOST_MEMORY", 0)
    with pytest.raises(UserError, match="could not be read within"):
        texts(write(samples.pdf(["a"]), "a.pdf"))


def test_a_file_that_memory_cannot_hold_is_refused_before_it_is_read(write, monkeypatch):
    scarce = psutil.virtual_memory()._replace(available=10_000_000)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: scarce)
    with pytest.raises(UserError, match=r"GB of memory.*Split a.csv"):
        texts(write("sentence\n" + "a b\n" * 300_000, "a.csv"))


def test_a_cell_may_hold_a_chapter(write):
    chapter = "Well, she said. " * 10_000
    assert read_grids(write(f'text\n"{chapter}"', "a.csv"), ["text"])["a"][1] == [chapter]


PAIRS = [(f"Oh, well, it is {n}.", f"Ay, bueno, es {n}.") for n in range(6)]


@pytest.mark.parametrize(
    "name, top, row",
    [
        ("a.tsv", "", "{1}\t{2}"),
        ("a.csv", "", "{1};{2}"),
        ("a.txt", "", '"{1}"\t"{2}"'),
        ("a.tsv", "", "{0}\t{1}\t7{0}\t{2}"),
        ("a.csv", "Welsh,Basque\n", '"{1}","{2}"'),
        ("a.csv", "Made on,Monday\n\ntgt,src\n", '"{2}","{1}"'),
    ],
)
def test_pairs_are_not_cut_at_their_commas_or_taken_from_ids(write, name, top, row):
    content = top + "\n".join(row.format(n, *pair) for n, pair in enumerate(PAIRS))
    found = read_examples(write(content, name), "translator")
    assert [(*each.texts, *each.answers) for each in found] == PAIRS


def test_stray_quotes_do_not_join_rows(write):
    found = read_examples(write('"Go.\tVe.\nRun."\tCorre.\n', "a.tsv"), "translator")
    assert [each.texts for each in found] == [('"Go.',), ('Run."',)]


def test_headings_decide_which_columns_are_the_sentences(write):
    content = (
        "gold_label\tparse\tsentence2\tsentence1\nentailment\t(S (NP I) (VP ran))\tI go.\tI ran."
    )
    (found,) = read_examples(write(content, "a.tsv"), "pair-classifier")
    assert found[1:] == (("I ran.", "I go."), ("entailment",))


def test_a_first_row_with_a_rare_label_is_an_example(write):
    content = "So so.\tmixed\n" + "Good.\tyes\nBad.\tno\n" * 3
    assert read_examples(write(content), "classifier")[0].answers == ("mixed",)


@pytest.mark.parametrize(
    "content, cause",
    [
        ("sentence,label\nGood.,1\nWell, no.,0\nBad.,0", "Row 3 .*3 cells"),
        ("Good.,\nBad.,0\nFine.,1\nPoor.,0\nNice.,1", "Row 1 .*a label"),
        ('sentence,label\nGood.,1\n"No" he said.,0', "Row 3 .*quotation mark"),
    ],
)
def test_a_broken_row_is_named_and_never_becomes_a_label(write, content, cause):
    with pytest.raises(UserError, match=cause):
        read_examples(write(content, "a.csv"), "classifier")
