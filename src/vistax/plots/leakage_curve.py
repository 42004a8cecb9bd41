"""Accuracy, classifiers and speed against leakage: a row for each, and a column for each depth."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from vistax.plots.series import (
    FLAT_LINE,
    METHOD_COLOURS,
    METHOD_NAMES,
    PAGE_WIDTH,
    heading,
    legend_in_rows,
    mean_with_band,
    percentages,
    size_label,
    training_sizes,
)
from vistax.tables import read_frame

MAX_DEPTHS = 4  # side by side; the table has them all
# The label of each column that is drawn, and the column that holds the flat classifier's value.
MEASURES = {
    "accuracy": ("accuracy", "flat_accuracy"),
    "classifiers_per_image": ("classifiers\nper image", "categories"),
    "speed": ("measured speed\n(flat = 1)", "flat_speed"),
}
TERMS = (
    "leakage: the share of its images that each fork of the tree passes down a branch\n"
    "depth: the most forks that an image may pass"
)


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["method"])
    # Against flat as timed in the same job: jobs run at different times, or on different nodes.
    rows["speed"] = rows["images_per_second"] / rows["flat_images_per_second"]
    rows["flat_speed"] = 1
    sizes, depths = training_sizes(rows), _shown_depths(rows["depth"].max())
    height = 4.9 if len(depths) > 1 else 2.4
    figure = Figure(figsize=(PAGE_WIDTH, 0.8 + (height + 0.35) * len(sizes)))
    blocks = figure.subfigures(len(sizes), 1, squeeze=False)[:, 0]
    for block, ntrain in zip(blocks, sizes, strict=True):
        own = rows[rows["ntrain"] == ntrain]
        _draw_block(block, own, depths)
        size = [size_label(ntrain)] if len(sizes) > 1 else []
        if lines := size + _verdict(own):
            block.suptitle("\n".join(lines), fontsize=9, weight="bold")
    details = [f"{rows['categories'].max():,} categories"]
    details += [size_label(sizes[0])] if len(sizes) == 1 else []
    figure.suptitle(heading(title, rows, *details), fontsize=9)
    methods = list(rows["method"].unique())
    learned = [_key(method) for method in methods if method != "random"]
    controls = [_key("random")] if "random" in methods else []
    legend_in_rows(figure, learned, [*controls, Line2D([], [], label="flat: no tree", **FLAT_LINE)])
    return figure


def _verdict(rows: pd.DataFrame) -> list[str]:
    """Two lines on the deepest cascades, at the leakage nearest to a half."""
    rows = rows[(rows["depth"] == rows["depth"].max()) & (rows["leakage"] > 0)]
    if rows.empty:
        return []
    leakage = min(rows["leakage"], key=lambda each: abs(each - 0.5))
    rows = rows[rows["leakage"] == leakage]
    kinds = rows["method"].where(rows["method"].isin(["random", "given"]), "learned")
    means = rows.groupby(kinds).mean(numeric_only=True)
    means = means.loc[[kind for kind in ("learned", "given", "random") if kind in means.index]]
    accuracies = ", ".join(f"{kind} groups {own:.1%}" for kind, own in means["accuracy"].items())
    first, depth = means.iloc[0], rows["depth"].max()
    return [
        f"At depth {depth} and leakage {leakage:g}, {means.index[0]} groups ask "
        f"{first['classifiers_per_image']:,.0f} classifiers, "
        f"at {first['speed']:.1f} times flat's speed",
        f"Accuracy: {accuracies}, flat {first['flat_accuracy']:.1%}",
    ]


def _shown_depths(deepest: int) -> list[int]:
    return np.linspace(1, deepest, min(deepest, MAX_DEPTHS)).round().astype(int).tolist()


def _style(method: str) -> dict:
    dashes = "--" if method == "random" else "-"
    return {"color": METHOD_COLOURS[method], "linestyle": dashes, "linewidth": 1.5}


def _key(method: str) -> Line2D:
    labels = {"random": "random groups", "given": "given groups"}
    label = labels.get(method, f"learned: {METHOD_NAMES[method]}")
    return Line2D([], [], label=label, **_style(method))


def _draw_block(block: SubFigure, rows: pd.DataFrame, depths: Sequence[int]) -> None:
    """The panels of one training size."""
    if len(depths) == 1:
        panels = block.subplots(1, len(MEASURES), sharex=True, squeeze=False).T
    else:
        heights = [1.7, 1, 1]
        panels = block.subplots(
            len(MEASURES), len(depths), sharex=True, sharey="row", height_ratios=heights
        )
    for line, (measure, (label, flat)) in zip(panels, MEASURES.items(), strict=True):
        for axes, depth in zip(line, depths, strict=True):
            _draw_panel(axes, rows[rows["depth"] == depth], measure, rows[flat].mean())
        line[0].set_ylabel(label)
        line[0].yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        line[0].yaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        if measure != "accuracy":
            line[0].set_ylim(0, 1.08 * max(rows[measure].max(), rows[flat].max()))
    percentages(panels[0, 0].yaxis)
    for axes, depth in zip(panels[0], depths, strict=True):
        axes.set_title(f"depth {depth}", size=9, weight="bold")
    block.align_ylabels()
    block.supxlabel(TERMS, fontsize=9)


def _draw_panel(axes: Axes, rows: pd.DataFrame, measure: str, flat: float) -> None:
    axes.axhline(flat, **FLAT_LINE)
    for method, series in rows.groupby("method", sort=False):
        mean_with_band(axes, series, "leakage", "leakage", measure, **_style(method))
    axes.set_xlim(-0.03, 1.03)
    axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    axes.grid()
