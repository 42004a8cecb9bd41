"""A tree drawn for print. The page grows with the tree, so that the type never has to shrink.

Only the branching is drawn. Learned distances put nearly all of a tree's length into the twigs
that end in leaves, so to scale its structure would be a smudge at the root.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from vistax.plots.branches import branch_colours, top_branches
from vistax.plots.palette import GREY
from vistax.plots.style import paper_style, save
from vistax.plots.text import plain
from vistax.plots.tree_top import top_of
from vistax.taxonomy.naming import named
from vistax.taxonomy.tree import Tree

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_IN_A_COLUMN = 80  # categories; a larger tree is bent into a circle
MAX_DRAWN_WHOLE = 400  # of a larger one still, only the top is drawn
MAX_NAME_LENGTH = 48
MARGIN, GAP, KEY_LINE = 14.0, 4.0, 11.0  # in points, as are all lengths here
SUPPORT_DOTS = (
    (0.9, "#111111", "90% or more"),
    (0.7, "#aaaaaa", "70 to 90%"),
    (0.0, "#ffffff", "under 70%"),
)
DOT_EDGE = "#333333"


@dataclass(frozen=True)
class Layout:
    """Maps a place along the leaves, and a height from 0 (leaf) to 1 (root), onto the page."""

    count: int
    circular: bool
    pitch: float  # from one leaf to the next
    reach: float  # from the root to the leaves

    def angle(self, place: np.ndarray) -> np.ndarray:
        return np.pi / 2 - (place + 1) * 2 * np.pi / (self.count + 1)

    def point(self, place: np.ndarray, height: np.ndarray) -> np.ndarray:
        """(..., 2) x and y."""
        place, out = np.broadcast_arrays(place, (1 - height) * self.reach)
        if not self.circular:
            return np.stack([out, -place * self.pitch], axis=-1)
        return np.stack([out * np.cos(self.angle(place)), out * np.sin(self.angle(place))], axis=-1)


@paper_style()
def draw_tree(
    tree: Tree, path: str | Path, title: str = "", affinity: "csr_array | None" = None
) -> None:
    """Write the tree as PDF, PNG or SVG, with its top branches coloured and its support marked.

    `affinity` is (C, C), and picks the typical members that name a group.
    """
    label, colours = _labeller(tree, affinity), branch_colours(tree)
    key = {colour: label(node) for node, colour in top_branches(tree).items()}
    shares, note = tree.sizes / len(tree.names), ""
    if len(tree.names) > MAX_DRAWN_WHOLE:
        note = f"The top of a tree of {len(tree.names):,} categories. Its web page shows them all."
        tree, origins, sizes = top_of(tree, label)
        labels, colours = list(tree.names), [colours[node] for node in origins]
        shares = sizes / sizes[-1]
    else:
        labels = [label(leaf) for leaf in range(len(tree.names))]
    count = len(tree.names)
    if note or count <= MAX_IN_A_COLUMN:
        layout, size = Layout(count, False, 11.0, min(330.0, 150.0 + 4 * count)), 8.0
    else:
        radius = max((count + 1) * 7.6 / (2 * np.pi), 170)
        layout = Layout(count, True, 2 * np.pi * radius / (count + 1), radius)
        size = min(8.0, layout.pitch / 1.1)
    places, heights = _positions(tree, layout.circular)

    figure = Figure()
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    _draw_branches(axes, tree, layout, places, heights, colours, shares)
    ends = _draw_names(axes, labels, layout, places[:count], colours, size)
    supported = _draw_support(axes, tree, layout.point(places, heights), shares)

    corners = np.vstack([ends, [[0, 0]]])
    (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0) + MARGIN
    for text, points, colour in ((note, 8, GREY), (plain(title, 120), 11, "black")):
        if text:
            axes.text(left, top, text, size=points, color=colour, va="baseline")
            right, top = max(right, left + _width(text, points) + MARGIN), top + 1.8 * points
    width, height = _draw_key(axes, (left, bottom - MARGIN), key, supported)
    left, right = left - MARGIN, max(right, left + width + MARGIN)
    bottom -= height + 2 * MARGIN
    axes.set(xlim=(left, right), ylim=(bottom, top))
    figure.set_size_inches((right - left) / 72, (top - bottom) / 72)
    save(figure, path)


def _labeller(tree: Tree, affinity: "csr_array | None") -> Callable[[int], str]:
    """From a node to the text to draw. A group that the user named has its size added."""
    labels = named(tree, affinity).labels or ()

    def label(node: int) -> str:
        if not tree.children[node]:
            return plain(labels[node], MAX_NAME_LENGTH)
        size = f" ({tree.sizes[node]:,})" if tree.labels and tree.labels[node] else ""
        return plain(labels[node], 2 * MAX_NAME_LENGTH) + size

    return label


def _positions(tree: Tree, circular: bool) -> tuple[np.ndarray, np.ndarray]:
    """(nodes,) each node's place along the leaves, and its height."""
    places = tree.starts.astype(float)
    levels = np.zeros(len(tree.children))
    for node in range(len(tree.names), len(tree.children)):
        below = list(tree.children[node])
        places[node] = (places[below[0]] + places[below[-1]]) / 2
        levels[node] = levels[below].max() + 1
    if circular:  # midway between children, a chain's forks would all lean the same way
        places = tree.starts + (tree.sizes - 1) / 2
    # Levels alone squeeze the small groups of a deep tree, and sizes alone the steps of a chain.
    bulk = np.sqrt(tree.sizes) - 1
    return places, 0.6 * levels / (levels[-1] or 1) + 0.4 * bulk / (bulk[-1] or 1)


