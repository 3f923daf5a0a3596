"""How large a vocabulary to keep."""

import numpy as np

from desktop_lm.arrays import Ints
from desktop_lm.text.vocabulary import RESERVED, UNKNOWN
from desktop_lm.training.recipe import VECTOR_KINDS, Recipe

MOST_WORDS = 50_000
MOST_SUBWORDS = 8_000
_SMALL = 50_000  # tokens


def words_to_keep(recipe: Recipe, counts: Ints) -> int:
    """The size of the vocabulary, given the counts by id: the reserved tokens, then by rank.

    A network learns what to expect of unknown words from the words that it is not given, so by
    default those seen once are dropped. Not so if the corpus has its own <unk>, or is to be learnt
    by heart. A vector needs five sightings, where the corpus can spare the rest.
    """
    most, fewest = recipe.tokenising.vocabulary, recipe.tokenising.min_count
    if not most and not fewest and recipe.kind in VECTOR_KINDS:
        fewest = 5 if counts.sum() > _SMALL else 1
    elif not most and not fewest and recipe.kind != "ngram" and not counts[UNKNOWN]:
        most, fewest = MOST_WORDS, 1 if recipe.held_out == 0 else 2
    common = int(np.count_nonzero(counts[len(RESERVED) :] >= (fewest or 1)))
    return len(RESERVED) + min(common, most or common)


def subwords_to_learn(recipe: Recipe, characters: int) -> int:
    """A network needs to meet each subword often, so a small corpus gets fewer."""
    usual = MOST_SUBWORDS if recipe.kind == "ngram" else min(500 + characters // 400, MOST_SUBWORDS)
    return recipe.tokenising.vocabulary or usual
