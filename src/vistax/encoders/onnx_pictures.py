"""Resize and turn a picture inside an ONNX graph, as Pillow and NumPy do outside one.

A picture is float32 (3, height, width) here, with whole values from 0 to 255. A size is int64
(height, width).
"""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:  # running a graph does without the library that builds one
    from vistax.encoders.onnx_graph import Tensor
    from vistax.encoders.standard_graph import StandardGraph


def from_bytes(graph: "StandardGraph", pixels: str, max_side: int) -> str:
    """The picture of uint8 (height, width, 3) pixels, shrunk to `max_side` as on decoding.

    This uses the operator Resize, on the bytes themselves. For a photograph, the products of
    `resized` would be too slow, and its pixels in float32 too large.
    """
    node, planes = graph.node, graph.node("Transpose", pixels, perm=[2, 0, 1])
    size = graph.cast(size_of(graph, planes), np.float32)
    scale = node("Min", node("Div", float(max_side), node("ReduceMax", size)), 1.0)
    size = graph.cast(node("Max", node("Round", node("Mul", size, scale)), 1.0), np.int64)
    batch = node("Unsqueeze", planes, np.array([0]))
    shape = node("Concat", np.array([1, 3]), size, axis=0)
    as_pillow = {"mode": "cubic", "cubic_coeff_a": -0.5, "antialias": 1, "exclude_outside": 1}
    shrunk = node("Resize", batch, "", "", shape, **as_pillow)
    return graph.cast(node("Squeeze", shrunk, np.array([0])), np.float32)


def size_of(graph: "StandardGraph", picture: str) -> str:
    return graph.node("Shape", picture, start=1)


def resized(
    graph: "StandardGraph", picture: str, size: "Tensor", box: tuple[str, str] | None = None
) -> str:
    """Pillow's bicubic resizing of the picture, or of a `box`: a corner and a size, in float32.

    The operator Resize cannot antialias a box, so each axis is a product with a matrix of weights.
    As in Pillow, each pass is rounded. The width always comes first here, and Pillow starts some
    tall pictures with their height, which rounds a little differently.
    """
    node, before = graph.node, size_of(graph, picture)
    pairs = before, size, *(box or (np.zeros(2), graph.cast(before, np.float32)))
    down, across = (
        _weights(graph, *(node("Gather", pair, axis) for pair in pairs)) for axis in (0, 1)
    )
    picture = _rounded(graph, node("MatMul", picture, node("Transpose", across)))
    return _rounded(graph, node("MatMul", down, picture))


def turned(graph: "StandardGraph", square: str, side: int, turns: int) -> str:
    """By so many quarter turns, anticlockwise."""
    for _ in range(turns):
        mirrored = graph.node("Transpose", square, perm=[0, 2, 1])
        square = graph.node("Gather", mirrored, np.arange(side)[::-1], axis=1)
    return square


def _weights(graph: "StandardGraph", before: str, after: str, start: str, length: str) -> str:
    """(after, before) Keys' kernel at -0.5, widened by as much as the axis shrinks."""
    node = graph.node

    def centres(pixels: str) -> str:
        return node("Add", graph.cast(node("Range", 0, pixels, 1), np.float32), 0.5)

    scale = node("Div", length, graph.cast(after, np.float32))
    places = node("Add", node("Mul", centres(after), scale), start)
    apart = node("Sub", node("Unsqueeze", places, np.array([1])), centres(before))
    distance = node("Min", node("Div", node("Abs", apart), node("Max", scale, 1.0)), 2.0)

    def polynomial(first: float, *others: float) -> "Tensor":
        value: Tensor = first
        for coefficient in others:
            value = node("Add", node("Mul", distance, value), coefficient)
        return value

    near, far = polynomial(1.5, -2.5, 0.0, 1.0), polynomial(-0.5, 2.5, -4.0, 2.0)
    weights = node("Where", node("Less", distance, 1.0), near, far)
    return node("Div", weights, node("ReduceSum", weights, axes=[1]))


def _rounded(graph: "StandardGraph", values: str) -> str:
    return graph.node("Clip", graph.node("Floor", graph.node("Add", values, 0.5)), 0.0, 255.0)
