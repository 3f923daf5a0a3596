"""A PyTorch transformer as two ONNX graphs, body and head, that read the folder's safetensors."""

import logging
import warnings
from pathlib import Path
from typing import Any

import onnx_ir
import onnx_ir.passes.common
import torch
from torch import Tensor, nn
from torch.nn import functional

from desktop_lm.runtime.transformer_settings import TransformerSettings
from desktop_lm.runtime.weights import stored_tensors
from desktop_lm.training.networks.transformer import Transformer

OPSET = 23


class Body(nn.Module):
    """The body with attention done by onnxruntime's kernel, which appends to a cache in place."""

    def __init__(self, network: Transformer) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, embedded: Tensor, positions: Tensor, mask: Tensor, total: Tensor, past: list[Tensor]
    ) -> list[Tensor]:
        """`total` counts cached and new tokens; `mask` (T, total) is added to attention scores."""
        settings = self.network.settings
        padding = settings.cached_head_width - settings.head_width
        last, bias = total - 1, mask[None, None]
        present: list[Tensor] = []

        def attend(layer: int, *parts: Tensor) -> Tensor:
            padded = [functional.pad(part, (0, padding)) if padding else part for part in parts]
            queries, keys, values = (part.flatten(-2)[None] for part in padded)  # (1, T, H * d)
            cache = past[2 * layer : 2 * layer + 2]
            attended, *updated = torch.onnx.ops.symbolic_multi_out(
                "com.microsoft::GroupQueryAttention",
                [queries, keys, values, *cache, last, total, None, None, None, bias],
                {
                    "num_heads": settings.heads,
                    "kv_num_heads": settings.key_value_heads,
                    "scale": settings.head_width**-0.5,
                },
                dtypes=[torch.float32] * 3,
                shapes=[queries.shape, *(part.shape for part in cache)],
                version=1,
            )
            present.extend(updated)
            attended = attended.reshape(padded[0].shape)
            return attended[..., : settings.head_width] if padding else attended

        return [self.network.body(embedded, positions, attend), *present]


class Head(nn.Module):
    def __init__(self, network: Transformer) -> None:
        super().__init__()
        self.network = network

    def forward(self, hidden: Tensor) -> Tensor:
        return self.network.head(hidden)


def export_transformer(settings: TransformerSettings, folder: Path) -> None:
    """Write body.onnx and head.onnx for the weights already in `folder`.

    The network is traced without weights, so a model of any size exports in little memory.
    """
    free = torch.export.Dim.DYNAMIC
    slots = range(2 * settings.layers)  # keys and values
    with torch.device("meta"):
        network = Transformer(settings).requires_grad_(False)
    network.to_empty(device="cpu")  # pages that are never touched take no memory
    vectors, positions = torch.zeros(3, settings.width), torch.zeros(3, dtype=torch.long)
    shape = (1, settings.key_value_heads, 7, settings.cached_head_width)
    past = [torch.zeros(shape) for _ in slots]
    example = (vectors, positions, torch.zeros(3, 5), torch.zeros(1, dtype=torch.int32), past)
    _export(
        Body(network),
        example,
        folder / "body.onnx",
        dynamic_shapes=({0: free}, {0: free}, {0: free, 1: free}, None, [{2: free} for _ in slots]),
        input_names=["embedded", "positions", "mask", "total", *(f"past_{i}" for i in slots)],
        output_names=["hidden", *(f"present_{i}" for i in slots)],
    )
    _export(
        Head(network),
        (vectors,),
        folder / "head.onnx",
        dynamic_shapes=({0: free},),
        input_names=["hidden"],
        output_names=["logits"],
    )


def _export(module: nn.Module, example: tuple[Any, ...], path: Path, **signature: Any) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(), example, opset_version=OPSET, optimize=False, verbose=False, **signature
        )
    assert program is not None
    tensors = stored_tensors(path.parent)
    for name, value in program.model.graph.initializers.items():
        if name.startswith("network."):
            stored = tensors[name.removeprefix("network.")]
            value.const_value = onnx_ir.ExternalTensor(
                stored.path.name,
                stored.offset,
                stored.length,
                onnx_ir.DataType.FLOAT,
                shape=onnx_ir.Shape(stored.shape),
                name=name,
                base_dir=path.parent,
            )
    program.optimize()
    _detach_biases(program.model.graph)
    # The exporter notes the path of each source line, which is nobody else's business.
    onnx_ir.passes.common.ClearMetadataAndDocStringPass()(program.model)
    onnx_ir.save(program.model, path)


def _detach_biases(graph: onnx_ir.Graph) -> None:
    """Gemm first copies its bias into every row, on one thread. A separate Add uses them all."""
    for node in list(graph):
        if node.op_type == "Gemm" and len(node.inputs) == 3 and node.inputs[2] is not None:
            product = onnx_ir.node("Gemm", node.inputs[:2], dict(node.attributes))
            total = onnx_ir.node("Add", [product.outputs[0], node.inputs[2]])
            onnx_ir.convenience.replace_nodes_and_values(
                graph, node, [node], [product, total], node.outputs, total.outputs
            )
