"""Grammars, against listing their sentences."""

from collections import Counter
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_lm.analysis.scoring import score
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.library import making
from desktop_lm.runtime.grammars import notation
from desktop_lm.runtime.grammars.model import GrammarModel
from desktop_lm.runtime.grammars.trees import best_parse, samples
from desktop_lm.text.vocabulary import END, START
from tests.support import add_here

SMALL = {
    "left-recursive": "S -> S 'a' [0.2] | 'b' [0.8]",
    "ambiguous": "S -> S S [0.1] | 'a' [0.5] | 'b' [0.4]",
    "centre-embedded": "S -> 'a' S 'b' [0.2] | 'a' 'b' [0.8]",
    "unary loop": "S -> A [0.1] | 'a' [0.9]\nA -> S [0.2] | S 'b' A [0.1] | 'b' [0.7]",
}


def enumerated(rules, least=1e-11):
    """By sentence, its probability and its best tree's; without the very unlikely derivations."""
    total, best, waiting = Counter(), Counter(), [((notation.Symbol(rules[0].parent),), 1.0)]
    while waiting:
        symbols, chance = waiting.pop()
        place = next((n for n, each in enumerate(symbols) if not each.is_word), None)
        if place is None:
            words = tuple(each.name for each in symbols)
            total[words] += chance
            best[words] = max(best[words], chance)
            continue
        waiting += [
            ((*symbols[:place], *rule.children, *symbols[place + 1 :]), chance * rule.probability)
            for rule in rules
            if rule.parent == symbols[place].name and chance * rule.probability > least
        ]
    return total, best


def next_words(model, words):
    ids = [START, *(model.grammar.words.index(each) for each in words)]
    return np.exp(model.predict([np.array(ids)])[0].astype(float))


@pytest.mark.parametrize("name", SMALL)
def test_prefix_probabilities_and_best_parses_match_enumeration(name):
    model = GrammarModel(name, SMALL[name])
    total, best = enumerated(model.grammar.rules, 1e-8)
    lost = 1 - total.total() + 1e-6
    assert lost < 0.003
    for words, chance in total.most_common(8):
        ids, prefix = [model.grammar.words.index(each) for each in words], 1
        for count, token in enumerate(ids, 1):
            prefix *= next_words(model, words[: count - 1])[token]
            listed = sum(p for other, p in total.items() if other[:count] == words[:count])
            assert listed - 1e-6 < prefix < listed + lost
        assert prefix * next_words(model, words)[END] == pytest.approx(chance, rel=1e-3)
        tree, log_probability = best_parse(model.grammar, ids, words, Job())
        assert (tree.words, 2**log_probability) == (list(words), pytest.approx(best[words]))


@given(st.sampled_from(list(SMALL)), st.lists(st.sampled_from("ab"), max_size=12))
def test_every_distribution_sums_to_one(name, words):
    assert next_words(GrammarModel(name, SMALL[name]), words).sum() == pytest.approx(1, abs=1e-5)


def test_samples_come_as_often_as_they_should():
    rules = notation.parse_rules(SMALL["ambiguous"])
    drawn = Counter(tuple(tree.words) for tree in islice(samples(rules, 0), 5_000))
    for words, chance in enumerated(rules, 1e-6)[0].most_common(4):
        assert drawn[words] / 5_000 == pytest.approx(chance, abs=0.015)


@pytest.mark.parametrize("name", making.toy_grammars())
def test_a_toy_grammar_accepts_what_it_writes(name):
    text = making.read_grammar(making.toy_grammars()[name])
    model = GrammarModel(name, text)
    lines = "\n".join(" ".join(t.words) for t in islice(samples(model.grammar.rules, 1), 30))
    assert np.isfinite(score(model, lines).totals.perplexity_per_token)


def test_the_garden_path_costs_most_where_it_ends():
    model = GrammarModel("", making.read_grammar(making.toy_grammars()["garden-path"]))
    reduced, full = (
        score(model, f"The soldier {middle} sent the letter smiled.").words.surprisal
        for middle in ("", "who was")
    )
    assert reduced.argmax() == 5
    assert reduced[-1] > full[-1] + 5
    assert np.isinf(score(model, "soldier the").words.surprisal).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("S -> A\n\nA 'a'", "Line 3.*must look like"),
        ("S -> A B\nA -> 'a'", "Line 1.*B has no rule"),
        ("S -> A\nA -> 'a' [0.5] | 'b' [0.3]", "Line 2.*add up to 0.8"),
        ("S -> A\nA -> 'a' [two]", "Line 2.*not a probability"),
        ("S -> A\nA -> 'a' |", "Line 2.*empty"),
        ("S -> A\nA -> A A [0.6] | 'a' [0.4]", "Line 2.*never end"),
        ("S -> A\nA -> A", "Line 2.*never end"),
        ("# nothing", "no rules"),
    ],
)
def test_a_faulty_grammar_names_its_line(text, cause):
    with pytest.raises(UserError, match=cause):
        GrammarModel("", text)


@pytest.mark.parametrize(
    ("rules", "text"),
    [
        ("S -> 'mr.' 'fox' 'ran'", "Mr. Fox ran. Mr. Fox ran!"),
        ("S -> 'It' 'is' \"n't\" 'good' '.'", "it isn’t good."),
        ("N' -> 'the' 'John'\n%start S\nS -> N' 'barks'", "The John barks."),
    ],
)
def test_a_text_is_cut_into_the_grammars_own_words(rules, text):
    assert score(GrammarModel("", rules), text).totals.perplexity_per_token == 1


def test_a_grammar_is_read_off_a_treebank(write):
    trees = """( (S (NP-SBJ (N dogs)) (VP (V bark) (NP (-NONE- *)))) )
    ( (S (NP-SBJ-1 (N cats))
         (VP (V chase) (NP (N dogs)))) )"""
    from desktop_lm.library import shelf

    model = shelf.load(add_here(write(trees, "two.mrg")).name)
    chances = 2 ** -score(model, "dogs chase cats").words.surprisal
    np.testing.assert_allclose(chances, [2 / 3, 1 / 2, 1 / 2 * 1 / 3])
    with pytest.raises(UserError, match="opens in line 2"):
        add_here(write(trees[:-2], "cut.mrg"))
