"""A PyTorch transformer as two ONNX graphs, body and head, that read the folder's safetensors."""

import json
import logging
import warnings
from pathlib import Path
from typing import Any

import onnx_ir
import torch
from torch import Tensor, nn
from torch.nn import functional

from desktop_lm.runtime.transformer_settings import TransformerSettings
from desktop_lm.training.networks.transformer import Transformer

OPSET = 23


class Body(nn.Module):
    """The body with attention done by onnxruntime's kernel, which appends to a cache in place."""

    def __init__(self, network: Transformer) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, tokens: Tensor, positions: Tensor, mask: Tensor, total: Tensor, past: list[Tensor]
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

        return [self.network.body(tokens, positions, attend), *present]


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
    tokens, positions = torch.zeros(3, dtype=torch.long), torch.zeros(3, dtype=torch.long)
    shape = (1, settings.key_value_heads, 7, settings.cached_head_width)
    past = [torch.zeros(shape) for _ in slots]
    example = (tokens, positions, torch.zeros(3, 5), torch.zeros(1, dtype=torch.int32), past)
    hidden = torch.zeros(3, settings.width)
    _export(
        Body(network),
        example,
        folder / "body.onnx",
        dynamic_shapes=({0: free}, {0: free}, {0: free, 1: free}, None, [{2: free} for _ in slots]),
        input_names=["tokens", "positions", "mask", "total", *(f"past_{i}" for i in slots)],
        output_names=["hidden", *(f"present_{i}" for i in slots)],
    )
    _export(
        Head(network),
        (hidden,),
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
    stored = _stored_tensors(path.parent)
    for name, value in program.model.graph.initializers.items():
        if name.startswith("network."):
            file, offset, length, shape = stored[name.removeprefix("network.")]
            value.const_value = onnx_ir.ExternalTensor(
                file,
                offset,
                length,
                onnx_ir.DataType.FLOAT,
                shape=onnx_ir.Shape(shape),
                name=name,
                base_dir=path.parent,
            )
    program.optimize()
    # The exporter notes the path of each source line, which is nobody else's business.
    onnx_ir.passes.common.ClearMetadataAndDocStringPass()(program.model)
    onnx_ir.save(program.model, path)


def _stored_tensors(folder: Path) -> dict[str, tuple[str, int, int, list[int]]]:
    """Each tensor's file, offset, length in bytes and shape, from the safetensors headers."""
    places = {}
    for path in folder.glob("*.safetensors"):
        with path.open("rb") as file:
            size = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(size))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            start, end = entry["data_offsets"]
            places[name] = (path.name, 8 + size + start, end - start, entry["shape"])
    return places
