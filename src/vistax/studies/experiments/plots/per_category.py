"""Every category's accuracy, sorted, with the best and the worst named."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vistax.plots.palette import COLOURS, GREY
from vistax.plots.series import PAGE_WIDTH
from vistax.plots.text import plain
from vistax.tables import read_frame

MARKED = 10


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["category", "most_taken_for"])
    rows.index += 1
    count, splits = len(rows), rows["splits"].max()
    figure = Figure(figsize=(PAGE_WIDTH, 4))
    panels = figure.subplot_mosaic("ab;aw", width_ratios=[5, 2.6])
    axes, edges = panels["a"], np.arange(count + 1) + 0.5
    axes.stairs(rows["highest"], edges, baseline=rows["lowest"], fill=True, color="#dddddd")
    axes.plot(rows["accuracy"], color=GREY)
    axes.axhline(mean := rows["accuracy"].mean(), color="black", lw=0.7, ls="--")
    axes.annotate(
        f"mean {mean:.3f}",
        (0.98, mean),
        (0, 3),
        axes.get_yaxis_transform(),
        "offset points",
        ha="right",
        size=8,
    )
    best, worst = min(MARKED, count - count // 2), min(MARKED, count // 2)
    _mark(axes, panels["b"], rows, best, "best", COLOURS[0])
    _mark(axes, panels["w"], rows[::-1], worst, "worst", COLOURS[1])
    axes.set(xlabel="categories, the best first", ylabel="accuracy (recall)", ylim=(-0.02, 1.02))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y")
    spread = "one split" if splits == 1 else f"mean and range of {splits} splits"
    figure.suptitle(f"{plain(title, 50)}; {count:,} categories; {spread}", fontsize=9)
    return figure


def _mark(
    axes: Axes, names: Axes, ranked: pd.DataFrame, count: int, heading: str, colour: str
) -> None:
    rows = ranked[:count]
    tied = (ranked["accuracy"][count:] == rows["accuracy"].iloc[-1]).sum()
    heading = f"the {heading} {count}" + f" ({tied:,} more tie)" * bool(tied)
    axes.plot(rows["accuracy"], "o", color=colour, ms=3)
    names.set_axis_off()
    names.set_ylim(MARKED + 0.5, -0.5)
    names.text(0, 0, heading, color=colour, weight="bold", size=8)
    for line, (name, accuracy) in enumerate(rows[["category", "accuracy"]].to_numpy(), 1):
        names.text(0, line, f"{accuracy:.2f}  {plain(name, 30)}", color=colour, size=8)
