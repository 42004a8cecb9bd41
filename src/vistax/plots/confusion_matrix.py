"""The training confusion matrix in a tree's order, with the tree's first two levels outlined.

One tree is drawn large enough for names. The others are drawn small below it, for comparison.
"""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle

from vistax.plots.palette import COLOURS
from vistax.plots.series import METHOD_NAMES, PAGE_WIDTH, heading, percentages, trained_on
from vistax.plots.text import plain
from vistax.tables import read_frame

NAME_SIZE = 8  # points
MAX_NAMES = 40  # that fit along a side; the table has them all
MAX_NAME_LENGTH = 25
MAX_CELLS = 512  # along a side; more categories than this share cells
SMALL_PER_ROW = 4
OUTLINES = (
    ("groups at depth 2", ["group", "subgroup"], COLOURS[0], 0.7),
    ("groups at depth 1", ["group"], COLOURS[1], 1.3),
)


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["method", "category", "taken_for"])
    trees = dict(list(rows.groupby("method")))
    first, *others = (method for method in METHOD_NAMES if method in trees)
    rates = _mistakes(rows)["rate"]
    norm = PowerNorm(0.5, 0, rates.quantile(0.99) if len(rates) else 1)
    small_rows = -(-len(others) // SMALL_PER_ROW)
    heights = [min(6.9, 3.5 + 0.12 * rows["position"].nunique()), *[1.9] * small_rows]
    figure = Figure(figsize=(PAGE_WIDTH, 0.7 + sum(heights)))
    top, *strips = figure.subfigures(len(heights), 1, squeeze=False, height_ratios=heights)[:, 0]

    axes = top.subplots()
    image = _draw_matrix(axes, trees[first], norm)
    _write_names(axes, trees[first])
    axes.set_title(f"in the order of the {METHOD_NAMES[first].removesuffix(' tree')} tree", size=9)
    scale = top.colorbar(image, cax=axes.inset_axes((1.02, 0.2, 0.025, 0.6)), extend="max")
    scale.set_label("share of the true category's held-out images")
    percentages(scale.ax.yaxis, 4)
    for number, strip in enumerate(strips):
        methods = others[number * SMALL_PER_ROW :][:SMALL_PER_ROW]
        panels = strip.subplots(1, len(methods), squeeze=False)[0]
        for axes, method in zip(panels, methods, strict=True):
            _draw_matrix(axes, trees[method], norm)
            axes.set(xticks=[], yticks=[])
            axes.set_title(METHOD_NAMES[method], size=9)
    figure.suptitle(heading(title, rows, trained_on(rows)), fontsize=9)
    keys = [
        Rectangle((0, 0), 1, 1, fill=False, ec=colour, lw=width, label=label)
        for label, _, colour, width in reversed(OUTLINES)
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=2)
    return figure


def _mistakes(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["category"] != rows["taken_for"]]


def _positions(rows: pd.DataFrame) -> dict[str, int]:
    return dict(zip(rows["category"], rows["position"], strict=True))


def _draw_matrix(axes: Axes, rows: pd.DataFrame, norm: PowerNorm) -> AxesImage:
    position, wrong = _positions(rows), _mistakes(rows)
    count = len(position)
    cells = min(count, MAX_CELLS)
    matrix = np.zeros((cells, cells))
    places = (np.array([position[n] for n in wrong[key]], int) for key in ("category", "taken_for"))
    np.maximum.at(matrix, tuple(p * cells // count for p in places), wrong["rate"].to_numpy())
    extent = (0, count, count, 0)
    image = axes.imshow(matrix, cmap="Greys", norm=norm, extent=extent, interpolation="none")
    for _, keys, colour, width in OUTLINES:
        for _, block in rows.drop_duplicates("position").groupby(keys):
            corner, side = block["position"].min(), len(block)
            box = Rectangle((corner, corner), side, side, fill=False, ec=colour, lw=width)
            axes.add_patch(box).set(clip_on=False, zorder=3)
    axes.spines[:].set(visible=True, color="#bbbbbb")
    return image


def _write_names(axes: Axes, rows: pd.DataFrame) -> None:
    """Name every row and column if there is room, and otherwise those of the largest mistakes."""
    position = _positions(rows)
    gap = len(position) / MAX_NAMES
    largest_first = _mistakes(rows).sort_values("rate", ascending=False, kind="stable")
    for axis, column in ((axes.yaxis, "category"), (axes.xaxis, "taken_for")):
        named: list[str] = []
        for name in dict.fromkeys([*largest_first[column], *position]):
            if all(abs(position[name] - position[other]) >= gap for other in named):
                named.append(name)
        labels = [plain(name, MAX_NAME_LENGTH) for name in named]
        axis.set_ticks([position[name] + 0.5 for name in named], labels, size=NAME_SIZE)
    axes.tick_params(axis="x", rotation=90)
    note = " (the most confused are named)" if gap > 1 else ""
    axes.set(xlabel="taken for", ylabel=f"true category{note}")
