"""Accuracy against measured speed from file to answer, for each setting of the saved model."""

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from vistax.figures.palette import COLOURS
from vistax.figures.series import PAGE_WIDTH
from vistax.tables import read_frame


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, ["setting"])
    figure = Figure(figsize=(0.75 * PAGE_WIDTH, 3.4))
    axes, points = figure.subplots(), rows[["images_per_second", "accuracy"]]
    axes.plot(*points.to_numpy().T, marker="o", color=COLOURS[0])
    chosen = points[rows["chosen"] == 1].to_numpy().T
    axes.plot(*chosen, "o", ms=11, mfc="none", color="black", label="the model's own setting")
    for keep, point in zip(rows["keep"], points.to_numpy(), strict=True):
        axes.annotate(f"--keep {keep:g}", point, (7, 5), textcoords="offset points", fontsize=7)
    axes.set(xlabel="images a second, from file to answer, on one thread", ylabel="accuracy")
    axes.set_xlim(0, 1.25 * points["images_per_second"].max())
    axes.margins(y=0.15)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid()
    axes.legend(loc="lower left")
    figure.suptitle(f"{title}: what speed costs", fontsize=9)
    return figure
