"""Accuracy against training size, with any published points."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vistax.plots.palette import COLOURS
from vistax.plots.series import heading, log_scale, mean_with_band
from vistax.plots.text import plain
from vistax.tables import read_frame

PUBLISHED = "published: "


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["features", "classifier"])
    if uses_all := "largest_category" in rows:
        largest = rows["largest_category"]
        rows["ntrain"] = rows["ntrain"].mask(rows["ntrain"] == "all", largest).astype(int)
    figure = Figure()
    axes = figure.subplots()
    ours = plain(f"{rows['features'][0]}, {rows['classifier'][0]}", 50)
    style = {"color": COLOURS[0], "marker": "o", "label": ours}
    mean_with_band(axes, rows, "ntrain", "ntrain", "accuracy", **style)
    sources = [key for key in rows if key.startswith(PUBLISHED) and rows[key].notna().any()]
    for key, colour, marker in zip(sources, COLOURS[1:], "s^Dv<>", strict=False):
        points = rows.groupby("ntrain")[key].first()
        axes.plot(points, marker, color=colour, mfc="none", ms=6, label=plain(key, 60))
    note = ", at most (the last point is all of them)" * uses_all
    axes.set(xlabel=f"training images per category{note}", ylabel="accuracy (mean recall)")
    if rows["ntrain"].max() > 50 * rows["ntrain"].min():
        log_scale(axes, "x")
    else:
        axes.set_xlim(left=0)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.set_ylim(0, min(1.02, 1.08 * axes.get_ylim()[1]))
    axes.grid()
    axes.legend(loc="lower right")
    figure.suptitle(heading(title, rows), fontsize=9)
    return figure
