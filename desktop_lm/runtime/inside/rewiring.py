"""A copy of a model's graph that gives out inner values, or holds some of them fixed.

Places are found by the names of the weights, which every version of the model format shares.
The copy reads the same weights file, and the graph that scores and writes is never touched.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from desktop_lm.arrays import Floats
from desktop_lm.runtime.graphs import in_place, open_copy
from desktop_lm.runtime.weights import stored_tensors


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
    def __init__(self, weights: MappedWeights) -> None:
        self._weights = weights
        self._model = onnx.load(weights.folder / "body.onnx", load_external_data=False)
        self._graph = self._model.graph
        self._readers: dict[str, onnx.NodeProto] = {
            name: node for node in self._graph.node for name in node.input
        }

    def reader(self, value: str) -> onnx.NodeProto:
        return self._readers[value]

    def weight(self, name: str) -> str:
        """Its value in float32."""
        reader = self._readers[f"network.{name}"]
        return reader.output[0] if reader.op_type == "Cast" else f"network.{name}"

    def meeting(self, weight: str) -> str:
        """The value that a weight is applied to."""
        reader = self._readers[self.weight(weight)]
        if reader.op_type == "Transpose":
            reader = self._readers[reader.output[0]]
        return str(reader.input[0])

    def nodes(self, operator: str) -> list[onnx.NodeProto]:
        return [node for node in self._graph.node if node.op_type == operator]

    def compute(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"added_{len(self._graph.node)}"
        self._graph.node.append(onnx.helper.make_node(operator, inputs, [output], **attributes))
        return output

    def linear(self, x: str, weights: str, bias: str) -> str:
        product = self.compute("MatMul", x, self.compute("Transpose", weights))
        return self.compute("Add", product, bias)

    def hold(self, value: str, shape: Sequence[int], fixed: Mapping[int, float]) -> None:
        """Whatever reads `value` gets these numbers at these places of an array of `shape`."""
        filling: Floats = np.full(shape, np.nan, np.float32)
        filling[list(fixed)] = np.reshape(list(fixed.values()), (-1, *shape[1:]))
        for name, array in (("where", ~np.isnan(filling)), ("filling", filling)):
            self._graph.initializer.append(onnx.numpy_helper.from_array(array, f"{value}/{name}"))
        held = self.compute("Where", f"{value}/where", f"{value}/filling", value)
        for node in self._graph.node[:-1]:
            node.input[:] = [held if name == value else name for name in node.input]

    def tap(self, values: Sequence[str]) -> None:
        """Give out these values and no others, and drop all that they do not need."""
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
        graph.output.extend(
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in taps
        )

    def open(self, *, repack: bool = False) -> Any:
        """Repacked weights run faster, but a large model's take too much time and memory."""
        used = {each.name for each in self._graph.initializer}
        weights = {name: value for name, value in self._weights.values.items() if name in used}
        return open_copy(
            self._model.SerializeToString(), self._weights.folder, weights, repack=repack
        )
