"""How a picture is shown to a network: framed as a square, at some size, and perhaps turned."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image

from vistax.encoders import crop, pad
from vistax.encoders.onnx_pictures import resized, turned
from vistax.errors import UserError

if TYPE_CHECKING:
    from vistax.encoders.standard_graph import StandardGraph

USUAL_SIDE = crop.CROPPED_SIDE
SIDES = range(14, 519, 14)  # whole numbers of DINOv2's patches, up to the size that it learned at
SIDES_IN_WORDS = "a side must be a multiple of 14 pixels, up to 518"


class Framing(NamedTuple):
    square: Callable[[np.ndarray, int], np.ndarray]  # from RGB pixels and a side to such a square
    words: str  # what the network then sees
    # `square` in ONNX's operators, without which `vistax export` refuses the framing.
    square_in_graph: Callable[["StandardGraph", str, int], str] | None = None


FRAMINGS = {  # the first is the usual one
    "crop": Framing(crop.square, "the middle of each picture", crop.square_in_graph),
    "pad": Framing(pad.square, "whole pictures", pad.square_in_graph),
}


class View(NamedTuple):
    """Its name is such as `crop224`, or `pad224@90` when it is turned."""

    framing: str = next(iter(FRAMINGS))
    side: int = USUAL_SIDE  # in pixels
    turns: int = 0  # quarter turns, anticlockwise

    def __str__(self) -> str:
        return f"{self.framing}{self.side}" + f"@{90 * self.turns}" * bool(self.turns)

    @classmethod
    def named(cls, name: str) -> "View":
        found = re.fullmatch(rf"({'|'.join(FRAMINGS)})(\d+)(?:@(90|180|270))?", name)
        if found is None:
            raise ValueError(f"{name!r} is not a view such as crop224 or pad224@90")
        return cls(found[1], int(found[2]), int(found[3] or 0) // 90)

    @property
    def source(self) -> tuple[str, int]:
        """The framing and the side of the square that it is made from. Small views are shrunk from
        that of the usual side, which is quicker than going back to a large picture each time."""
        return self.framing, max(self.side, USUAL_SIDE)

    @property
    def cost(self) -> float:
        """The time of a pass through the network, where one at the usual side takes 1."""
        return (self.side / USUAL_SIDE) ** 2


class Decoded:
    """A picture's uint8 (height, width, 3) RGB pixels, from which any view can be had."""

    def __init__(self, pixels: np.ndarray) -> None:
        self.pixels = pixels
        self._squares: dict[tuple[str, int], np.ndarray] = {}

    def seen(self, view: View) -> np.ndarray:
        """uint8 (side, side, 3)"""
        key = view.source
        if key not in self._squares:
            self._squares[key] = FRAMINGS[view.framing].square(self.pixels, key[1])
        square = self._squares[key]
        if view.side < USUAL_SIDE:
            size = view.side, view.side
            square = np.asarray(Image.fromarray(square).resize(size, Image.Resampling.BICUBIC))
        return np.ascontiguousarray(np.rot90(square, view.turns))


def seen_in_graph(graph: "StandardGraph", picture: str, views: Sequence[View]) -> Iterator[str]:
    """`Decoded.seen` in each of the views, for a picture of `onnx_pictures`."""
    squares = {}
    for framing, side in dict.fromkeys(view.source for view in views):
        if (square_in_graph := FRAMINGS[framing].square_in_graph) is None:
            raise UserError(
                f"The framing {framing} cannot be exported, because it is not written in ONNX's "
                f"operators: train with framing={View().framing}."
            )
        squares[framing, side] = square_in_graph(graph, picture, side)
    for view in views:
        square = squares[view.source]
        if view.side < USUAL_SIDE:
            square = resized(graph, square, np.array([view.side, view.side]))
        yield turned(graph, square, view.side, view.turns)
