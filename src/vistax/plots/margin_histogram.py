"""The root's margins on test images, with the band that it leaves undecided."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from vistax.plots.palette import COLOURS
from vistax.plots.series import METHOD_NAMES, PAGE_WIDTH, heading, trained_on
from vistax.tables import read_frame


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["method"])
    methods = rows["method"].unique()
    columns = min(2, len(methods))
    lines = -(-len(methods) // columns)
    figure = Figure(figsize=(PAGE_WIDTH, 0.9 + 1.9 * lines))
    keys: dict[str, Artist] = {}
    for place, method in enumerate(methods, 1):
        axes = figure.add_subplot(lines, columns, place, sharex=next(iter(figure.axes), None))
        own = rows[rows["method"] == method]
        threshold, leakage = own[["threshold", "leakage"]].iloc[0]
        band = axes.axvspan(-threshold, threshold, color="#e6e6e6", linewidth=0)
        keys[f"undecided at leakage {leakage:g}"] = band
        for group, bins in own.groupby("group"):
            edges = np.append(bins["margin_from"], bins["margin_to"].iloc[-1])
            colour = COLOURS[(group - 1) % len(COLOURS)]
            keys[f"images of group {group}"] = axes.stairs(
                bins["images"], edges, fill=True, fc=(colour, 0.25), ec=colour, lw=1
            )
        meaning = "margin" if own["group"].max() == 2 else "lead of the best branch (< 0: wrong)"
        axes.set(title=METHOD_NAMES[method], xlabel=meaning, ylabel="test images")
    figure.suptitle(heading(title, rows, "the root's margins", trained_on(rows)), fontsize=9)
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=min(len(keys), 4))
    return figure
