"""Every reader, on files damaged at random: a result or a clear error, and nothing else. For Linux.

    python -m tests.trials.fuzz [NAME ...] [--count 250] [--first 0]

A case follows from the sample's name and its number. The file of one that fails is kept.
"""

import argparse
import json
import multiprocessing
import os
import random
import re
import shutil
import signal
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

from desktop_lm import places
from desktop_lm.jobs import Job
from desktop_lm.text import pdf
from tests.trials import samples
from tests.trials.forks import Child, attempt, cap_memory, in_child

PATIENCE = 10  # seconds of processor time
MARKS = [
    *(bytes([each]) for each in b"\0\xff\xc3\n\r\t ,;\"'()[]{}|\\#*-.=_<>0"),
    *(each.encode() for each in ("\ufeff", "\u2028", "\u00a0", "²", "٣", "𝒳", "->", "\\ud800")),
    *(b"\xff\xff\xff\x7f", b"\xff\xff\xff\xff", b"\0\0\0\0"),
]
NUMBERS = ["0", "-1", "1", "2", "99999", "4294967296", "1e999", "nan", "-inf", "0.5", "9" * 5000]
VALUES = [None, True, 0, -1, 1, 3, 10**6, 10**30, 0.5, "", "..", "a\0", "bpe", [], [[]], [0], {}]


