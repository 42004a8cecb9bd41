"""The training confusion matrix in each tree's order, with its first two levels outlined."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle

from vistax.figures.palette import COLOURS
from vistax.figures.series import METHOD_NAMES, PAGE_WIDTH, heading, trained_on
from vistax.figures.text import plain
from vistax.tables import read_frame

MOST_NAMES = 64  # above which they would overlap; the table has them all
MOST_CELLS = 512  # along a side; more categories than this share cells
OUTLINES = (
    ("groups at depth 2", ["group", "subgroup"], COLOURS[0], 0.7),
    ("groups at depth 1", ["group"], COLOURS[1], 1.3),
)


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["method", "category", "taken_for"])
    methods = rows["method"].unique()
    columns = min(2, len(methods))
    lines = -(-len(methods) // columns)
    count = rows["position"].nunique()
    side = 0.43 * PAGE_WIDTH + (count <= MOST_NAMES) * (0.7 + 0.04 * count)  # room for names
    figure = Figure(figsize=(max(5, 1 + side * columns), 0.7 + side * lines))
    mistakes = rows["rate"][rows["category"] != rows["taken_for"]]
    norm = PowerNorm(0.5, 0, mistakes.quantile(0.99) if len(mistakes) else 1)
    for place, method in enumerate(methods, 1):
        axes = figure.add_subplot(lines, columns, place)
        image = _panel(axes, rows[rows["method"] == method], norm)
        axes.set(title=METHOD_NAMES[method], xlabel="taken for", ylabel="true category")
    label = "share of held-out training images\n(correct answers not shown)"
    figure.colorbar(image, ax=figure.axes, label=label, shrink=0.8 / lines, extend="max")
    figure.suptitle(heading(title, rows, trained_on(rows)), fontsize=9)
    keys = [
        Rectangle((0, 0), 1, 1, fill=False, ec=colour, lw=width, label=label)
        for label, _, colour, width in reversed(OUTLINES)
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=2)
    return figure


def _panel(axes: Axes, rows: pd.DataFrame, norm: PowerNorm) -> AxesImage:
    categories = rows.drop_duplicates("position").sort_values("position")
    count = len(categories)
    position = dict(zip(categories["category"], categories["position"], strict=True))
    wrong = rows[rows["category"] != rows["taken_for"]]
    cells = min(count, MOST_CELLS)
    matrix = np.zeros((cells, cells))
    places = (np.array([position[n] for n in wrong[key]], int) for key in ("category", "taken_for"))
    np.maximum.at(matrix, tuple(p * cells // count for p in places), wrong["rate"].to_numpy())
    extent = (0, count, count, 0)
    image = axes.imshow(matrix, cmap="Greys", norm=norm, extent=extent, interpolation="none")
    for _, keys, colour, width in OUTLINES:
        for _, block in categories.groupby(keys):
            corner, side = block["position"].min(), len(block)
            box = Rectangle((corner, corner), side, side, fill=False, ec=colour, lw=width)
            axes.add_patch(box).set(clip_on=False, zorder=3)
    axes.spines[:].set(visible=True, color="#bbbbbb")
    if count <= MOST_NAMES:
        names = [plain(name, 28) for name in categories["category"]]
        size = min(8, 3 + 100 / count)
        axes.set_xticks(np.arange(count) + 0.5, names, rotation=90, fontsize=size)
        axes.set_yticks(np.arange(count) + 0.5, names, fontsize=size)
        axes.tick_params(length=0)
    return image
