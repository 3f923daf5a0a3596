"""Encoder-decoders. Given a source sentence, each is a language model of its translations."""

import copy
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from desktop_lm.arrays import Floats, Ints
from desktop_lm.errors import UserError
from desktop_lm.jobs import Job
from desktop_lm.runtime.graphs import open_graph, outputs_of
from desktop_lm.runtime.stateful import StatefulModel
from desktop_lm.runtime.transformer import TransformerModel
from desktop_lm.runtime.weights import StoredTensor
from desktop_lm.text.tokens import Tokeniser

LONGEST_SOURCE = 1_000
"""In tokens."""


class Translator:
    name: str
    folder: Path
    tokeniser: Tokeniser
    embeddings: StoredTensor
    window: int | None
    given: dict[str, Floats]
    source = ""

    @cached_property
    def encoder(self) -> Any:
        return open_graph(self.folder / "encoder.onnx")

    def source_ids(self, source: str) -> Ints:
        """With the end token, which gives the decoder a place to look when it is done."""
        ids = np.append(self.tokeniser.encode(source).ids, self.tokeniser.end)
        if len(ids) > (most := self.window or LONGEST_SOURCE):
            raise UserError(
                f"{self.name} takes a source of up to {most - 1:,} pieces, and this one has "
                f"{len(ids) - 1:,}. Give it a sentence at a time."
            )
        return ids

    def encoder_inputs(self, source: str) -> dict[str, Floats]:
        embedded = self.embeddings.rows(self.source_ids(source).tolist())[None]
        return {"embedded": embedded, "real": np.ones(embedded.shape[:2], np.float32)}

    def translating(self, source: str) -> Self:
        source = " ".join(source.split())
        memory, state = outputs_of(self.encoder, self.encoder_inputs(source), Job())
        other = copy.copy(self)
        other.source, other.given = source, {"memory": memory}
        vars(other).pop("inside", None)  # which looks into this model, and not the copy
        other.restart(state)
        return other

    def restart(self, state: Floats) -> None:
        raise NotImplementedError


class LstmTranslator(StatefulModel, Translator):
    pass


class TransformerTranslator(TransformerModel, Translator):
    pass
