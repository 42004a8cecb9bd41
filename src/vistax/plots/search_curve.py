"""Accuracy against classifiers per image and against measured speed, for each way to search."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from vistax.plots.palette import COLOURS
from vistax.plots.series import (
    FLAT_LINE,
    PAGE_WIDTH,
    heading,
    legend_in_rows,
    log_scale,
    percentages,
    size_label,
    training_sizes,
)
from vistax.tables import read_frame

STRATEGIES: dict[str, dict[str, Any]] = {
    "shortlist": {"label": "shortlist", "color": COLOURS[0]},
    "inverted_file": {"label": "inverted file", "color": COLOURS[1]},
    "cascade": {"label": "cascade, at rising leakage", "color": COLOURS[2]},
}
# Each panel's column, its label, and the cost that validation expected.
PANELS = (
    ("classifiers_per_image", "classifiers per image", "validation_classifiers"),
    ("speed", "measured speed (flat = 1)", "estimated_time"),
)
FLAT: dict[str, Any] = {"color": "black", "marker": "*", "ms": 10, "ls": "none"}
CHOSEN: dict[str, Any] = {"color": "black", "marker": "o", "ms": 9, "ls": "none", "mfc": "none"}
LOWEST_SHOWN = 0.8  # of flat's accuracy; below it the axis would squeeze the useful settings


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["strategy", "setting"])
    # Against flat as timed in the same job: jobs run at different times, or on different nodes.
    rows["speed"] = rows["images_per_second"] / rows["flat_images_per_second"]
    rows["estimated_time"] = 1 / rows["estimated_speed"]
    sizes = training_sizes(rows)
    figure = Figure(figsize=(PAGE_WIDTH, 0.9 + 3 * len(sizes)))
    blocks = figure.subfigures(len(sizes), 1, squeeze=False)[:, 0]
    for block, ntrain in zip(blocks, sizes, strict=True):
        own = rows[rows["ntrain"] == ntrain]
        left, right = block.subplots(1, 2, sharey=True)
        for axes, (column, label, cost) in zip((left, right), PANELS, strict=True):
            _draw_panel(axes, own, column, cost)
            axes.set_xlabel(label)
        _scale_accuracy(left, own)
        size = f"With {size_label(ntrain)}\n" if len(sizes) > 1 else ""
        block.suptitle(size + _verdict(own), fontsize=9, weight="bold")
    details = [f"{rows['categories'].max():,} categories"]
    details += [size_label(sizes[0])] if len(sizes) == 1 else []
    figure.suptitle(heading(title, rows, *details, bands=False), fontsize=9)
    shown = [style for name, style in STRATEGIES.items() if name in set(rows["strategy"])]
    marks = [FLAT | {"label": "flat: every category"}, CHOSEN | {"label": "the model's choice"}]
    legend_in_rows(figure, *([Line2D([], [], **s) for s in styles] for styles in (shown, marks)))
    return figure


def _verdict(rows: pd.DataFrame) -> str:
    chosen = rows[rows["chosen"] == 1]
    if set(chosen["strategy"]) == {"flat"}:
        return "Flat was chosen: in validation, no search was both faster and accurate enough"
    mean = chosen.mean(numeric_only=True)
    return (
        f"Chosen: {mean['classifiers_per_image']:,.0f} classifiers per image, "
        f"{mean['accuracy'] / max(mean['flat_accuracy'], 1e-9):.1%} of flat's accuracy, "
        f"{mean['speed']:.1f} times its speed"
    )


def _draw_panel(axes: Axes, rows: pd.DataFrame, column: str, cost: str) -> None:
    for strategy, style in STRATEGIES.items():
        own = rows[rows["strategy"] == strategy]
        if len(own):
            line = _mean_line(own, column, cost)
            axes.plot(line[column], line["accuracy"], marker=".", **style)
    axes.axhline(rows["flat_accuracy"].mean(), **FLAT_LINE)
    for marked, style in ((rows["strategy"] == "flat", FLAT), (rows["chosen"] == 1, CHOSEN)):
        axes.plot(*rows.loc[marked, [column, "accuracy"]].mean(), zorder=5, **style)
    axes.grid()
    log_scale(axes, "x")


def _mean_line(rows: pd.DataFrame, column: str, cost: str) -> pd.DataFrame:
    """One strategy's best settings, each averaged over the splits that have it.

    Validation picks them, and never the test images that are plotted. The cascade has no
    validation, so all its leakages are joined in order.
    """
    # Each setting is measured from its own split's flat accuracy, so that one which only a lucky
    # split has does not stand out.
    accuracy = rows["accuracy"] - rows["flat_accuracy"] + rows["flat_accuracy"].mean()
    points = rows.assign(accuracy=accuracy).groupby("setting", sort=False).mean(numeric_only=True)
    if points["validation_share"].isna().all():
        return points
    points = points.sort_values(cost, kind="stable")
    share = points["validation_share"] - points["validation_error"]
    return points[share >= share.cummax()].sort_values(column)


def _scale_accuracy(axes: Axes, rows: pd.DataFrame) -> None:
    flat, chosen = rows["flat_accuracy"].mean(), rows.loc[rows["chosen"] == 1, "accuracy"].min()
    bottom, top = axes.get_ylim()
    if bottom < (lowest := min(LOWEST_SHOWN * flat, 0.95 * chosen)):
        highest = axes.dataLim.ymax
        bottom, top = lowest, highest + 0.08 * (highest - lowest)
    axes.set(ylim=(bottom, top), ylabel="accuracy")
    percentages(axes.yaxis)
