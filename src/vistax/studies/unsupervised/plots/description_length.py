"""The description length and its parts, against the number of levels."""

from matplotlib.figure import Figure

from vistax.plots.palette import COLOURS
from vistax.plots.text import plain
from vistax.tables import read_frame

# From the bottom of a bar up. With the levels on top, the total without them can be read too.
PARTS = {
    "tree": "the tree",
    "topics": "the topics",
    "word": "each detection's word",
    "topic": "each detection's topic",
    "level": "each detection's level",
}


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table)
    kilobits = rows[list(PARTS)] / 1000
    tops = kilobits.cumsum(axis=1)
    figure = Figure(figsize=(6.5, 3.8))
    axes = figure.subplots()
    for (part, label), colour in zip(PARTS.items(), COLOURS[len(PARTS) - 1 :: -1], strict=True):
        bottom = tops[part] - kilobits[part]
        bars = axes.bar(rows["levels"], kilobits[part], 0.6, bottom, color=colour, label=label)
    axes.bar_label(bars, [f"{total / 1000:,.1f}" for total in rows["total"]], padding=2, fontsize=8)
    axes.set(xlabel="levels", ylabel="description length (kilobits)", xticks=rows["levels"])
    axes.set_ylim(0, 1.08 * tops["level"].max())
    axes.grid(axis="y")
    figure.suptitle(plain(title, 50))
    figure.legend(loc="outside right center", reverse=True)
    return figure
