"""A torch network's linear layers in 8-bit integers, which ONNX Runtime multiplies."""

from functools import partial
from typing import Any

import numpy as np
import torch

from vistax.encoders.onnx_graph import Graph, rounded_weights
from vistax.encoders.onnx_session import open_session


def use_int8(model: torch.nn.Module) -> None:
    for layer in model.modules():
        if type(layer) is torch.nn.Linear:
            layer.forward = partial(_product, open_session(_graph(layer)))  # type: ignore[method-assign]


def _graph(layer: torch.nn.Linear) -> bytes:
    """Each token is rounded about the middle of its own range, and the middle is added back."""
    weight = layer.weight.detach().numpy().T
    graph = Graph()
    node = graph.node
    high, low = node("ReduceMax", "x", axes=[-1]), node("ReduceMin", "x", axes=[-1])
    middle = node("Div", node("Add", high, low), 2.0)
    steps = node("Max", node("Div", node("Sub", high, low), 254.0), 1e-30)
    output = graph.int8_product_by_token(node("Sub", "x", middle), steps, 128, weight)
    whole, scales = rounded_weights(weight)
    output = node("Add", output, node("Mul", middle, whole.sum(axis=0) * scales))
    if layer.bias is not None:
        output = node("Add", output, layer.bias.detach().numpy())
    return graph.serialised({"x": np.float32}, output)


def _product(session: Any, x: torch.Tensor) -> torch.Tensor:
    return torch.from_numpy(session.run(None, {"x": x.contiguous().numpy()})[0])
