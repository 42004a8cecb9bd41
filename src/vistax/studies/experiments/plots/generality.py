"""The confusion among a few look-alike categories, with its numbers written in."""

import numpy as np
from matplotlib.figure import Figure

from vistax.plots.text import plain
from vistax.tables import read_frame


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["category", "taken_for"])
    names = [plain(name, 28) for name in rows["category"].unique()]
    count = len(names)
    rates = rows["rate"].to_numpy().reshape(count, count + 1)
    side = 0.32 * max(count, 6) + 0.06 * max(map(len, names))
    figure = Figure(figsize=(max(5, side + 1.1), side + 0.7))
    axes = figure.subplots()
    axes.imshow(rates**0.5, cmap="Blues", vmin=0, vmax=1.1)
    for row, column in np.argwhere(rates):
        percent = 100 * rates[row, column]
        text = f"{percent:.0f}" if percent >= 1 else "<1"
        colour = "white" if percent > 45 else "black"
        axes.text(column, row, text, ha="center", va="center", size=8, color=colour)
    if count % 2 == 0:  # with pairs listed half and half, they lie on the other blocks' diagonals
        axes.axhline(count / 2 - 0.5, color="#999999", lw=0.6)
        axes.axvline(count / 2 - 0.5, color="#999999", lw=0.6)
    axes.axvline(count - 0.5, color="black", lw=0.7)
    columns = [*names, "(any other)"]
    axes.set_xticks(range(count + 1), columns, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(count), names)
    axes.set(xlabel="taken for, in percent of the test images", ylabel="true category")
    axes.spines[:].set(visible=True, color="#bbbbbb")
    axes.tick_params(length=0)
    splits = rows["splits"].max()
    pooled = "one split" if splits == 1 else f"{splits} splits pooled"
    figure.suptitle(f"{plain(title, 50)}; {pooled}", fontsize=9)
    return figure
