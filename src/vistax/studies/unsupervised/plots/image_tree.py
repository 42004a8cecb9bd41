"""A taxonomy of images, from left to right, with example images at each node."""

from collections import defaultdict
from functools import cache

import numpy as np
from matplotlib.figure import Figure

from vistax.collection.decoding.decode import read_picture
from vistax.plots.palette import COLOURS, GREY
from vistax.plots.text import plain
from vistax.studies.unsupervised.nodes import EXAMPLES, lineage
from vistax.tables import read_table

MOST_LEAVES = 60
PIXELS = 100  # along an example's side, which is the drawing's unit
INCHES = 0.42  # of one unit
ROW, COLUMN = 1.5, EXAMPLES + 1.2


def draw(table: str, title: str) -> Figure:
    examples, sizes = defaultdict(list), {}
    for row in read_table(table):
        examples[row["node"]].append(row["example"])
        sizes[row["node"]] = int(row["images"])
    depth = max(node.count("/") for node in sizes)
    leaves = [node for node in sizes if node.count("/") == depth]
    largest = set(sorted(leaves, key=lambda leaf: -sizes[leaf])[:MOST_LEAVES])
    rows_below = defaultdict(list)
    for number, leaf in enumerate(leaf for leaf in leaves if leaf in largest):
        for node in lineage(leaf):
            rows_below[node].append(number * ROW)
    middles = {node: (ys[0] + ys[-1]) / 2 for node, ys in rows_below.items()}

    width, height = depth * COLUMN + EXAMPLES + 0.6, len(largest) * ROW + 1.4
    figure = Figure(figsize=(width * INCHES, height * INCHES))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))
    cached_tile = cache(tile)
    for node, y in middles.items():
        x = node.count("/") * COLUMN
        colour = COLOURS[(int(node.split("/")[1]) - 1) % len(COLOURS)] if x else GREY
        strip = np.hstack([cached_tile(path) for path in examples[node]])
        box = (x, x + len(examples[node]), y + 0.5, y - 0.5)
        axes.imshow(strip, extent=box, interpolation="none", zorder=3)
        count = f"{sizes[node]:,} image{'s' * (sizes[node] != 1)}"
        axes.text(x, y - 0.53, f"{node}: {count}", color=colour, fontsize=7, va="bottom")
        if parent := node.rpartition("/")[0]:
            left, fork, above = x - COLUMN + len(examples[parent]), x - 0.6, middles[parent]
            axes.plot([left, fork], [above, above], color=GREY, linewidth=1)
            axes.plot([fork, fork], [above, y], color=GREY, linewidth=1)
            axes.plot([fork, x], [y, y], color=colour, linewidth=1)
    shown = f"; the {len(largest)} largest of {len(leaves)} leaves" * (len(largest) < len(leaves))
    axes.text(0, -1.35, plain(title, 50) + shown, fontsize=10)
    axes.set(xlim=(-0.3, width - 0.3), ylim=(height - 2, -2))
    axes.set_axis_off()
    return figure


def tile(path: str) -> np.ndarray:
    """(PIXELS, PIXELS, 3) the whole picture, in the middle of a white square."""
    picture = read_picture(path, PIXELS - 4, colour=True)
    spare = [PIXELS - side for side in picture.shape[:2]]
    return np.pad(picture, [*((n // 2, n - n // 2) for n in spare), (0, 0)], constant_values=255)
