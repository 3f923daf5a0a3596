"""How well each head follows the relations of a treebank (after Clark et al. 2019).

Most models cannot look ahead, so of the two words in a relation, the later must pick out the
earlier: it must attend to it more than to any other word before it. The baseline always points
the same number of words back. Head and offset are chosen on half of the sentences, and scored on
the other half.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from desktop_lm.analysis.inside.head_search import HeadRanking
from desktop_lm.analysis.layout import Layout, lay_out
from desktop_lm.arrays import Floats, Ints, batches
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.runtime.inside.abilities import Attention, HasAttention, inside
from desktop_lm.runtime.model import LanguageModel, role_of
from desktop_lm.text.conllu import Sentence
from desktop_lm.text.tables import Columns

FEWEST = 10
"""Cases of a relation in each half, for it to be listed."""


@dataclass
class _Tally:
    right: Floats = field(default_factory=lambda: np.zeros(()))
    distances: Counter[int] = field(default_factory=Counter)


@dataclass(frozen=True)
class Relation:
    name: str
    cases: int
    heads: HeadRanking
    offset: int
    baseline: float


def relation_columns(relations: Sequence[Relation]) -> Columns:
    best = [{name: cells[0] for name, cells in each.heads.columns().items()} for each in relations]
    return {
        "relation": [each.name for each in relations],
        "cases": [each.cases for each in relations],
        **{name: np.array([own[name] for own in best]) for name in ("layer", "head", "accuracy")},
        "baseline_offset": [-each.offset for each in relations],
        "baseline_accuracy": [each.baseline for each in relations],
    }


def follow_relations(
    model: LanguageModel, sentences: Sequence[Sentence], job: Job
) -> list[Relation]:
    """The commonest first. Results so far are offered to the job."""
    heads: HasAttention = inside(model, "attention")
    tallies: dict[str, list[_Tally]] = defaultdict(lambda: [_Tally(), _Tally()])
    done = too_long = 0
    for batch in batches(sentences, lambda each: len(each.text), 4_000):
        job.progress("Following the relations", done, len(sentences))
        laid = [(each, lay_out(model, each.text)) for each in batch]
        fitting = [pair for pair in laid if 1 < len(pair[1].ids) <= (model.window or 0)]
        too_long += sum(len(layout.ids) > (model.window or 0) for _, layout in laid)
        last = None if role_of(model) == "fills" else -1  # only such a model reads the end token
        passages = [np.append(model.tokeniser.start, layout.ids[:last]) for _, layout in fitting]
        attentions = heads.attention(passages, job)
        for number, (pair, attention) in enumerate(zip(fitting, attentions, strict=True), done):
            for name, distance, right in _cases(*pair, attention):
                tally = tallies[name][number % 2]
                tally.right = tally.right + right
                tally.distances[distance] += 1
        done += len(batch)
        job.offer(lambda: _relations(tallies, too_long))  # noqa: B023 (it is called at once)
    if not (found := _relations(tallies, too_long)):
        raise UserError(
            f"No relation comes up {2 * FEWEST} times or more in this file. It needs more "
            "sentences, with their HEAD and DEPREL columns filled in."
        )
    return found


def _cases(
    sentence: Sentence, layout: Layout, attention: Attention
) -> Iterator[tuple[str, int, Ints]]:
    """Each relation's name, how far it reaches in words, and which heads find it."""
    starts, ends = np.array([word[:2] for word in sentence.words]).T
    spans = np.vstack([[0, 0], layout.spans[:-1]])  # the start token belongs to no word
    owned = (spans[:, 0] < ends[:, None]) & (spans[:, 1] > starts[:, None])  # (words, tokens)
    members = owned.astype(np.float32)
    rows = range(len(spans))
    weights = [attention.weights(layer, slice(None), rows) for layer in range(len(attention.keys))]
    by_word = members @ np.array(weights)[..., : len(spans)] @ members.T
    apart = np.tril(~(owned @ owned.T), -1) & owned.any(axis=1) & owned.any(axis=1)[:, None]
    picked = np.where(apart, by_word, -1).argmax(axis=3)
    for index, word in enumerate(sentence.words):
        if word.head is not None and (relation := word.labels.get("DEPREL")):
            earlier, later = sorted((index, word.head))
            if apart[later, earlier]:  # one token may hold both
                direction = "dependent → head" if later == index else "head → dependent"
                yield f"{relation}, {direction}", later - earlier, picked[..., later] == earlier


def _relations(tallies: dict[str, list[_Tally]], too_long: int) -> list[Relation]:
    found = []
    for name, (choosing, scoring) in tallies.items():
        if min(choosing.distances.total(), cases := scoring.distances.total()) < FEWEST:
            continue
        offset = choosing.distances.most_common(1)[0][0]
        baseline = scoring.distances[offset] / cases
        about = (
            f"{name}: how often the later word attends most to the earlier, in {cases:,} held-out "
            f"cases. Always looking {offset} back gets {baseline:.3f}."
        ) + (f" {too_long:,} sentences are too long for the model." if too_long else "")
        ranking = HeadRanking(about, scoring.right / cases, "accuracy", choosing.right)
        found.append(Relation(name, cases, ranking, offset, baseline))
    return sorted(found, key=lambda each: -each.cases)
