"""The first split's accuracy and the trials' time, with one column for each setting."""

from matplotlib.figure import Figure

from vistax.plots.palette import COLOURS
from vistax.plots.series import PAGE_WIDTH, log_scale, mean_with_band
from vistax.studies.experiments.plots.draws import heading
from vistax.tables import read_frame

LABELS = {"trials": "trials", "nver": "nver: images held out", "nskip": "nskip (images trained on)"}


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["varied"])
    figure = Figure(figsize=(PAGE_WIDTH, 4.4))
    panels = figure.subplots(2, 3, sharex="col", sharey="row", width_ratios=[4, 4, 6])
    for (top, bottom), (varied, label) in zip(panels.T, LABELS.items(), strict=True):
        own = rows[rows["varied"] == varied]
        places, values = own[varied].factorize(sort=True)
        own = own.assign(place=places)
        for axes, column, colour in ((top, "accuracy", 0), (bottom, "seconds", 1)):
            mean_with_band(axes, own, "place", "place", column, color=COLOURS[colour], marker="o")
            axes.grid()
        ticks = list(map(str, values))
        if varied == "nskip":
            ticks = [
                f"{n}\n({kept})" for n, kept in own.groupby(varied)["trained_on"].max().items()
            ]
        bottom.set_xticks(range(len(values)), ticks)
        bottom.set_xlabel(label)
    panels[0, 0].set_ylabel("first split right, at leakage 0.5")
    panels[1, 0].set_ylabel("CPU seconds of the trials")
    log_scale(panels[1, 0], "y")
    figure.suptitle(heading(title, rows), fontsize=9)
    return figure
