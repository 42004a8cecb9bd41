"""Clusters of images: where they lie, their exemplars, and their categories."""

import numpy as np
from matplotlib.figure import Figure

from vistax.collection.decoding.decode import UnreadableImage
from vistax.plots.palette import COLOURS
from vistax.plots.text import plain
from vistax.studies.unsupervised.plots.image_tree import tile
from vistax.tables import read_frame

EXEMPLARS = 8
NAMED = 4  # categories of a cluster
MARKERS = "osD^v"  # for each round of the colours
SCATTER, ROW = 4.2, 1.0  # inches


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["path", "category"])
    clusters = rows.groupby("cluster")
    height = max(SCATTER, ROW * len(clusters)) + 0.4
    figure = Figure(figsize=(10, height))
    grid = figure.add_gridspec(1, 2, width_ratios=[SCATTER, 10 - SCATTER])
    left, right = (figure.add_subfigure(grid[side]) for side in (0, 1))
    plane = left.subplots()
    plane.set(xlabel="first principal component", ylabel="second principal component")
    plane.set(aspect="equal", adjustable="datalim", box_aspect=1, anchor="N")
    strips = right.subplots(len(clusters), squeeze=False)[:, 0]
    for axes, (number, own) in zip(strips, clusters, strict=True):
        lap, turn = divmod(number - 1, len(COLOURS))
        colour, area = COLOURS[turn], float(np.clip(8000 / len(rows), 2, 16))
        plane.scatter(own["x"], own["y"], area, colour, marker=MARKERS[lap], lw=0, alpha=0.7)
        ring = {"boxstyle": "circle", "facecolor": "white", "edgecolor": colour}
        plane.text(own["x"].median(), own["y"].median(), number, bbox=ring, ha="center")
        shares = own["category"].value_counts(normalize=True)[:NAMED]
        makeup = ", ".join(f"{share:.0%} {plain(name, 16)}" for name, share in shares.items())
        heading = f"{number}. {len(own):,} image{'s' * (len(own) != 1)}: {makeup}"
        axes.set_title(heading, loc="left", color=colour, size=7.5, pad=2)
        axes.set(xlim=(0, EXEMPLARS), ylim=(1, 0), aspect="equal", anchor="W")
        axes.set_axis_off()
        for place, path in enumerate(own.sort_values("rank")["path"][:EXEMPLARS]):
            try:
                axes.imshow(tile(path), extent=(place, place + 1, 1, 0), interpolation="none")
            except UnreadableImage:  # a row of the user's own vectors has a name and no picture
                name = "\n".join(plain(path[-30:][k : k + 10]) for k in (0, 10, 20))
                axes.text(place + 0.5, 0.5, name, size=6, ha="center", va="center")
    figure.suptitle(f"{plain(title, 50)}; k-means on the match matrix")
    return figure
