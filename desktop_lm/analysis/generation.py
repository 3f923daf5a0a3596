"""Making a model write: by sampling, by beam search, or one chosen token at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from desktop_lm.analysis.expectations import likeliest
from desktop_lm.analysis.layout import Layout, context_of, lay_out
from desktop_lm.analysis.reading import Reading
from desktop_lm.analysis.sampling import MOST_AT_ONCE, Sampling
from desktop_lm.analysis.scoring import carry_over
from desktop_lm.arrays import Floats
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.runtime.distributions import softmax, summarise
from desktop_lm.runtime.model import LanguageModel, unscored

LONGEST = 100_000
"""Tokens in one go."""


@dataclass(frozen=True)
class Draft:
    """A text being written. The end token of its reading marks the place of the next token."""

    reading: Reading
    written: int = 0
    """Tokens added so far, not counting the ends of sentences."""
    steps: int = 0
    surprisal: float = 0
    """Of all the steps, in bits."""
    unfinished: int = 0
    """How many of the last tokens make up only part of a character."""
    ended: bool = False
    """The model has ended the text."""

    @property
    def text(self) -> str:
        return self.reading.text


def begin(model: LanguageModel, prompt: str, previous: Reading | None = None) -> Draft:
    if model.tokeniser.split == "bpe":
        prompt = prompt.rstrip(" ")  # the next word brings its own space
    layout = lay_out(model, prompt)
    scores = carry_over(previous, model, layout)
    closed = model.scope == "sentences" and prompt.rstrip(" ").endswith("\n")
    if closed or not len(scores):
        layout = _with_place(layout, prompt, model.tokeniser.end)
        scores = np.append(scores, unscored(1))
    return Draft(Reading(model, layout, scores))


def next_logits(drafts: Sequence[Draft]) -> Floats:
    readings = [draft.reading for draft in drafts]
    return readings[0].model.predict(
        [context_of(each.model, each.layout, len(each.scores) - 1) for each in readings]
    )


def writable(draft: Draft, logits: Floats) -> Floats:
    """The logits without the tokens that cannot be written here, such as the unknown word."""
    tokeniser = draft.reading.model.tokeniser
    allowed = logits.copy()
    allowed[tokeniser.unwritable] = -np.inf
    if draft.reading.layout.depth[-1] == 0:  # an empty sentence
        allowed[tokeniser.end] = -np.inf
    return allowed


def extend(draft: Draft, token: int, logits: Floats) -> Draft:
    """The draft with one more token, scored by the model's own `logits`, never reshaped ones."""
    model, layout = draft.reading.model, draft.reading.layout
    tokeniser = model.tokeniser
    is_end = token == tokeniser.end
    score = summarise(logits[None], np.array([token]), tokeniser.boundaries)
    surprisal = draft.surprisal + float(score["surprisal"][0])
    if is_end and model.scope == "stream":
        return replace(draft, steps=draft.steps + 1, surprisal=surprisal, ended=True)
    ids, spans, ends = layout.ids.copy(), layout.spans.copy(), layout.is_end.copy()
    ids[-1], ends[-1] = token, is_end
    pending = slice(-draft.unfinished - 1, None)
    settled = layout.text[: spans[pending][0, 0]] if draft.unfinished else layout.text
    added, whole = tokeniser.spell(ids[pending].tolist(), settled)
    text = settled + added
    if not is_end:
        own = added if tokeniser.boundaries else added.lstrip(" ")
        spans[pending] = len(text) - len(own), len(text)
    layout = _with_place(Layout(text, ids, spans, ends, layout.depth), text, tokeniser.end)
    return Draft(
        Reading(model, layout, np.concatenate([draft.reading.scores[:-1], score, unscored(1)])),
        written=draft.written + (not is_end),
        steps=draft.steps + 1,
        surprisal=surprisal,
        unfinished=0 if whole else draft.unfinished + 1,
    )


def generate(
    draft: Draft, length: int, sampling: Sampling, job: Job | None = None, *, samples: int = 1
) -> list[Draft]:
    """Write up to `length` more tokens, `samples` times over. Beam search gives its best beams."""
    if not 0 <= length <= LONGEST:
        raise UserError(f"The length must be from 0 to {LONGEST:,} tokens.")
    if not 1 <= samples <= MOST_AT_ONCE:
        raise UserError(f"The number of samples must be from 1 to {MOST_AT_ONCE}.")
    job = job or Job()
    start = Draft(draft.reading, unfinished=draft.unfinished)
    drafts = [start] * (samples if sampling.is_random else 1)
    while going := [i for i, each in enumerate(drafts) if not each.ended and each.written < length]:
        job.progress("Writing", min(drafts[i].written for i in going), length)
        all_logits = dict(zip(going, next_logits([drafts[i] for i in going]), strict=True))
        if sampling.beams > 1:
            drafts = _widen(drafts, all_logits, sampling.beams)
        else:
            for i, logits in all_logits.items():
                position = len(drafts[i].reading.scores)
                token = sampling.choose(writable(drafts[i], logits), i, position)
                drafts[i] = extend(drafts[i], token, logits)
        job.offer(lambda: drafts[:samples])  # noqa: B023 (it is called at once)
    return drafts[:samples]


def _widen(beams: list[Draft], all_logits: dict[int, Floats], width: int) -> list[Draft]:
    """One step of beam search. Beams are ranked by surprisal a step, since some may have ended."""
    done = [beam for i, beam in enumerate(beams) if i not in all_logits]
    candidates: list[tuple[float, Draft, int | None, Floats | None]] = [
        (beam.surprisal / beam.steps, beam, None, None) for beam in done
    ]
    for i, logits in all_logits.items():
        probabilities, allowed = softmax(logits), writable(beams[i], logits)
        for token in likeliest(allowed, width).tolist():
            if np.isfinite(allowed[token]) and probabilities[token] > 0:
                total = beams[i].surprisal - float(np.log2(probabilities[token]))
                candidates.append((total / (beams[i].steps + 1), beams[i], token, logits))
    candidates.sort(key=lambda candidate: candidate[0])
    return [
        beam if token is None or logits is None else extend(beam, token, logits)
        for _, beam, token, logits in candidates[:width]
    ]


def _with_place(layout: Layout, text: str, end: int) -> Layout:
    """The layout with an end token added, to mark the place of the next token."""
    depth = layout.depth[-1] + 1 if len(layout.ids) and not layout.is_end[-1] else 0
    return Layout(
        text,
        np.append(layout.ids, end),
        np.vstack([layout.spans, [len(text), len(text)]]),
        np.append(layout.is_end, True),
        np.append(layout.depth, depth),
    )
