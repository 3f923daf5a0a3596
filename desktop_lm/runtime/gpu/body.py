"""A transformer's body, rewired for a graphics card.

Attention is spelt out in plain operators, since the cards' fused kernels refuse a mask of any
shape, or get it wrong.
"""

from pathlib import Path
from typing import Any

import numpy as np

from desktop_lm.runtime.gpu.providers import Gpu
from desktop_lm.runtime.rewiring import MappedWeights, Node, Rewiring
from desktop_lm.runtime.transformer_settings import TransformerSettings


def open_body(folder: Path, settings: TransformerSettings, gpu: Gpu) -> Any:
    graph = Rewiring(MappedWeights(folder))
    for kernel in graph.nodes("MultiHeadAttention"):  # a masked model's, with no cache
        queries, keys, values, _, _, mask = kernel.input
        graph.replace(kernel, "Identity", [_attend(graph, settings, queries, keys, values, mask)])
    for kernel in graph.nodes("GroupQueryAttention"):
        queries, mask = kernel.input[0], kernel.input[10]
        keys, values = (_with_past(graph, kernel, part) for part in (1, 2))
        graph.replace(kernel, "Identity", [_attend(graph, settings, queries, keys, values, mask)])
    return graph.open(gpu=gpu)


def _with_past(graph: Rewiring, kernel: Node, part: int) -> str:
    """The rows `kept` of the cached keys or values, and then the new ones: (1, slots, H * d)."""
    past, kept = graph.take(kernel.input[part + 2], "float32"), graph.take("kept", "int64")
    joined = graph.compute(
        "Concat", graph.compute("Gather", past, kept, axis=1), kernel.input[part], axis=1
    )
    return graph.give(kernel.output[part], joined)


def _attend(
    graph: Rewiring, settings: TransformerSettings, queries: str, keys: str, values: str, mask: str
) -> str:
    """H heads share G sets of keys and values. There are T new tokens, and S in all."""
    width, groups = settings.cached_head_width, settings.key_value_heads
    group_of_head = np.arange(settings.heads) * groups // settings.heads

    def by_head(x: str, heads: int, order: list[int]) -> str:
        split = graph.compute("Reshape", x, graph.constant(np.array([1, -1, heads, width])))
        if heads < settings.heads:
            split = graph.compute("Gather", split, graph.constant(group_of_head), axis=2)
        return graph.compute("Transpose", split, perm=order)

    scale = graph.constant(np.array(settings.head_width**-0.5, np.float32))
    queries = by_head(graph.compute("Mul", queries, scale), settings.heads, [0, 2, 1, 3])
    scores = graph.compute("MatMul", queries, by_head(keys, groups, [0, 2, 3, 1]))  # (1, H, T, S)
    weights = graph.compute("Softmax", graph.compute("Add", scores, mask))
    attended = graph.compute("MatMul", weights, by_head(values, groups, [0, 2, 1, 3]))
    by_token = graph.compute("Transpose", attended, perm=[0, 2, 1, 3])  # (1, T, H, d)
    return graph.compute("Reshape", by_token, graph.constant(np.array([0, 0, -1])))
