"""A masked language model, such as BERT, run by onnxruntime in float32.

It has no next word. A token's score is its surprisal when it is masked, and so are the later
pieces of its word, and all the rest of the sentence is seen (Kauf and Ivanova 2023).
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from desktop_lm.arrays import Floats, Ints, batches
from desktop_lm.jobs import Job
from desktop_lm.runtime.gpu.providers import Gpu
from desktop_lm.runtime.graphs import outputs_of
from desktop_lm.runtime.model import Passages, Scope, Scores, unscored, with_start
from desktop_lm.runtime.prefix_tree import PACK
from desktop_lm.runtime.transformer import TransformerModel
from desktop_lm.runtime.transformer_settings import TransformerSettings
from desktop_lm.text.subwords import MaskingTokeniser
from desktop_lm.text.tokens import Tokeniser


class MaskedModel(TransformerModel):
    def __init__(
        self,
        name: str,
        tokeniser: Tokeniser,
        scope: Scope,
        settings: TransformerSettings,
        folder: Path,
        gpu: Gpu | None = None,
    ) -> None:
        super().__init__(name, tokeniser, scope, settings, folder, gpu)
        assert isinstance(tokeniser, MaskingTokeniser)
        self._masking, self.stride = tokeniser, 64
        self.window = settings.context - 2  # the start and the end take a place each

    def masked(self, ids: Ints, place: int) -> Ints:
        """A context for `predict`: minus one stands at the place to be predicted."""
        copy = self.closed(ids).copy()
        copy[place : self._masking.end_of_word(copy, place)] = self._masking.blank
        copy[place] = -1
        return copy

    def closed(self, ids: Ints) -> Ints:
        return ids if ids[-1] == self.tokeniser.end else np.append(ids, self.tokeniser.end)

    def predict(self, contexts: Sequence[Ints]) -> Floats:
        return self.head.logits(np.concatenate(self._read(contexts, Job())))

    def score(
        self, passages: Passages, job: Job, *, details: bool = True, remember: bool = True
    ) -> Scores:
        """The end token and blanks cost nothing."""
        copies, cuts = [], np.flatnonzero(passages.depth == 0)[1:]
        is_free = np.isin(passages.ids, [self.tokeniser.end, self._masking.blank])
        asked = passages.wanted & ~is_free
        for ids, wanted in zip(np.split(passages.ids, cuts), np.split(asked, cuts), strict=True):
            read = with_start(ids, self.tokeniser.start)
            places = np.flatnonzero(wanted) + len(read) - len(ids)
            copies += [self.masked(read, place) for place in places.tolist()]
        found = self.head.score(self._read(copies, job), passages.ids[asked], job, details=details)
        scores = unscored(int(passages.wanted.sum()))
        scores["surprisal"], scores[asked[passages.wanted]] = 0, found
        return scores

    def _read(self, copies: Sequence[Ints], job: Job) -> list[Floats]:
        """The hidden state at each one's place. The last layer works out no others."""
        states = []
        for pack in batches(copies, len, PACK):
            places = np.flatnonzero(np.concatenate(pack) < 0)
            inputs = self.packed([np.where(ids < 0, self._masking.blank, ids) for ids in pack])
            with self._lock:
                states += outputs_of(self.body, inputs | {"places": places}, job)
        return states
