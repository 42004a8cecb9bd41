"""The notebook's three panels, with one row of them for each training size."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from vistax.figures.series import (
    METHOD_COLOURS,
    PAGE_WIDTH,
    dash_keys,
    dashes,
    heading,
    legend_in_rows,
    log_scale,
    mean_with_band,
    method_keys,
    size_label,
    training_sizes,
)
from vistax.tables import read_frame

LABELS = {"leakage": "leakage", "accuracy": "accuracy (mean recall)", "speed": "speed (flat = 1)"}
PANELS = (("leakage", "accuracy"), ("leakage", "speed"), ("speed", "accuracy"))
FLAT: dict[str, Any] = {"color": "black", "marker": "*", "ms": 9, "ls": "none", "zorder": 5}


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["method"])
    # Against flat as timed in the same job: jobs run at different times, or on different nodes.
    rows["speed"] = rows["images_per_second"] / rows["flat_images_per_second"]
    sizes, depths = training_sizes(rows), sorted(rows["depth"].unique())
    figure = Figure(figsize=(PAGE_WIDTH, 0.75 + 2.4 * len(sizes)))
    strips = figure.subfigures(len(sizes), 1, squeeze=False)[:, 0]
    for strip, ntrain in zip(strips, sizes, strict=True):
        own = rows[rows["ntrain"] == ntrain]
        for axes, (x, y) in zip(strip.subplots(1, 3), PANELS, strict=True):
            _panel(axes, own, x, y, depths)
        speed = float(f"{own['flat_images_per_second'].mean():.2g}")
        strip.suptitle(
            f"{size_label(ntrain)}; flat scores {speed:,.10g} images a second", fontsize=8
        )
    figure.suptitle(heading(title, rows, f"{rows['categories'].max():,} categories"), fontsize=9)
    methods = method_keys(rows["method"].unique())
    others = [*dash_keys([f"depth {d}" for d in depths]), Line2D([], [], label="flat", **FLAT)]
    legend_in_rows(figure, methods, others)
    return figure


def _panel(axes: Axes, rows: pd.DataFrame, x: str, y: str, depths: list[int]) -> None:
    for (method, depth), series in rows.groupby(["method", "depth"], sort=False):
        deepest = depth == depths[-1]
        mean_with_band(
            axes,
            series,
            "leakage",
            x,
            y,
            color=METHOD_COLOURS[method],
            linestyle=dashes(depths.index(depth), len(depths)),
            linewidth=1.3 if deepest else 0.7,
        )
    flat = {"leakage": 0.0, "accuracy": rows["flat_accuracy"].mean(), "speed": 1.0}
    axes.axhline(flat[y], color="black", linewidth=0.5)
    axes.plot(flat[x], flat[y], **FLAT)
    axes.set(xlabel=LABELS[x], ylabel=LABELS[y])
    axes.grid()
    if "speed" in (x, y):
        log_scale(axes, "x" if x == "speed" else "y")
