"""A small, good file of each format, and what the app does with such a file."""

import bz2
import gzip
import io
import json
import lzma
import shutil
import struct
import zipfile
from collections.abc import Callable
from typing import NamedTuple

import docx
import msgspec
import numpy as np
import xlsxwriter

from desktop_lm import places
from desktop_lm.analysis.experiments import files, layouts, suite
from desktop_lm.analysis.scoring import score
from desktop_lm.analysis.vectors.quality import run_test
from desktop_lm.jobs import Job
from desktop_lm.library import corpora, shelf
from desktop_lm.library.export import export_model
from desktop_lm.library.spaces import open_space
from desktop_lm.runtime.model import role_of
from desktop_lm.text.documents import documents
from desktop_lm.text.examples import labels_of, read_examples
from desktop_lm.text.labelled import read_labelled
from desktop_lm.training.add import add
from tests.support import agreement, train_here, treebank
from tests.text.test_documents import pdf


class Sample(NamedTuple):
    make: Callable[[int], str | bytes]
    """With about so many sentences, rows or words."""
    read: Callable


def lines(count):
    return agreement(count).replace("sailor", "señor").split("\n")


def prose(count):
    return "\n".join(lines(count))


def table(count, gap=","):
    rows = [(n // 2, "ab"[n % 2], line, f"{n}.5") for n, line in enumerate(lines(count))]
    rows = [("item", "condition", "sentence", "rating"), *rows]
    return "\n".join(gap.join(map(str, row)) for row in rows)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return data.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def word_file(count):
    document = docx.Document()
    document.add_paragraph("@")
    document.save(data := io.BytesIO())
    members, gap = unzipped(data.getvalue()), "</w:t></w:r></w:p><w:p><w:r><w:t>"
    body = members["word/document.xml"].replace(b"@", gap.join(lines(count)).encode())
    return zipped(members | {"word/document.xml": body})


def workbook(count):
    with xlsxwriter.Workbook(data := io.BytesIO(), {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(table(count).split("\n")):
            sheet.write_row(number, 0, row.split(","))
    undated = {name: each for name, each in unzipped(data.getvalue()).items() if "core" not in name}
    return zipped(undated)


def stray_cell(row, column):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "sentence")
        sheet.write(row, column, "stray")
    return data.getvalue()


def open_workbook(count):
    cell = '<table:table-cell office:value-type="string" table:number-columns-repeated="1">'
    rows = "".join(
        '<table:table-row table:number-rows-repeated="1">'
        + "".join(f"{cell}<text:p>{each}</text:p></table:table-cell>" for each in row.split(","))
        + "</table:table-row>"
        for row in table(count).split("\n")
    )
    content = f'<office:document-content><table:table table:name="a">{rows}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": content + "</office:document-content>",
        }
    )


def arpa(count):
    unigrams = [
        "-1\t<unk>",
        "-99\t<s>\t-0.3",
        "-1\t</s>",
        *(f"-2\tw{n}\t-0.2" for n in range(count)),
    ]
    bigrams = [f"-0.5\tw{n} w{n * 7 % count}\t-0.1" for n in range(count)]
    trigrams = [f"-0.4\tw{n} w{n * 7 % count} w{n // 2}" for n in range(count)]
    orders = list(enumerate([unigrams, bigrams, trigrams], 1))
    head = "".join(f"ngram {n}={len(rows)}\n" for n, rows in orders)
    body = "".join(f"\n\\{n}-grams:\n" + "\n".join(rows) + "\n" for n, rows in orders)
    return f"\\data\\\n{head}{body}\n\\end\\\n"


def matrix(count):
    return np.random.default_rng(0).normal(size=(count, 20)).astype("<f4")


def glove(count):
    layout = " %.4f" * 20
    return "".join(f"w{n}{layout % tuple(row)}\n" for n, row in enumerate(matrix(count).tolist()))


def word2vec(count):
    rows = (b"w%d %b\n" % (n, row.tobytes()) for n, row in enumerate(matrix(count)))
    return b"%d 20\n" % count + b"".join(rows)


def fasttext(count):
    settings = (20, 5, 5, 1, 5, 1, 2, 2, count, 3, 6, 100, 1e-4)
    head = struct.pack("<2i12id3i2q", 793_712_314, 12, *settings, count, count, 0, 99, -1)
    words = b"".join(b"w%d\0" % n + struct.pack("<qb", 5, 0) for n in range(count))
    return head + words + struct.pack("<?2q", False, 2 * count, 20) + matrix(2 * count).tobytes()


def grammar(count):
    rules = "# A toy\nS -> NP VP [1.0]\nNP -> 'the' N [0.7] | NP PP [0.3]\nPP -> 'near' NP\n"
    return rules + "VP -> 'waits'\n" + "".join(f"N -> 'w{n}'\n" for n in range(count))


def trees(count):
    tree = "( (S (NP-SBJ (DT the) (NN w{}))\n  (VP (VBZ waits) (NP (-NONE- *T*))) (. .)) )\n"
    return "".join(map(tree.format, range(count)))


def blimp(count):
    pairs = ({"sentence_good": each, "sentence_bad": each[::-1]} for each in lines(count))
    return "\n".join(json.dumps(pair | {"pairID": n}) for n, pair in enumerate(pairs))


def syntaxgym(count):
    def condition(name, line):
        parts = enumerate(line.split(" ", 1), 1)
        regions = [{"region_number": n, "content": part} for n, part in parts]
        return {"condition_name": name, "regions": regions}

    items = [
        {"item_number": n, "conditions": [condition("a", line), condition("b", line[::-1])]}
        for n, line in enumerate(lines(count // 2))
    ]
    formula = {"type": "formula", "formula": "(2;%a%) < (2;%b%)"}
    meta = {"meta": {"name": "toy", "metric": "sum"}, "region_meta": {"1": "one", "2": "two"}}
    return json.dumps(meta | {"predictions": [formula], "items": items}, indent=1)


def experiment(count):
    own = files.of_grid("toy", [row.split(",") for row in table(count).split("\n")])
    return msgspec.json.encode(suite.Experiment([own], [suite.ModelUsed("a", "0")]))


def archive_of(name):
    def make(count):
        with places.temporary() as scratch:
            (scratch / "text.txt").write_text(prose(count), "utf-8")
            entry = shelf.find(name) if name else train_here("a", "ngram", [scratch / "text.txt"])
            export_model(entry.folder, scratch / "a.dlm", Job())
            if entry.is_own:
                shutil.rmtree(entry.folder)
            return zipped(unzipped((scratch / "a.dlm").read_bytes()), zipfile.ZIP_STORED)

    return make


def as_corpus(path):
    corpus = corpora.store(documents(path, None, Job()), corpora.Corpus(name="a"), path.name)
    try:
        return sum(map(len, corpus.blocks(0, "words")))
    finally:
        shutil.rmtree(corpus.folder)


def as_model(path):
    entry = add(path)
    try:
        entry.manifest.describe()
        if not entry.predicts:
            return len(open_space(entry))
        model = shelf.load(entry.folder)
        return role_of(model) != "predicts" or score(model, "the w1 waits").totals
    finally:
        shutil.rmtree(entry.folder)


def as_suites(path):
    found = suite.load(path).suites if path.suffix == ".dlx" else files.read_suites(path, Job())
    return [layouts.build(each, suite.Options()) for each in found]


def as_examples(task):
    def read(path):
        found = read_examples(path, task, "DEPREL")
        return found if task == "translator" else labels_of(found, path.name)

    return read


def rows(layout):
    return lambda count: "\n".join(layout.format(s, n % 2) for n, s in enumerate(lines(count)))


def as_test(path):
    return run_test(open_space(shelf.find("Austen log-linear")), path, Job())


SAMPLES = {
    "text.txt": Sample(prose, as_corpus),
    "utf-16.txt": Sample(lambda n: prose(n).encode("utf-16"), as_corpus),
    "text.md": Sample(
        lambda n: "# A\n\n|a|b|\n|-|-|\n|c|d|\n\n" + rows("*{}* [{}](a)\n")(n), as_corpus
    ),
    "text.docx": Sample(word_file, as_corpus),
    "text.pdf": Sample(lambda n: pdf(*[agreement(20).split("\n")] * (1 + n // 20)), as_corpus),
    "text.txt.gz": Sample(lambda n: gzip.compress(prose(n).encode(), mtime=0), as_corpus),
    "text.txt.bz2": Sample(lambda n: bz2.compress(prose(n).encode()), as_corpus),
    "text.txt.xz": Sample(lambda n: lzma.compress(prose(n).encode(), preset=1), as_corpus),
    "texts.zip": Sample(lambda n: zipped({"a/ñ.txt": prose(n), "b.md": "*b*"}), as_corpus),
    "corpus.csv": Sample(table, as_corpus),
    "stimuli.tsv": Sample(lambda n: table(n, "\t"), as_suites),
    "stimuli.xlsx": Sample(workbook, as_suites),
    "stimuli.ods": Sample(open_workbook, as_suites),
    "blimp.jsonl": Sample(blimp, as_suites),
    "syntaxgym.json": Sample(syntaxgym, as_suites),
    "experiment.dlx": Sample(experiment, as_suites),
    "treebank.conllu": Sample(lambda n: treebank(prose(n)), read_labelled),
    "tagged.conllu": Sample(lambda n: treebank(prose(n)), as_examples("tagger")),
    "pairs.tsv": Sample(rows("{}\tEs {}."), as_examples("translator")),
    "labelled.csv": Sample(rows("{},{}"), as_examples("classifier")),
    "inferences.txt": Sample(rows("{0}\t{0}\t{1}"), as_examples("pair-classifier")),
    "analogies.txt": Sample(lambda n: ": a\n" + "he she his her\n" * n, as_test),
    "ratings.tsv": Sample(lambda n: "he\tshe\t7.5\nman\tday\t1\nsir\tlady\t6\n" * n, as_test),
    "model.arpa": Sample(arpa, as_model),
    "model.arpa.gz": Sample(lambda n: gzip.compress(arpa(n).encode(), mtime=0), as_model),
    "glove.txt": Sample(glove, as_model),
    "word2vec.vec": Sample(lambda n: f"{n} 20\n{glove(n)}", as_model),
    "word2vec.bin": Sample(word2vec, as_model),
    "fasttext.bin": Sample(fasttext, as_model),
    "grammar.pcfg": Sample(grammar, as_model),
    "treebank.mrg": Sample(trees, as_model),
    "ngram.dlm": Sample(archive_of(""), as_model),
    "network.dlm": Sample(archive_of("Austen log-linear"), as_model),
}


def write(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name
