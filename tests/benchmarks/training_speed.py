"""Penn Treebank: how much sooner than the plain PyTorch recipe does an LSTM reach its perplexity?

    python -m tests.benchmarks.training_speed PTB_FOLDER

The recipe's time is that of its training steps alone. Ours is the whole command, from starting
Python to the model being in the library: reading, tokenising, curves and export included.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from torch import nn

EPOCHS = 4
OUR_EPOCHS = 1


class Plain(nn.Module):
    def __init__(self, words):
        super().__init__()
        self.embed, self.decode = nn.Embedding(words, 200), nn.Linear(200, words)
        self.lstm, self.drop = nn.LSTM(200, 200, 2, dropout=0.2), nn.Dropout(0.2)
        for weight in (self.embed.weight, self.decode.weight):
            nn.init.uniform_(weight, -0.1, 0.1)
        nn.init.zeros_(self.decode.bias)

    def losses(self, ids, lanes):
        columns, state = ids[: len(ids) // lanes * lanes].view(lanes, -1).T, None
        for inputs, targets in zip(columns[:-1].split(35), columns[1:].split(35), strict=True):
            hidden, state = self.lstm(self.drop(self.embed(inputs)), state)
            state = tuple(part.detach() for part in state)
            logits = self.decode(self.drop(hidden)).flatten(0, 1)
            yield nn.functional.cross_entropy(logits, targets.flatten()), targets.numel()


def plain_recipe(folder):
    """2 x 200 LSTM, SGD at rate 20, clip 0.25, dropout 0.2, batch 20, 35 steps, float32."""
    numbers = {}
    train, test = (
        torch.tensor(
            [
                numbers.setdefault(word, len(numbers))
                for word in text.replace("\n", " </s> ").split()
            ]
        )
        for text in ((folder / f"ptb.{part}.txt").read_text() for part in ("train", "test"))
    )
    torch.manual_seed(1)
    network = Plain(len(numbers))
    optimiser, started = torch.optim.SGD(network.parameters(), lr=20), time.perf_counter()
    for _ in range(EPOCHS):
        for loss, _ in network.losses(train, 20):
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.25)
            optimiser.step()
    seconds = time.perf_counter() - started
    with torch.no_grad():
        measured = [(float(loss) * count, count) for loss, count in network.eval().losses(test, 10)]
    return seconds, math.exp(sum(nats for nats, _ in measured) / sum(n for _, n in measured))


def ours(folder, kind, *options):
    """Seconds, the test perplexity, and the shape that was chosen."""
    with tempfile.TemporaryDirectory() as home:

        def command(*arguments):
            return subprocess.run(
                [sys.executable, "-m", "desktop_lm", *arguments],
                env=os.environ | {"DESKTOP_LM_HOME": home},
                capture_output=True,
                text=True,
                check=True,
            )

        texts = [
            folder / "ptb.train.txt",
            "--valid",
            folder / "ptb.valid.txt",
            "--split=whitespace",
        ]
        started = time.perf_counter()
        notices = command("train", kind, *texts, "--name=a", "--seed=1", *options).stderr
        seconds = time.perf_counter() - started
        table = command("perplexity", "a", folder / "ptb.test.txt").stdout.split("\n")
    facts = [line for line in notices.split("\n") if line.startswith(("Shape", "Tr", "Held"))]
    return seconds, float(table[1].split("\t")[0]), " | ".join(facts)


def main(folder):
    theirs, perplexity = plain_recipe(folder)
    print(f"plain recipe, {EPOCHS} epochs: {theirs:.0f} s, test perplexity {perplexity:.1f}")
    for precision in ("--bfloat16", "--no-bfloat16"):
        seconds, perplexity, facts = ours(folder, "lstm", f"--epochs={OUR_EPOCHS}", precision)
        print(f"ours {precision}: {seconds:.1f} s, test perplexity {perplexity:.1f}", end=", ")
        print(f"{theirs / seconds:.1f}x sooner\n    {facts}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
