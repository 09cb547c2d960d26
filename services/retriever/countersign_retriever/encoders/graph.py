"""Writes an ONNX graph, with 8-bit weights, from the float weights of a published model.

The usual quantizer scales a whole text's activations at once. A few tokens have huge ones, which
round the rest to nothing: ELECTRA's scores then correlate 0.22 with the float model's. With a
scale for each token, as here, they correlate 0.997.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = Callable[[str], NDArray[np.float32]]
Value = str
"""The name of an input, or of a node's output."""

# Seven bits: without VNNI, x86 adds two products in 16 bits, and eight would overflow.
_LARGEST_WEIGHT = 63


class Graph:
    def __init__(self, weights: Weights, epsilon: float) -> None:
        self._weights, self._epsilon = weights, epsilon
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: Value | NDArray[Any], **attributes: Any) -> Value:
        domain, _, kind = operator.rpartition(".")
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def lookup(self, table: str, rows: Value) -> Value:
        return self.node("Gather", self._weights(f"{table}.weight"), rows)

    def linear(self, name: str, x: Value) -> Value:
        weight = self._weights(f"{name}.weight")
        scale = np.abs(weight).max(axis=1) / _LARGEST_WEIGHT
        rounded = np.round(weight.T / scale).astype(np.int8)
        peak = self.node("ReduceMax", self.node("Abs", x), np.array([-1], dtype=np.int64))
        level = self.node("Div", x, peak)
        product = self.node("com.microsoft.DynamicQuantizeMatMul", level, rounded, scale)
        return self.node("Add", self.node("Mul", product, peak), self._weights(f"{name}.bias"))

    def normalized_sum(self, name: str, x: Value, y: Value) -> Value:
        gain, bias = self._weights(f"{name}.weight"), self._weights(f"{name}.bias")
        total = self.node("Add", x, y)
        return self.node("LayerNormalization", total, gain, bias, epsilon=self._epsilon)

    def save(self, path: Path, inputs: Mapping[Value, int], output: Value) -> None:
        graph = helper.make_graph(
            self._nodes,
            path.stem,
            [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self._constants,
        )
        operators = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, ir_version=9, opset_imports=operators)
        # Beside the graph, or loading would hold the weights in memory twice.
        onnx.save(model, path, save_as_external_data=True, location=f"{path.stem}.weights")

    def _constant(self, array: NDArray[Any]) -> Value:
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name
