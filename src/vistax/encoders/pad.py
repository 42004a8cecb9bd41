"""The whole of a picture, in the middle of a square that has the colour of its border."""

from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from vistax.encoders.onnx_pictures import resized, size_of

if TYPE_CHECKING:
    from vistax.encoders.standard_graph import StandardGraph


def square(picture: np.ndarray, side: int) -> np.ndarray:
    """uint8 (side, side, 3). The colour is the border's median, in each of red, green and blue."""
    longer = max(picture.shape[:2])
    height, width = (
        max(1, (2 * side * each + longer) // (2 * longer)) for each in picture.shape[:2]
    )
    inner = np.asarray(Image.fromarray(picture).resize((width, height), Image.Resampling.BICUBIC))
    border = np.concatenate([inner[0], inner[-1], inner[:, 0], inner[:, -1]])
    padded = np.tile(np.sort(border, axis=0)[len(border) // 2], (side, side, 1))
    top, left = (side - height) // 2, (side - width) // 2
    padded[top : top + height, left : left + width] = inner
    return padded


def square_in_graph(graph: "StandardGraph", picture: str, side: int) -> str:
    """`square`, for a picture of `onnx_pictures`."""
    node, size = graph.node, size_of(graph, picture)
    longer = node("ReduceMax", size)
    size = node("Div", node("Add", node("Mul", size, 2 * side), longer), node("Mul", longer, 2))
    size = node("Max", size, 1)
    inner = resized(graph, picture, size)
    edges = (node("Gather", inner, end, axis=axis) for axis in (1, 2) for end in (0, -1))
    up_to_median = node("Add", node("ReduceSum", size), 1)  # of the border's 2 x (height + width)
    darker, _ = graph.outputs(2, "TopK", node("Concat", *edges, axis=1), up_to_median, largest=0)
    colour = node("Reshape", node("ReduceMax", darker, axes=[1]), np.array([3, 1, 1]))
    spare = node("Sub", side, size)
    before, none = node("Div", spare, 2), np.array([0])
    margins = node("Concat", none, before, none, node("Sub", spare, before), axis=0)
    return node("Add", node("Pad", node("Sub", inner, colour), margins), colour)
