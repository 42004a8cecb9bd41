"""The four likelihoods of each chain, against iteration."""

from matplotlib.figure import Figure

from vistax.plots.palette import COLOURS
from vistax.plots.text import plain
from vistax.tables import read_frame

PANELS = {
    "train_train": "training images, fitted half",
    "train_holdout": "training images, held-out half",
    "test_foldin": "test images, folded-in half",
    "test_holdout": "test images, held-out half",
}
START_COLOURS = {"greedy": COLOURS[0], "random": COLOURS[1]}


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["start"])
    figure = Figure(figsize=(6.5, 4.8))
    panels = figure.subplots(2, 2, sharex=True, sharey="row")
    legend = {}
    for axes, (column, heading) in zip(panels.flat, PANELS.items(), strict=True):
        for (start, _, chosen), chain in rows.groupby(["start", "chain", "chosen"]):
            (legend[f"{start} start{', chosen' * chosen}"],) = axes.plot(
                chain["iteration"],
                chain[column],
                color=START_COLOURS[start],
                linewidth=2 if chosen else 0.7,
            )
        axes.set_title(heading)
        axes.grid()
    figure.supxlabel("iteration", fontsize="medium")
    figure.supylabel("mean log likelihood of a detection (nats)", fontsize="medium")
    figure.suptitle(plain(title, 50))
    panels[0, 0].legend(legend.values(), legend.keys(), loc="lower right")
    return figure
