"""A transformer with its matrices rounded to 8 bits, which reads a quarter of the memory a step.

It only guesses tokens for the real model to check. None of its numbers is ever shown.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from desktop_lm.arrays import Floats
from desktop_lm.jobs import Job
from desktop_lm.runtime.rewiring import MappedWeights, Node, Rewiring
from desktop_lm.runtime.weights import stored_tensors

_BLOCK = 128
"""Weights that share a scale."""
_ROWS = 256  # rounded at a time, so that they stay in the processor's cache


class DraftModel:
    def __init__(self, folder: Path, hidden: Floats, job: Job) -> None:
        """`hidden` is a sample of what the body gives the head."""
        self._folder, self._weights, self._job = folder, MappedWeights(folder), job
        self.body, self._head = self._round_body(), self._round_head(hidden)

    def logits(self, hidden: Floats) -> Floats:
        logits: Floats = self._head.run(None, {"hidden": hidden})[0][0]
        return logits

    def _round_body(self) -> Any:
        graph = Rewiring(self._weights)
        for product, matrix in self._products(graph):
            _round(graph, product, product.input[0], matrix)
        graph.prune()
        return graph.open(repack=True)

    def _round_head(self, hidden: Floats) -> Any:
        """A few of its inputs are huge and nearly constant, and would drown the rest when rounded.

        So it is given z = (x - mean) / spread, and W x is (W * spread) z + W mean. What all the
        rows of W share is taken out too, since it adds the same to every logit.
        """
        graph, sampling = (Rewiring(self._weights, "head.onnx") for _ in range(2))
        if not (found := next(self._products(graph), None)):  # it reads just a part of its matrix
            return graph.open(repack=True)
        product, matrix = found
        sampling.tap([product.input[0]])
        (x,) = sampling.open().run(None, {"hidden": hidden})
        mean, spread = x.mean(axis=0), x.std(axis=0) + np.float32(1e-6)
        centred = graph.compute("Sub", product.input[0], graph.constant(mean))
        z = graph.compute("Div", centred, graph.constant(spread))
        shared = matrix.mean(axis=0, dtype=np.float32)
        _round(graph, product, z, matrix, lambda rows: (rows - shared) * spread, matrix @ mean)
        graph.prune()
        return graph.open(repack=True)

    def _products(self, graph: Rewiring) -> Iterator[tuple[Node, Floats]]:
        """Each product with a whole stored matrix (outputs, inputs)."""
        for name, stored in stored_tensors(self._folder).items():
            if product := graph.product_with(name):
                self._job.progress("Getting ready to write faster")
                yield product, stored.mapped()


def _round(
    graph: Rewiring,
    product: Node,
    x: str,
    matrix: Floats,
    adjust: Callable[[Floats], Floats] = np.asarray,
    bias: Floats | None = None,
) -> None:
    outputs, inputs = matrix.shape
    blocks = -(-inputs // _BLOCK)
    codes = np.empty((outputs, blocks, _BLOCK), np.uint8)
    scales = np.empty((outputs, blocks, 1), np.float32)
    for first in range(0, outputs, _ROWS):
        rows = slice(first, first + _ROWS)
        part = np.pad(adjust(matrix[rows].astype(np.float32)), ((0, 0), (0, -inputs % _BLOCK)))
        part = part.reshape(-1, blocks, _BLOCK)
        scales[rows] = np.abs(part).max(axis=2, keepdims=True) / 127 + 1e-30
        codes[rows] = part / scales[rows] + 128.5  # 128 stands for 0, and storing rounds down
    given = [x, graph.constant(codes), graph.constant(scales.ravel())]
    graph.replace(
        product,
        "com.microsoft::MatMulNBits",
        given if bias is None else [*given, "", "", graph.constant(bias)],
        K=inputs,
        N=outputs,
        bits=8,
        block_size=_BLOCK,
        accuracy_level=4,  # its inputs are rounded too, and the sums are of whole numbers
    )
