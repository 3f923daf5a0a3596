"""A copy of a model's graph that gives out inner values, or holds some of them fixed.

Places are found by the names of the weights, which every version of the model format shares.
The copy reads the same weights file, and the graph that scores and writes is never touched.
"""

from collections.abc import Mapping, Sequence
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

import numpy as np

from desktop_lm.arrays import Floats
from desktop_lm.runtime.graphs import in_place, open_copy
from desktop_lm.runtime.weights import stored_tensors


def _load_messages() -> Any:
    """Just ONNX's protobuf classes. The whole package would hold Python's lock for 0.4 s."""
    package = find_spec("onnx")
    spec = package and PathFinder.find_spec("onnx_ml_pb2", package.submodule_search_locations)
    assert spec and spec.loader
    spec.loader.exec_module(module := module_from_spec(spec))
    return module


onnx = _load_messages()
Node = Any


class MappedWeights:
    """One view of a model's weights for all its copies. Each would otherwise map its own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.values = {
            f"network.{name}": in_place(stored.mapped())
            for name, stored in stored_tensors(folder).items()
            if not stored.half  # those are widened, and so copied, anyway
        }


class Rewiring:
    def __init__(self, weights: MappedWeights, file: str = "body.onnx") -> None:
        self._weights = weights
        self._model = onnx.ModelProto.FromString((weights.folder / file).read_bytes())
        self._graph = self._model.graph
        self._readers: dict[str, Node] = {
            name: node for node in self._graph.node for name in node.input
        }

    def reader(self, value: str) -> Node:
        return self._readers[value]

    def weight(self, name: str) -> str:
        """Its value in float32."""
        reader = self._readers[f"network.{name}"]
        return str(reader.output[0]) if reader.op_type == "Cast" else f"network.{name}"

    def meeting(self, weight: str) -> str:
        """The value that a weight is applied to."""
        reader = self._readers[self.weight(weight)]
        if reader.op_type == "Transpose":
            reader = self._readers[reader.output[0]]
        return str(reader.input[0])

    def nodes(self, operator: str) -> list[Node]:
        return [node for node in self._graph.node if node.op_type == operator]

    def compute(self, operator: str, *inputs: str, **attributes: int) -> str:
        output = f"added_{len(self._graph.node)}"
        node = self._graph.node.add(op_type=operator, input=inputs, output=[output])
        for name, number in attributes.items():
            node.attribute.add(name=name, i=number, type="INT")
        return output

    def linear(self, x: str, weights: str, bias: str) -> str:
        product = self.compute("MatMul", x, self.compute("Transpose", weights))
        return self.compute("Add", product, bias)

    def hold(self, value: str, shape: Sequence[int], fixed: Mapping[int, float]) -> None:
        """Whatever reads `value` gets these numbers at these places of an array of `shape`."""
        filling: Floats = np.full(shape, np.nan, np.float32)
        filling[list(fixed)] = np.reshape(list(fixed.values()), (-1, *shape[1:]))
        for name, kind, array in (
            ("where", onnx.TensorProto.BOOL, ~np.isnan(filling)),
            ("filling", onnx.TensorProto.FLOAT, filling),
        ):
            self._graph.initializer.add(
                name=f"{value}/{name}", data_type=kind, dims=shape, raw_data=array.tobytes()
            )
        held = self.compute("Where", f"{value}/where", f"{value}/filling", value)
        for node in self._graph.node[:-1]:
            node.input[:] = [held if name == value else name for name in node.input]

    def tap(self, values: Sequence[str]) -> None:
        """Give out these values and no others, and drop all that they do not need."""
        for kernel in self.nodes("GroupQueryAttention"):
            kernel.input[3:5] = ["", ""]  # no cache
        taps = [self.compute("Identity", value) for value in values]
        graph, needed = self._graph, set(taps)
        for node in reversed(graph.node):
            if needed.intersection(node.output):
                needed.update(node.input)
        for listed in (graph.input, graph.initializer):
            for index in reversed(range(len(listed))):
                if listed[index].name not in needed:
                    del listed[index]
        for index in reversed(range(len(graph.node))):
            if not needed.intersection(graph.node[index].output):
                del graph.node[index]
        del graph.output[:]
        for name in taps:
            graph.output.add(name=name).type.tensor_type.elem_type = onnx.TensorProto.FLOAT

    def open(self, *, repack: bool = False) -> Any:
        """Repacked weights run faster, but a large model's take too much time and memory."""
        used = {each.name for each in self._graph.initializer}
        weights = {name: value for name, value in self._weights.values.items() if name in used}
        return open_copy(
            self._model.SerializeToString(), self._weights.folder, weights, repack=repack
        )
