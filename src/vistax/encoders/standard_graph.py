"""A graph of standard ONNX operators alone, which any runtime can load.

Each of ONNX Runtime's own operators is written out as its definition. ONNX Runtime recognises most
of those when it loads the graph, and fuses them again.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from onnx import ModelProto, helper

from vistax.encoders.onnx_graph import Graph, Tensor

OPSET = 18  # the first in which Resize can antialias


class StandardGraph(Graph):
    def node(self, operator: str, *inputs: Tensor, **attributes: Any) -> str:
        if operator in DEFINITIONS:
            return DEFINITIONS[operator](self, *inputs, **attributes)
        if "axes" in attributes:  # an input from this opset on
            inputs = *inputs, np.array(attributes.pop("axes"))
        return super().node(operator, *inputs, **attributes)

    def reusable(self, add: Callable[[Graph], str]) -> Callable[[Mapping[str, Tensor]], str]:
        """A function that adds the nodes of `add` once more, with the given tensors in place of the
        names that they read. Their constants are stored once."""
        start, output = len(self._nodes), add(self)
        nodes, self._nodes = self._nodes[start:], self._nodes[:start]

        def added(inputs: Mapping[str, Tensor]) -> str:
            names = {name: self.node("Identity", tensor) for name, tensor in inputs.items()}
            prefix = f"pass{len(self._nodes)}_"
            names |= {name: prefix + name for node in nodes for name in node.output}
            for node in map(deepcopy, nodes):
                node.input[:] = [names.get(name, name) for name in node.input]
                node.output[:] = [names[name] for name in node.output]
                self._nodes.append(node)
            return names[output]

        return added

    def name(self, x: str, name: str) -> None:
        """Give a tensor the name of one of the graph's outputs."""
        self._nodes.append(helper.make_node("Identity", [x], [name]))

    @property
    def size(self) -> int:
        """Of the constants, in bytes."""
        return sum(len(each.raw_data) for each in self._constants)

    def model(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> ModelProto:
        """The inputs and the outputs are `declared`."""
        graph = helper.make_graph(self._nodes, "vistax", inputs, outputs, self._constants)
        versions = [helper.make_opsetid("", OPSET)]
        return helper.make_model(graph, ir_version=8, opset_imports=versions)


def _attention(graph: Graph, queries: str, keys: str, values: str, num_heads: int) -> str:
    node = graph.node

    def by_head(x: str, *order: int) -> str:
        return node("Transpose", node("Reshape", x, np.array([0, 0, num_heads, -1])), perm=order)

    queries = by_head(queries, 0, 2, 1, 3)
    root = node("Sqrt", graph.cast(node("Shape", queries, start=-1), np.float32))
    logits = node("MatMul", node("Div", queries, root), by_head(keys, 0, 2, 3, 1))
    mixed = node("MatMul", node("Softmax", logits, axis=-1), by_head(values, 0, 2, 1, 3))
    return node("Reshape", node("Transpose", mixed, perm=[0, 2, 1, 3]), np.array([0, 0, -1]))


def _gelu(graph: Graph, x: str) -> str:
    node = graph.node
    twice_share = node("Add", node("Erf", node("Div", x, 2**0.5)), 1.0)
    return node("Mul", node("Mul", x, twice_share), 0.5)


def _gelu_by_tanh(graph: Graph, x: str) -> str:
    node = graph.node
    cubic = node("Add", x, node("Mul", node("Pow", x, 3.0), 0.044715))
    twice_share = node("Add", node("Tanh", node("Mul", cubic, (2 / np.pi) ** 0.5)), 1.0)
    return node("Mul", node("Mul", x, 0.5), twice_share)


def _root_mean_square_norm(graph: Graph, x: str, gains: Tensor, epsilon: float) -> str:
    node = graph.node
    mean_square = node("ReduceMean", node("Pow", x, 2.0), axes=[-1])
    return node("Mul", node("Div", x, node("Sqrt", node("Add", mean_square, epsilon))), gains)


def _product_at_fixed_step(
    graph: Graph, x: str, weight: Tensor, step: Tensor, *rest: Tensor
) -> str:
    """ONNX Runtime would multiply a constant step by the weight's scales beforehand, and then fail
    to recognise the pattern, which costs an eighth of the time. So the step is computed
    from x, as 0 times its first value plus the constant."""
    node = graph.node
    first = graph.cast(node("GatherND", x, np.zeros((1, 3), np.int64)), np.float32)
    return _product_of_bytes(graph, x, weight, node("Add", node("Mul", first, 0.0), step), *rest)


def _product_of_bytes(graph: Graph, *inputs: Tensor) -> str:
    node, (x, weight, step, scales, zero, _, bias) = graph.node, inputs
    whole = graph.cast(node("MatMulInteger", x, weight, zero), np.float32)
    product = node("Mul", whole, node("Mul", step, scales))
    return node("Add", product, bias) if isinstance(bias, np.ndarray) or bias else product


def _product_after_rounding(graph: Graph, x: str, weight: Tensor, *others: Tensor) -> str:
    (codes, step, zero), (scales, _, bias) = graph.outputs(3, "DynamicQuantizeLinear", x), others
    return _product_of_bytes(graph, codes, weight, step, scales, zero, "", bias)


DEFINITIONS: dict[str, Callable[..., str]] = {
    "DynamicQuantizeMatMul": _product_after_rounding,
    "FastGelu": _gelu_by_tanh,
    "Gelu": _gelu,
    "MatMulIntegerToFloat": _product_at_fixed_step,
    "MultiHeadAttention": _attention,
    "SimplifiedLayerNormalization": _root_mean_square_norm,
}
