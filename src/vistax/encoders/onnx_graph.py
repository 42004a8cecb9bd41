"""Write an ONNX graph node by node, with matrix products in float32 or in 8-bit integers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import helper, numpy_helper

Tensor = str | np.ndarray | float  # the name of a node's output, or a constant
Codes = tuple[str, float, np.ndarray]  # a tensor of bytes, their step, and the byte that means 0
RUNTIME_DOMAIN = "com.microsoft"
RUNTIME_OPERATORS = {  # ONNX Runtime's own fused operators
    *("DynamicQuantizeMatMul", "FastGelu", "Gelu", "MatMulIntegerToFloat", "MultiHeadAttention")
}


class Graph:
    """In each product, `weight` is (inputs, outputs), and `x` has a row for each token."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def node(self, operator: str, *inputs: Tensor, **attributes: Any) -> str:
        """Add an operator, and return the name of its output. "" skips an optional input."""
        return self.outputs(1, operator, *inputs, **attributes)[0]

    def outputs(self, count: int, operator: str, *inputs: Tensor, **attributes: Any) -> list[str]:
        """The same for an operator with several outputs."""
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        outputs = [f"{operator}_{len(self._nodes)}" + "_next" * k for k in range(count)]
        domain = RUNTIME_DOMAIN if operator in RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, names, outputs, domain=domain, **attributes))
        return outputs

    def constant(self, value: np.ndarray | float, floats: type = np.float32) -> str:
        array = np.asarray(value)
        array = array.astype(floats) if array.dtype.kind == "f" else array
        self._constants.append(numpy_helper.from_array(array, f"constant_{len(self._constants)}"))
        return self._constants[-1].name

    def cast(self, x: Tensor, dtype: type) -> str:
        return self.node("Cast", x, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def product(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        return self.node("Add", self.node("MatMul", x, weight), bias)

    def rounded(self, x: str, step: float, zero: int) -> Codes:
        """`x` as bytes, in which `zero` stands for 0. What is out of range is clipped."""
        zero_point = np.array(zero, np.uint8)
        return self.node("QuantizeLinear", x, step, zero_point), step, zero_point

    def int8_product(self, codes: Codes, weight: np.ndarray, bias: Tensor = "") -> str:
        x, step, zero_point = codes
        whole, scales = rounded_weights(weight)
        return self.node("MatMulIntegerToFloat", x, whole, step, scales, zero_point, "", bias)

    def int8_product_by_token(self, x: str, steps: str, zero: int, weight: np.ndarray) -> str:
        """Each token is rounded to a step of its own, from `steps` (..., tokens, 1).

        Transformers give a few tokens huge values, which would leave the others no digits.
        """
        codes = self.rounded(self.node("Div", x, steps), 1.0, zero)
        return self.node("Mul", self.int8_product(codes, weight), steps)

    def int8_product_by_image(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """All of `x` is rounded to one step, which is found from its range."""
        return self.node("DynamicQuantizeMatMul", x, *rounded_weights(weight), "", bias)

    def serialised(self, inputs: Mapping[str, type], output: str) -> bytes:
        ends = [declared(*each) for each in inputs.items()], [declared(output, np.float32)]
        graph = helper.make_graph(self._nodes, "vistax", *ends, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
        return helper.make_model(graph, ir_version=8, opset_imports=versions).SerializeToString()


def declared(name: str, dtype: type, shape: Sequence[int | str] | None = None) -> Any:
    """An input or an output of a graph. A size that may vary is given by a name."""
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return helper.make_tensor_value_info(name, kind, shape)


def rounded_weights(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """int8 (inputs, outputs) and a scale for each output, whose product is nearly `weight`.

    An x86 processor without VNNI adds the products of inputs 2k and 2k + 1 in 16 bits, and
    saturates. With inputs up to 255, it cannot if each such pair of weights sums to at most 128.
    """
    pairs = np.add.reduceat(weight, np.arange(0, len(weight), 2))
    largest = np.maximum(np.abs(weight).max(axis=0), np.abs(pairs).max(axis=0))
    scales = np.maximum(largest / 127, 1e-30)
    return np.rint(weight / scales).astype(np.int8), scales
