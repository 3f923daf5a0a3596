"""How the readers' costs grow, and how soon they refuse what is past a limit. For Linux.

    python -m tests.trials.sizes growth [NAME ...]
    python -m tests.trials.sizes limits

Each file is read in a process of its own, with its libraries loaded. Times are the processor's.
"""

import argparse
import bz2
import gzip
import io
import lzma
import os
import re
import resource
import struct
import sys
import textwrap
import time
import zipfile
import zlib

import psutil

from desktop_lm import places
from tests.trials import samples
from tests.trials.forks import Child, attempt, cap_memory, in_child
from tests.trials.samples import SAMPLES, Sample, as_corpus, prose, stray_cell, unzipped, zipped

CAP = 500e6  # bytes
USUAL = {  # sentences, rows or words
    "text.txt": 30_000,
    "one-line.txt": 30_000,
    "one-paragraph.txt": 30_000,
    "text.txt.gz": 30_000,
    "many-files.zip": 200,
    "text.md": 3_000,
    "text.docx": 3_000,
    "corpus.csv": 20_000,
    "stimuli.xlsx": 2_000,
    "blimp.jsonl": 2_000,
    "syntaxgym.json": 1_000,
    "tagged.conllu": 3_000,
    "pairs.tsv": 20_000,
    "labelled.csv": 20_000,
    "model.arpa": 30_000,
    "glove.txt": 30_000,
    "word2vec.bin": 30_000,
    "fasttext.bin": 20_000,
    "grammar.pcfg": 5_000,
    "treebank.mrg": 4_000,
}
SHAPES = {
    "one-line.txt": Sample(lambda n: prose(n).replace("\n", " "), as_corpus),
    "one-paragraph.txt": Sample(
        lambda n: (textwrap.fill(prose(100)) + "\n") * (n // 100), as_corpus
    ),
    "many-files.zip": Sample(
        lambda n: zipped({f"{i}.txt": prose(30) for i in range(n)}), as_corpus
    ),
}


def cost(read, small, path, cap=None):
    """Seconds, the peak of memory in MB, and how it ended."""
    read(small)
    if cap:
        cap_memory(cap)
    resident, began = psutil.Process().memory_info().rss, time.process_time()
    kind, detail = attempt(read, path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 - resident
    return time.process_time() - began, peak / 1e6, kind, "" if kind == "done" else detail


def made(folder, name, make, *arguments):
    folder.mkdir(exist_ok=True)
    return in_child(lambda: samples.write(folder, name, make(*arguments)))


def growth(folder, names):
    print("file", "MB", "s", "peak MB", "time, x", "memory, x", sep="\t")
    for name in names or USUAL:
        make, read = (SAMPLES | SHAPES)[name]
        small, costs = made(folder / "small", name, make, 100), []
        for count in (USUAL[name], 10 * USUAL[name]):
            path = made(folder, name, make, count)
            costs.append(in_child(cost, read, small, path))
            assert costs[-1][2] == "done", costs[-1]
        (seconds, peak, *_), (longer, higher, *_) = costs
        figures = path.stat().st_size / 1e6, longer, higher, longer / seconds, higher / max(peak, 1)
        print(name, *(f"{each:.1f}" for each in figures), sep="\t", flush=True)


def endless(module, head=b"", filling=b"a"):
    """10 GB. These formats allow one stream after another."""
    return lambda: module.compress(head) + module.compress(filling * 10**7) * 1000


def swollen(sample, member, *, lying=False, method=zipfile.ZIP_DEFLATED):
    """A zip in which one member ends in 600 MB of spaces, and may claim not to."""

    def make():
        members = unzipped(SAMPLES[sample].make(12))
        start = members.pop(member, b"")
        with zipfile.ZipFile(data := io.BytesIO(zipped(members)), "a", method) as archive:
            with archive.open(member, "w") as file:
                file.writelines(
                    [start, *[b" " * 10**6] * (600 if method == zipfile.ZIP_DEFLATED else 1)]
                )
            if lying:
                archive.getinfo(member).file_size = len(start)
        return data.getvalue()

    return make


def repeated_cells():
    members = unzipped(samples.open_workbook(1))
    content = members["content.xml"].replace(b'repeated="1"', b'repeated="999999"')
    return zipped(members | {"content.xml": content})


def swollen_pdf():
    stream = zlib.compressobj(9)
    packed = b"".join(stream.compress(b" " * 10**6) for _ in range(600)) + stream.flush()
    head = b"<</Filter/FlateDecode/Length %d>>stream\n" % len(packed)
    return re.sub(rb"(?s)<</Length.*?ET", lambda _: head + packed, samples.pdf(["a"]))


UNIGRAMS = b"\\data\\\nngram 1=3\n\\1-grams:\n"
PAST_A_LIMIT = [  # the sample whose reader is used, what is wrong, and the file or just its size
    ("text.txt", "1.1 GB", 1.1e9),
    ("text.md", "60 MB", 6e7),
    ("text.pdf", "1.1 GB", 1.1e9),
    ("corpus.csv", "250 MB", 2.5e8),
    ("stimuli.xlsx", "250 MB", 2.5e8),
    ("blimp.jsonl", "250 MB", 2.5e8),
    ("experiment.dlx", "500 MB", 5e8),
    ("tagged.conllu", "150 MB", 1.5e8),
    ("labelled.csv", "250 MB", 2.5e8),
    ("grammar.pcfg", "150 MB", 1.5e8),
    ("text.txt.gz", "10 GB unpacked", endless(gzip)),
    ("text.txt.bz2", "10 GB unpacked", endless(bz2)),
    ("text.txt.xz", "10 GB unpacked", endless(lzma)),
    ("model.arpa.gz", "a line of 10 GB", endless(gzip, UNIGRAMS)),
    ("model.arpa.gz", "endless rows", endless(gzip, UNIGRAMS, b"-1 a\n")),
    ("texts.zip", "600 MB unpacked", swollen("texts.zip", "c.txt")),
    ("texts.zip", "bzip2 inside", swollen("texts.zip", "c.txt", method=zipfile.ZIP_BZIP2)),
    (
        "texts.zip",
        "nested",
        lambda: zipped(
            dict.fromkeys(map("{}.txt.gz".format, range(999)), gzip.compress(b" " * 10**7))
        ),
    ),
    ("text.docx", "600 MB of XML", swollen("text.docx", "word/document.xml")),
    ("text.docx", "a picture of 600 MB", swollen("text.docx", "docProps/thumbnail.jpeg")),
    ("stimuli.xlsx", "600 MB of XML", swollen("stimuli.xlsx", "xl/sharedStrings.xml")),
    ("stimuli.xlsx", "understated", swollen("stimuli.xlsx", "xl/sharedStrings.xml", lying=True)),
    ("ngram.dlm", "600 MB unpacked", swollen("ngram.dlm", "vocabulary.json")),
    ("text.pdf", "600 MB unpacked", swollen_pdf),
    ("stimuli.xlsx", "a cell at XFD1048576", lambda: stray_cell(1_048_575, 16_383)),
    ("stimuli.xlsx", "a cell at BZ1048576", lambda: stray_cell(1_048_575, 77)),
    ("stimuli.ods", "repeated cells", repeated_cells),
    ("corpus.csv", "one wide row", lambda: "sentence" + ",a" * 9999 + "\nb" * 99_999),
    ("model.arpa", "claims 10¹² rows", lambda: "\\data\\\nngram 1=1000000000000\n\\1-grams:\n"),
    ("word2vec.bin", "claims 10⁹ words", lambda: b"1000000000 300\n" + bytes(5000)),
    (
        "fasttext.bin",
        "claims 10⁹ dimensions",
        lambda: samples.fasttext(5).replace(b"\x14\0\0\0", struct.pack("<i", 10**9), 1),
    ),
]


def limits(folder, names):
    faults = 0
    print("file", "fault", "s", "peak MB", "message", sep="\t")
    for name, fault, content in PAST_A_LIMIT:
        if names and name not in names:
            continue
        small = made(folder / "small", name, SAMPLES[name].make, 12)
        path = made(folder, name, content if callable(content) else bytes)
        if not callable(content):
            os.truncate(path, int(content))
        ending, found = Child(cost, SAMPLES[name].read, small, path, CAP).outcome()
        seconds, peak, kind, message = found if ending == "done" else (0, 0, ending, str(found))
        is_fault = kind != "refused" or "not enough memory" in message
        faults += is_fault
        row = name, fault, f"{seconds:.2f}", f"{peak:.0f}", f"FAULT, {kind}: " * is_fault + message
        print(*row, sep="\t", flush=True)
    print(f"{faults} faults")
    return faults


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("trial", choices=["growth", "limits"])
    parser.add_argument("names", nargs="*")
    asked = parser.parse_args()
    with places.temporary() as folder:
        os.environ["DESKTOP_LM_HOME"] = str(folder / "home")
        return (growth if asked.trial == "growth" else limits)(folder, asked.names)


if __name__ == "__main__":
    sys.exit(bool(main()))
