"""From starting a process to its first GPT-2 score, beside minicons. Both read from warm files."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.timing import GPT2, OURS, checkpoint, medians, report, run

SENTENCE = "The horse raced past the barn fell."
MINICONS = f"""import os; os.environ["HF_HUB_OFFLINE"] = "1"
from minicons import scorer
print(scorer.IncrementalLMScorer({GPT2!r}, "cpu").token_score({SENTENCE!r}, bos_token=True))"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "one.txt").write_text(SENTENCE)
        commands = {
            "ours": (*OURS, "score", checkpoint(GPT2).folder, Path(folder, "one.txt")),
            "minicons": (sys.executable, "-c", MINICONS),
        }
        rivals = {name: lambda _, own=own: run(*own) for name, own in commands.items()}
        report("Start to first score", medians(rivals, 7))
        print(*(f"{name} {run(*own)[1]:.2f} GB" for name, own in commands.items()), sep="; ")