def mutated(data, draw, stretch):
    """One change. A zip's members and JSON's values are changed too, as bytes seldom reach them."""
    if data[:2] == b"PK" and draw.random() < 0.7:
        with suppress(Exception):  # an earlier change has broken it
            members = samples.unzipped(data)
            main = [
                n for n in members if re.search(r"manifest\.j|document\.xml$|sheet1|^content", n)
            ]
            name = draw.choice(main if main and draw.random() < 0.8 else list(members))
            return samples.zipped(members | {name: mutated(members[name], draw, stretch)}, 0)
    if data[:1] == b"{" and draw.random() < 0.7:
        with suppress(ValueError, RecursionError):
            return json.dumps(with_other_value(json.loads(data), draw)).encode()
    start = draw.randint(0, min(len(data), draw.choice([100, len(data)])))  # headers matter most
    end = start + draw.choice([1, 1, 2, 8, 60])
    match draw.randrange(8):
        case 0:
            return data[:start]
        case 1:
            return data[:start] + data[end:]
        case 2:
            return data[:start] + draw.randbytes(end - start) + data[end:]
        case 3:
            mark = draw.choice(MARKS)
            return data[:start] + mark + data[start + len(mark) * draw.randrange(2) :]
        case 4:  # work that grows with the square of a length shows here
            piece = draw.choice([data[start:end], draw.choice(MARKS)])
            return data[:start] + piece * (stretch // (len(piece) or 1)) + data[start:]
        case 5 if found := list(re.finditer(rb"\d+(\.\d+)?", data)):
            number = draw.choice(found[: draw.choice([6, len(found)])])
            return data[: number.start()] + draw.choice(NUMBERS).encode() + data[number.end() :]
    lines = data.split(b"\n")
    first, second = (draw.randrange(len(lines)) for _ in range(2))
    lines[first : first + 1] = draw.choice([[], [lines[second]], [lines[first], lines[second]]])
    return b"\n".join(lines)


def with_other_value(value, draw):
    if not value or not isinstance(value, dict | list):
        return draw.choice(VALUES)
    keys = list(value) if isinstance(value, dict) else range(len(value))
    (key,) = draw.choices(keys, [4 if isinstance(value[each], dict) else 1 for each in keys])
    if (chance := draw.random()) < 0.1:
        del value[key]
    else:
        value[key] = draw.choice(VALUES) if chance < 0.25 else with_other_value(value[key], draw)
    return value


def case(name, data, number, stretch=200_000):
    draw = random.Random(f"{name} {number}")
    for _ in range(draw.choice([1, 1, 2, 4])):
        data = mutated(data, draw, stretch)
    return data


def checkpoint_samples(folder):
    """Each file of a small checkpoint. The export of its graph, which is slow, is left out."""
    import torch

    from desktop_lm.training.checkpoints import convert
    from tests.support import FAMILIES, make_checkpoint

    def make():
        for family in FAMILIES:
            network = make_checkpoint(folder / family, family)
        shutil.copytree(folder / family, folder / "pickled")
        (folder / "pickled/model.safetensors").unlink()
        torch.save(network.state_dict(), folder / "pickled/pytorch_model.bin")
        shutil.copytree(
            folder / family, folder / "sharded", ignore=lambda *_: ["model.safetensors"]
        )
        network.save_pretrained(folder / "sharded", max_shard_size="100KB")
        (folder / "gpt2/tokenizer_config.json").write_text(
            '{"bos_token": {"content": "<s>"}, "eos_token": "</s>", "add_prefix_space": false}'
        )

    def sample(part):
        def read(path):
            with places.temporary() as scratch:
                source = shutil.copytree((folder / part).parent, scratch / "source")
                shutil.copy(path, source / Path(part).name)
                convert.convert(source, scratch, Job())

        return samples.Sample(lambda _: (folder / part).read_bytes(), read)

    in_child(make)
    convert.export = lambda *_: None
    parts = [f"{family}/config.json" for family in FAMILIES]
    parts += ["gpt2/tokenizer.json", "gpt2/tokenizer_config.json", "gpt2/model.safetensors"]
    parts += ["pickled/pytorch_model.bin", "sharded/model.safetensors.index.json"]
    return {"checkpoint-" + part.replace("/", "-"): sample(part) for part in parts}


def try_cases(name, sample, good, numbers, progress, outcomes, folder):
    cap_memory(2e9)
    for progress.value in numbers:
        path = samples.write(folder, name, case(name, good, progress.value))
        signal.setitimer(signal.ITIMER_PROF, PATIENCE)  # which kills the process
        kind, detail = attempt(sample.read, path)
        if kind == "crashed" or (kind == "refused" and "not enough memory" in detail):
            return detail
        outcomes[kind == "refused"] += 1
    return None


def fuzz(name, sample, numbers, folder):
    good = samples.write(folder, name, in_child(sample.make, 12)).read_bytes()
    in_child(lambda: sample.read(folder / name) and None)
    progress, outcomes, seen = multiprocessing.Value("i"), multiprocessing.Array("i", 2), Counter()
    while numbers:
        ending = Child(try_cases, name, sample, good, numbers, progress, outcomes, folder).outcome()
        if ending == ("done", None):
            break
        detail = "it hangs" if ending == ("died", -signal.SIGPROF) else str(ending[1])
        places_in_app = re.findall(r'desktop_lm/(.*)", line (\d+)', detail)
        seen[place := str(places_in_app[-1:] or detail)] += 1
        if seen[place] == 1:
            kept = shutil.copy(folder / name, tempfile.mkdtemp(prefix=f"case-{progress.value}-"))
            print(f"FAULT {kept} {place} {detail.strip().splitlines()[-1][:150]}", flush=True)
        numbers = range(progress.value + 1, numbers.stop)
    return Counter(read=outcomes[0], refused=outcomes[1], faults=seen.total())


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", help='such as model.arpa, or "checkpoint"')
    parser.add_argument("--count", type=int, default=250)
    parser.add_argument("--first", type=int, default=0)
    asked, total = parser.parse_args(), Counter()
    pdf.multiprocessing = SimpleNamespace(get_context=lambda _: multiprocessing.get_context("fork"))
    os.fsync = lambda _: None  # only the readers are on trial
    with places.temporary() as folder:
        os.environ |= {"DESKTOP_LM_HOME": str(folder / "home"), "OMP_NUM_THREADS": "1"}
        chosen = samples.SAMPLES
        if not asked.names or "checkpoint" in asked.names:
            chosen = chosen | checkpoint_samples(folder)
        for name, sample in chosen.items():
            if name.startswith(tuple(asked.names) or ""):
                found = fuzz(name, sample, range(asked.first, asked.first + asked.count), folder)
                print(f"{name}: {dict(found)}", flush=True)
                total += found
    print(f"{total.total():,} cases: {dict(total)}")
    return total["faults"]


if __name__ == "__main__":
    sys.exit(bool(main()))
