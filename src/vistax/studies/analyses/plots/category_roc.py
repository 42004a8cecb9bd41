"""Each category's ROC curve against all others."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from vistax.plots.palette import COLOURS, GREY
from vistax.plots.series import PAGE_WIDTH
from vistax.plots.text import plain
from vistax.tables import read_frame

X, Y = "false_positive_rate", "true_positive_rate"


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["category"])
    curves = dict(list(rows.groupby("category", sort=False)))
    ranked = sorted(curves, key=lambda name: -curves[name]["auc"].iloc[0])
    splits, many = rows["splits"].iloc[0], len(ranked) > len(COLOURS)
    figure = Figure(figsize=(PAGE_WIDTH, 4.2))
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, linestyle=":")
    if many:
        lines = [curves[name][[X, Y]].to_numpy() for name in ranked]
        label = f"all {len(ranked):,} categories"
        axes.add_collection(LineCollection(lines, color="#cccccc", linewidth=0.4, label=label))
        ranked = [ranked[round(k)] for k in np.linspace(0, len(ranked) - 1, 5)]
    for name, colour in zip(ranked, COLOURS, strict=False):
        own = curves[name]
        label = f"{plain(name, 28)}: {own['auc'].iloc[0]:.3f}"
        axes.plot([0, *own[X]], [0, *own[Y]], color=colour, label=label, clip_on=False, zorder=3)
        axes.fill_between(own[X], own["least"], own["most"], color=colour, alpha=0.13, lw=0)
    axes.set(xlabel="false positive rate", ylabel="true positive rate")
    axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    heading = "AUC of the best, the worst\nand the quartiles" if many else "AUC"
    figure.legend(title=heading, loc="outside right center", alignment="left")
    spread = "one split" if splits == 1 else f"mean and range of {splits} splits"
    figure.suptitle(f"{plain(title, 50)}; {spread}")
    return figure
