"""The middle of a picture, as DINOv2's own processor crops it."""

from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from vistax.encoders.onnx_pictures import resized, size_of

if TYPE_CHECKING:
    from vistax.encoders.standard_graph import StandardGraph

RESIZED_SIDE, CROPPED_SIDE = 256, 224


def square(picture: np.ndarray, side: int) -> np.ndarray:
    """uint8 (side, side, 3): the middle 224 of 256 parts of the picture's shorter side.

    The model's own processor resizes all of the picture, and then crops. This resamples only the
    pixels that are kept, at the same places.
    """
    size = np.array(picture.shape[1::-1])
    whole = RESIZED_SIDE * size // size.min()
    corner = (whole - CROPPED_SIDE) // 2
    box = tuple((np.array([corner, corner + CROPPED_SIDE]) * size / whole).flat)
    return np.asarray(Image.fromarray(picture).resize((side, side), Image.Resampling.BICUBIC, box))


def square_in_graph(graph: "StandardGraph", picture: str, side: int) -> str:
    """`square`, for a picture of `onnx_pictures`."""
    node, size = graph.node, size_of(graph, picture)
    whole = node("Div", node("Mul", size, RESIZED_SIDE), node("ReduceMin", size))
    corner = graph.cast(node("Div", node("Sub", whole, CROPPED_SIDE), 2), np.float32)
    scale = node("Div", graph.cast(size, np.float32), graph.cast(whole, np.float32))
    box = node("Mul", corner, scale), node("Mul", scale, float(CROPPED_SIDE))
    return resized(graph, picture, np.array([side, side]), box)