def _draw_branches(
    axes: Axes,
    tree: Tree,
    layout: Layout,
    places: np.ndarray,
    heights: np.ndarray,
    colours: list[str],
    shares: np.ndarray,
) -> None:
    """A branch is the thicker, the larger its share of the categories."""
    lines = []
    for node, parent in enumerate(tree.parents[:-1]):
        turn = abs(places[node] - places[parent]) / layout.count
        steps = 2 + int(360 * turn) if layout.circular else 2
        across = layout.point(np.linspace(places[parent], places[node], steps), heights[parent])
        lines.append(np.vstack([across, layout.point(places[node], heights[node])]))
    widths = 0.6 + 1.2 * np.sqrt(shares[:-1])
    axes.add_collection(
        LineCollection(lines, colors=colours[:-1], linewidths=widths, capstyle="round"),
        autolim=False,
    )


def _draw_names(
    axes: Axes,
    labels: list[str],
    layout: Layout,
    places: np.ndarray,
    colours: list[str],
    size: float,
) -> np.ndarray:
    """Write the names, and return (leaves, 2) where each one ends."""
    starts = layout.point(places, np.array(-GAP / layout.reach))
    angles = np.degrees(layout.angle(places)) if layout.circular else np.zeros(len(labels))
    for label, (x, y), angle, colour in zip(labels, starts, angles, colours, strict=False):
        flipped = angle < -90  # on the left half of a circle, or it would be upside down
        axes.text(
            *(x, y, label),
            size=size,
            color=colour,
            rotation=angle + 180 * flipped,
            rotation_mode="anchor",
            ha="right" if flipped else "left",
            va="center_baseline",
        )
    widths = np.array([_width(label, size) for label in labels])
    return layout.point(places, -(GAP + widths) / layout.reach)


def _draw_support(axes: Axes, tree: Tree, points: np.ndarray, shares: np.ndarray) -> bool:
    """Put a dot on each node that has support, and say whether there was any."""
    if tree.support is None or np.isnan(tree.support).all():
        return False
    nodes = np.flatnonzero(~np.isnan(tree.support))
    fills = [next(fill for low, fill, _ in SUPPORT_DOTS if tree.support[n] >= low) for n in nodes]
    x, y = points[nodes].T
    areas = 9 + 30 * np.sqrt(shares[nodes])
    axes.scatter(x, y, areas, fills, edgecolors=DOT_EDGE, linewidths=0.4, zorder=3)
    return True


def _draw_key(
    axes: Axes, corner: tuple[float, float], groups: dict[str, str], supported: bool
) -> tuple[float, float]:
    """Say what each colour and dot means, below and right of `corner`. Return the key's size."""
    columns = {"Colours": [(text, "s", colour, colour) for colour, text in groups.items()]}
    if supported:
        columns["Support"] = [(text, "o", fill, DOT_EDGE) for _, fill, text in SUPPORT_DOTS]
    width = height = 0.0
    for heading, entries in columns.items():
        if entries:
            x, y = corner[0] + width, corner[1] - KEY_LINE * (np.arange(len(entries) + 1) + 0.5)
            axes.text(x, y[0], heading, size=8, weight="bold", va="center_baseline")
            for line, (text, marker, fill, edge) in enumerate(entries, 1):
                axes.plot(x + 3, y[line], marker, ms=6, mfc=fill, mec=edge, mew=0.4)
                axes.text(x + KEY_LINE, y[line], text, size=8, va="center_baseline")
            width += max(_width(text, 8) for text, *_ in entries) + 3 * KEY_LINE
            height = max(height, KEY_LINE * len(y))
    return width, height


def _width(label: str, size: float) -> float:
    font = FontProperties(size=size)
    return text_to_path.get_text_width_height_descent(label, font, ismath=False)[0]
