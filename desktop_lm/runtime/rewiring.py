"""An altered copy of a model's graph, such as one that gives out inner values or holds some fixed.

Places are found by the names of the weights, which every version of the model format shares.
The copy reads the same weights file, and the graph that scores and writes is never touched.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

import numpy as np

from desktop_lm.arrays import Floats
from desktop_lm.runtime.gpu.providers import Gpu
from desktop_lm.runtime.graphs import in_place, open_copy
from desktop_lm.runtime.weights import stored_tensors


@cache
def _messages() -> Any:
    """Just ONNX's protobuf classes. The whole package would hold Python's lock for 0.4 s."""
    package = find_spec("onnx")
    spec = package and PathFinder.find_spec("onnx_ml_pb2", package.submodule_search_locations)
    assert spec and spec.loader
    spec.loader.exec_module(module := module_from_spec(spec))
    return module


Node = Any
_LARGE = 100_000  # bytes
Attribute = int | list[int]
_TYPES = {"float32": 1, "uint8": 2, "int64": 7, "bool": 9}  # as onnx.proto numbers them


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
        self._weights, self._large = weights, dict[str, Any]()
        self._model = _messages().ModelProto.FromString((weights.folder / file).read_bytes())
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

    def product_with(self, weight: str) -> Node | None:
        """The linear layer that has this matrix, if this graph has one."""
        if f"network.{weight}" not in self._readers:
            return None
        reader = self._readers[self.weight(weight)]
        is_turned = any(each.name == "transB" and each.i for each in reader.attribute)
        return reader if reader.op_type == "Gemm" and is_turned and len(reader.input) == 2 else None

    def nodes(self, operator: str) -> list[Node]:
        return [node for node in self._graph.node if node.op_type == operator]

    def compute(self, operator: str, *inputs: str, **attributes: Attribute) -> str:
        output = f"added_{len(self._graph.node)}"
        _set(self._graph.node.add(output=[output]), operator, inputs, attributes)
        return output

    def replace(
        self, node: Node, operator: str, inputs: Sequence[str], **attributes: Attribute
    ) -> None:
        """Have another operator give the node's first output."""
        domain = operator.rpartition("::")[0]
        if all(each.domain != domain for each in self._model.opset_import):
            self._model.opset_import.add(domain=domain, version=1)
        del node.input[:], node.output[1:], node.attribute[:]
        _set(node, operator, inputs, attributes)

    def constant(self, array: np.ndarray) -> str:
        name, kind = f"constant_{len(self._graph.initializer)}", _TYPES[array.dtype.name]
        tensor = self._graph.initializer.add(name=name, data_type=kind, dims=array.shape)
        if array.nbytes < _LARGE:
            tensor.raw_data = array.tobytes()
        else:  # handed over beside the graph, which would be copied several times, and end at 2 GB
            tensor.data_location, self._large[name] = "EXTERNAL", in_place(array)
            tensor.external_data.add(key="location", value=name)
        return name

    def take(self, name: str, kind: str) -> str:
        """An input, of any shape."""
        _declare(self._graph.input, name, kind)
        return name

    def give(self, name: str, value: str) -> str:
        """The value just computed, as an output of any shape."""
        assert self._graph.node[-1].output[0] == value
        self._graph.node[-1].output[0] = name
        _declare(self._graph.output, name, "float32")
        return name

    def linear(self, x: str, weights: str, bias: str) -> str:
        product = self.compute("MatMul", x, self.compute("Transpose", weights))
        return self.compute("Add", product, bias)

    def hold(self, value: str, shape: Sequence[int], fixed: Mapping[int, float]) -> None:
        """Whatever reads `value` gets these numbers at these places of an array of `shape`."""
        filling: Floats = np.full(shape, np.nan, np.float32)
        filling[list(fixed)] = np.reshape(list(fixed.values()), (-1, *shape[1:]))
        held = self.compute(
            "Where", self.constant(~np.isnan(filling)), self.constant(filling), value
        )
        for node in self._graph.node[:-1]:
            node.input[:] = [held if name == value else name for name in node.input]

    def tap(self, values: Sequence[str]) -> None:
        """Give out these values and no others, and drop all that they do not need."""
        for kernel in self.nodes("GroupQueryAttention"):
            kernel.input[3:5] = ["", ""]  # no cache
        taps = [self.compute("Identity", value) for value in values]
        del self._graph.output[:]
        for name in taps:
            _declare(self._graph.output, name, "float32")
        self.prune()

    def prune(self) -> None:
        """Drop all that the outputs do not need."""
        graph, needed = self._graph, set[str]()
        makers = {name: node for node in graph.node for name in node.output}
        waiting = [each.name for each in graph.output]
        while waiting:
            if (name := waiting.pop()) and name not in needed:
                needed.add(name)
                waiting += makers[name].input if name in makers else []
        for listed in (graph.input, graph.initializer):
            for index in reversed(range(len(listed))):
                if listed[index].name not in needed:
                    del listed[index]
        for index in reversed(range(len(graph.node))):
            if not needed.intersection(graph.node[index].output):
                del graph.node[index]

    def open(self, *, repack: bool = False, gpu: Gpu | None = None) -> Any:
        """Repacked weights run faster, but a large model's take too much time and memory."""
        used = set() if gpu else {each.name for each in self._graph.initializer}
        weights = {name: value for name, value in self._weights.values.items() if name in used}
        graph = self._model.SerializeToString()
        return open_copy(graph, self._weights.folder, weights, self._large, gpu, repack=repack)


def _set(
    node: Node, operator: str, inputs: Sequence[str], attributes: Mapping[str, Attribute]
) -> None:
    """onnxruntime's own operators are named as in com.microsoft::Gelu."""
    node.domain, _, node.op_type = operator.rpartition("::")
    node.input[:] = inputs
    for name, value in attributes.items():
        if isinstance(value, int):
            node.attribute.add(name=name, i=value, type="INT")
        else:
            node.attribute.add(name=name, ints=value, type="INTS")


def _declare(values: Any, name: str, kind: str) -> None:
    value = next((each for each in values if each.name == name), None) or values.add(name=name)
    value.ClearField("type")
    value.type.tensor_type.elem_type = _TYPES[kind]
