"""How well the promise of `--confidence` holds, and what it costs in vaguer answers."""

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from vistax.model.calibration import DEFAULT_CONFIDENCE
from vistax.plots.palette import COLOURS
from vistax.plots.series import PAGE_WIDTH
from vistax.tables import read_frame

TICKS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


def draw(table: str, title: str) -> Figure:
    rows, figure = read_frame(table), Figure(figsize=(PAGE_WIDTH, 3.2))
    if rows.empty:
        figure.text(0.5, 0.5, "Too few images could be held out to measure this.", ha="center")
        return figure
    promised, (left, right) = rows["confidence"], figure.subplots(1, 2)
    left.plot(promised, promised, color="grey", ls=":", label="promised")
    left.plot(
        promised, rows["not_wrong"], color=COLOURS[0], marker="o", clip_on=False, label="measured"
    )
    left.set(title="The promise", ylabel="not wrong, in the average category")
    left.legend(loc="lower right", frameon=True, framealpha=1)

    kinds = {
        "one category": rows["single_category"],
        "a group of up to 8": rows["small_group"] - rows["single_category"],
        "a larger group": 1 - rows["unknown"] - rows["small_group"],
        "unknown": rows["unknown"],
    }
    right.stackplot(promised, *kinds.values(), labels=list(kinds), colors=[*COLOURS[:3], "0.8"])
    right.set(title="The answers", ylabel="share in the average category", ylim=(0, 1))
    right.legend(loc="lower left", frameon=True, framealpha=0.9, reverse=True)
    for axes in (left, right):
        axes.set_xscale("logit")  # gives the high values, which are the useful ones, room
        axes.set_xticks(TICKS, [f"{tick:g}" for tick in TICKS])
        axes.set(xlabel="--confidence (dashed: the default)", xlim=(promised.min(), promised.max()))
        axes.minorticks_off()
        axes.axvline(DEFAULT_CONFIDENCE, color="black", ls="--", lw=0.7)
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    figure.suptitle(
        f"{title}: {rows['images'][0]:,} images, none scored by a classifier that learned from it",
        fontsize=9,
    )
    return figure
