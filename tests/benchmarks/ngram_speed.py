"""N-gram commands beside KenLM's, which must be on PATH: python ngram_speed.py TRAIN TEST

Both files hold one tokenised sentence a line.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import medians, report


def run(*command, source=os.devnull):
    with Path(source).open("rb") as stdin:
        subprocess.run(list(map(str, command)), stdin=stdin, capture_output=True, check=True)


def main(train, test, scratch):
    os.environ["DESKTOP_LM_HOME"] = str(scratch)
    ours = (sys.executable, "-m", "desktop_lm")
    for order in (3, 5):
        arpa, binary = scratch / "kenlm.arpa", scratch / "kenlm.binary"

        def kenlm(_, order=order, arpa=arpa, binary=binary):
            run("lmplz", "-o", order, "-S", "2G", "--skip_symbols", "--arpa", arpa, source=train)
            run("build_binary", arpa, binary)

        def own(number, order=order):
            options = ("--split", "whitespace", "--order", order, "--name", f"n{order}.{number}")
            run(*ours, "train", "ngram", train, *options)

        report(f"Training order {order}", medians({"ours": own, "KenLM": kenlm}, 1))
        rivals = {
            "ours": lambda _, order=order: run(*ours, "perplexity", f"n{order}.0", test),
            "KenLM": lambda _, binary=binary: run("query", "-v", "summary", binary, source=test),
        }
        report(f"Perplexity at order {order}", medians(rivals, 3))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], sys.argv[2], Path(folder))
