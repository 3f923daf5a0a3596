"""Penn Treebank test perplexity of each kind, with nothing set but the time.

python -m tests.benchmarks.treebank PTB_FOLDER lstm=5 elman=1 ...
"""

import sys
from pathlib import Path

from tests.benchmarks.training_speed import ours

if __name__ == "__main__":
    for kind, minutes in (argument.split("=") for argument in sys.argv[2:]):
        seconds, perplexity, facts = ours(Path(sys.argv[1]), kind, f"--minutes={minutes}")
        print(
            f"{kind}, {minutes} min: {perplexity:.1f} after {seconds:.0f} s\n    {facts}",
            flush=True,
        )
