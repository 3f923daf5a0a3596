"""A sentence under a grammar: its best tree, and each word's surprisal."""

from dataclasses import dataclass

import numpy as np

from desktop_lm.analysis.conventions import probability_text
from desktop_lm.analysis.scoring import score
from desktop_lm.arrays import Floats
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.runtime.grammars.model import GrammarModel
from desktop_lm.runtime.grammars.notation import Tree
from desktop_lm.runtime.grammars.trees import LONGEST, best_parse


@dataclass(frozen=True)
class Parse:
    tree: Tree
    surprisal: Floats
    """Of each word, and then of the end."""
    log_probability: float
    """Of the tree."""

    def describe(self) -> str:
        total = float(self.surprisal.sum())
        share = min(2 ** (self.log_probability + total), 1)
        return f"P(sentence) = {probability_text(total)}, of which this tree has {share:.0%}."


def parse(model: GrammarModel, sentence: str, job: Job) -> Parse:
    """A sentence with no tree is an error, which names the word where it fails."""
    reading = score(model, " ".join(sentence.split())[: 100 * LONGEST], job)
    layout, surprisal = reading.layout, reading.scores["surprisal"]
    words = reading.strings(layout.spans[:-1])
    if layout.is_end[:-1].any():
        raise UserError("Give one sentence at a time.")
    if not (found := best_parse(model.grammar, layout.ids[:-1].tolist(), words, job)):
        place = int(np.isinf(surprisal).argmax())
        if place == len(words):
            raise UserError("By this grammar, the sentence cannot end here.")
        if layout.ids[place] == model.tokeniser.unknown:
            raise UserError(f"The grammar has no word “{words[place]}”.")
        raise UserError(f"No sentence of this grammar begins “{' '.join(words[: place + 1])}”.")
    return Parse(found[0], surprisal, found[1])
