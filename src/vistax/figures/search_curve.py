"""Accuracy against classifiers per image and against measured speed, for each way to search."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from vistax.figures.leakage_curve import FLAT
from vistax.figures.palette import COLOURS, GREY
from vistax.figures.series import PAGE_WIDTH, legend_in_rows, log_scale, size_label, training_sizes
from vistax.figures.text import plain
from vistax.tables import read_frame

STRATEGIES = {
    "beam": ("beam", COLOURS[0]),
    "wide": ("wide", COLOURS[1]),
    "shortlist": ("shortlist", COLOURS[2]),
    "embedded_tree": ("embedded tree", COLOURS[3]),
    "cascade": ("cascade", GREY),
}
PANELS = {"classifiers_per_image": "classifiers per image", "speed": "thousand images per second"}
CHOSEN = Line2D([], [], ls="none", marker="o", ms=8, mfc="none", mec="black", label="chosen")


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["strategy", "setting"])
    sizes = training_sizes(rows)
    figure = Figure(figsize=(PAGE_WIDTH, 0.8 + 2.7 * len(sizes)))
    for pair, ntrain in zip(
        figure.subplots(len(sizes), 2, sharey="row", squeeze=False), sizes, strict=True
    ):
        own = rows[rows["ntrain"] == ntrain].copy()
        # Jobs run at different times, so each speed is put on the scale of flat's beside it.
        flat = own.loc[own["strategy"] == "flat", "images_per_second"].mean()
        own["speed"] = flat / 1000 * own["images_per_second"] / own["flat_images_per_second"]
        for axes, x in zip(pair, PANELS, strict=True):
            _panel(axes, own, x)
        pair[0].set_ylabel(f"accuracy, with\n{size_label(ntrain)}")
    count = f"{rows['categories'].max():,} categories"
    splits = rows["split"].nunique()
    spread = "one split" if splits == 1 else f"a line for each of {splits} splits"
    figure.suptitle(f"{plain(title, 50)}; {count}; {spread}", fontsize=9)
    shown = [STRATEGIES[name] for name in STRATEGIES if name in set(rows["strategy"])]
    keys = [Line2D([], [], color=colour, linewidth=2.5, label=label) for label, colour in shown]
    legend_in_rows(figure, keys, [Line2D([], [], label="flat", **FLAT), CHOSEN])
    return figure


def _panel(axes: Axes, rows: pd.DataFrame, x: str) -> None:
    width = 1.3 if rows["split"].nunique() == 1 else 0.7
    for (strategy, _), series in rows.groupby(["strategy", "split"], sort=False):
        if strategy == "flat":
            axes.axhline(series["accuracy"].mean(), color="black", linewidth=0.5)
            axes.plot(series[x], series["accuracy"], **FLAT)
            continue
        colour, line = STRATEGIES[strategy][1], _cheapest_first(series, x)
        axes.plot(series[x], series["accuracy"], ".", color=colour, markersize=2.5, alpha=0.5)
        axes.plot(line[x], line["accuracy"], ".-", color=colour, linewidth=width, ms=4 * width)
    chosen = rows[rows["chosen"] == 1]
    axes.plot(chosen[x], chosen["accuracy"], "o", markersize=8, mfc="none", mec="black", zorder=6)
    axes.set_xlabel(PANELS[x])
    axes.grid()
    log_scale(axes, "x")


def _cheapest_first(series: pd.DataFrame, x: str) -> pd.DataFrame:
    """The points to join: the best by validation, never by the test images that are plotted."""
    if series["validation_share"].isna().all():
        return series
    cost = series["validation_classifiers"] if x != "speed" else -series["estimated_speed"]
    ordered = series.iloc[np.argsort(cost.to_numpy(), kind="stable")]
    sure = ordered["validation_share"] - ordered["validation_error"]
    return ordered[sure >= sure.cummax()].sort_values(x)
