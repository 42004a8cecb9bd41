"""Accuracy against measured speed from file to answer, for each setting of the saved model."""

from itertools import cycle

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from vistax.plots.palette import COLOURS, GREY
from vistax.plots.series import PAGE_WIDTH
from vistax.tables import read_frame

MARKERS = "os^Dv<>PX"


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, ["setting"])
    figure = Figure(figsize=(PAGE_WIDTH, 3.4))
    axes, points = figure.subplots(), rows[["images_per_second", "accuracy"]]
    axes.plot(*points.to_numpy().T, color=GREY, linewidth=0.8)
    # Settings can lie too close together for labels beside them.
    for row, marker, colour in zip(rows.itertuples(), cycle(MARKERS), cycle(COLOURS)):
        label = (
            f"--keep {row.keep:g}: {row.images_per_second / points.iloc[0, 0]:.1f} times as fast"
        )
        label = "--keep 1: no shortcut" if row.keep == 1 else label
        axes.plot(row.images_per_second, row.accuracy, marker, ms=6, color=colour, label=label)
    chosen = points[rows["chosen"] == 1].to_numpy().T
    axes.plot(*chosen, "o", ms=12, mfc="none", color="black", label="the model's own setting")
    axes.set(xlabel="images a second, from file to answer, on one thread", ylabel="accuracy")
    axes.set_xlim(0, 1.08 * points["images_per_second"].max())
    axes.margins(y=0.15)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid()
    axes.legend(loc="center left", bbox_to_anchor=(1.02, 0.5), labelspacing=0.8)
    figure.suptitle(f"{title}: what speed costs", fontsize=9)
    return figure
