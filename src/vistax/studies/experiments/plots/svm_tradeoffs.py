"""Accuracy and speed under each way of making SVMs cheaper."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from vistax.plots.palette import COLOURS
from vistax.plots.series import (
    PAGE_WIDTH,
    heading,
    legend_in_rows,
    log_scale,
    mean_with_band,
    trained_on,
)
from vistax.tables import read_frame

EXPERIMENTS = {"train_fraction": "train_fraction", "strip": "strip", "scheme": "multi-class scheme"}
SCHEMES = {"one_vs_all": "one-vs-all", "one_vs_one": "one-vs-one", "dag": "DAG"}
GAINS: dict[str, dict[str, Any]] = {
    "training": {"color": COLOURS[1], "marker": "s", "label": "training speed"},
    "scoring": {"color": COLOURS[0], "marker": "o", "label": "scoring speed"},
    "matches": {"color": COLOURS[2], "marker": "^", "label": "fewer matches"},
    "weights": {"color": COLOURS[3], "marker": "v", "label": "fewer multiply-adds"},
}


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["experiment", "setting"])
    plain = rows[rows["setting"] == "one_vs_all"].set_index("split").loc[rows["split"]]
    plain.index = rows.index
    rows["training"] = plain["train_seconds"] / rows["train_seconds"]
    rows["scoring"] = rows["images_per_second"] / plain["images_per_second"]
    rows["matches"] = plain["kernels_per_image"] / rows["kernels_per_image"].clip(lower=1)
    rows["weights"] = plain["weights_per_image"] / rows["weights_per_image"].clip(lower=1)
    figure = Figure(figsize=(PAGE_WIDTH, 4.6))
    panels = figure.subplots(2, 3, sharex="col", sharey="row", width_ratios=[6, 7, 5])
    for (top, bottom), (experiment, label) in zip(panels.T, EXPERIMENTS.items(), strict=True):
        own = rows[rows["experiment"] == experiment]
        places, settings = own["setting"].factorize()
        own = own.assign(place=places)
        series = [(top, "accuracy", {"color": "black", "marker": "o"})]
        series += [(bottom, gain, style) for gain, style in GAINS.items()]
        for axes, column, style in series:
            if experiment == "scheme":  # no order, so no line between them
                values = own.groupby("place")[column]
                axes.vlines(range(len(settings)), values.min(), values.max(), style["color"])
                axes.plot(values.mean(), linestyle="none", **style)
            elif (experiment, column) != ("strip", "training"):
                mean_with_band(axes, own, "place", "place", column, **style)
        bottom.set_xticks(range(len(settings)), [SCHEMES.get(s, s) for s in settings], size=7)
        bottom.set(xlabel=label, xlim=(-0.5, len(settings) - 0.5))
        bottom.axhline(1, color="black", linewidth=0.5)
        top.grid()
        bottom.grid()
    panels[0, 0].set_ylabel("accuracy (mean recall)")
    panels[1, 0].set_ylabel("times plain one-vs-all")
    log_scale(panels[1, 0], "y")
    legend_in_rows(figure, [Line2D([], [], **style) for style in GAINS.values()])
    figure.suptitle(heading(title, rows, trained_on(rows)), fontsize=9)
    return figure
