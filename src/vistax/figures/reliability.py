"""How well the promise of `--confidence` holds, and what it costs in vaguer answers."""

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from vistax.figures.palette import COLOURS
from vistax.figures.series import PAGE_WIDTH
from vistax.tables import read_frame


def draw(table: str, title: str) -> Figure:
    rows, figure = read_frame(table), Figure(figsize=(PAGE_WIDTH, 3.2))
    if rows.empty:
        figure.text(0.5, 0.5, "Too few images could be held out to measure this.", ha="center")
        return figure
    promised, (left, right) = rows["confidence"], figure.subplots(1, 2)
    left.plot(promised, promised, color="grey", ls=":", label="promised")
    left.plot(promised, rows["not_wrong"], color=COLOURS[0], marker="o", label="measured")
    left.set(title="The promise", ylabel="answers that are not wrong")
    left.legend(loc="lower right")

    kinds = {
        "one category": rows["single_category"],
        "a group of up to 8": rows["small_group"] - rows["single_category"],
        "a larger group": 1 - rows["unknown"] - rows["small_group"],
        "unknown": rows["unknown"],
    }
    right.stackplot(promised, *kinds.values(), labels=list(kinds), colors=[*COLOURS[:3], "0.8"])
    right.set(title="The answers", ylabel="share of images", ylim=(0, 1))
    right.margins(x=0)
    right.legend(loc="lower left", frameon=True, framealpha=0.9, reverse=True)
    for axes in (left, right):
        axes.set_xlabel("--confidence")
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    figure.suptitle(f"{title}: {rows['images'][0]:,} images that were not learned from", fontsize=9)
    return figure
