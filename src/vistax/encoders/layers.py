"""Statistics of a vision transformer's patch tokens in its inner layers.

The class token says what kind of thing a picture shows, and discards what varies within a kind:
the pose of a hand, a crack in a cell. The patches still have that, and are computed anyway. The
idea is Head2Toe's (Evci and others, 2022).

An output with layers is the class token, then the `texture`, then the `middle`:

- texture: how much each channel varies over the patches, and its highest and lowest value;
- middle: the mean of the patches in the middle ninth of the picture, where the background is least.
"""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:  # running a graph does without the library that builds one
    from vistax.encoders.onnx_graph import Graph

# The layers after which each is taken, in twelfths of the network's depth.
SPREADS, EXTREMES, MIDDLES = (8, 10), (10,), (6, 8, 10, 11)
# The lengths of the three parts, in tokens.
PARTS = 1, len(SPREADS) + 2 * len(EXTREMES), len(MIDDLES)


def part_ends(length: int) -> list[int]:
    """Where each of the three parts ends, in an output of this length."""
    return (np.cumsum(PARTS) * length // sum(PARTS)).tolist()


def layers_used(depth: int) -> list[int]:
    return sorted({_layer(twelfths, depth) for twelfths in (*SPREADS, *EXTREMES, *MIDDLES)})


def statistics(graph: "Graph", tokens: Mapping[int, str], depth: int, middle: str) -> list[str]:
    """(1, 1, width) each. `tokens` has the normalised (1, 1 + patches, width) tokens after each of
    `layers_used`, and `middle` is `middle_weights`."""
    node, past_class_token = graph.node, np.array([[1], [2**31], [1]])
    patches = {layer: node("Slice", each, *past_class_token) for layer, each in tokens.items()}

    def after(twelfths: tuple[int, ...]) -> list[str]:
        return [patches[_layer(each, depth)] for each in twelfths]

    def spread(x: str) -> str:
        centred = node("Sub", x, node("ReduceMean", x, axes=[1]))
        return node("Sqrt", node("ReduceMean", node("Mul", centred, centred), axes=[1]))

    return [
        *map(spread, after(SPREADS)),
        *(node(end, x, axes=[1]) for x in after(EXTREMES) for end in ("ReduceMax", "ReduceMin")),
        *(node("MatMul", middle, x) for x in after(MIDDLES)),
    ]


@cache
def middle_weights(grid: int) -> np.ndarray:
    """(1, grid x grid) with a sum of 1: how much of each patch lies in the middle ninth."""
    edges = np.arange(grid + 1).clip(grid / 3, 2 * grid / 3)
    shares = np.diff(edges) * 3 / grid
    return np.outer(shares, shares).reshape(1, -1).astype(np.float32)


def _layer(twelfths: int, depth: int) -> int:
    """Never the last layer, which is computed for the class token alone."""
    return min(max(1, round(twelfths * depth / 12)), depth - 1)
