"""The categories on a plane, in the colours of their branches."""

import numpy as np
from matplotlib.figure import Figure

from vistax.plots.palette import COLOURS, GREY
from vistax.plots.series import METHOD_NAMES
from vistax.plots.text import plain
from vistax.tables import read_frame

EMBEDDINGS = {"pca": "PCA", "isomap": "Isomap", "lle": "LLE"}
FONT = 6.5  # points
MARGINS = np.array([60, 30])  # points
GAP = 3  # points from a dot to its name
# Where a name's box may lie: the direction from its dot, and how far.
TRIES = [
    (np.array(way), distance)
    for distance in (GAP, 9, 16, 26)
    for way in ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))
]


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["category", "embedding", "method"])
    width = 72 * float(np.clip(0.8 * len(rows) ** 0.5, 5.5, 16))
    places = rows[["x", "y"]].to_numpy(float)
    places = places - places.min(axis=0)
    places = MARGINS + places * (width - 2 * MARGINS[0]) / (places.max() or 1)
    size = np.array([width, places[:, 1].max() + MARGINS[1] + 20])
    figure = Figure(figsize=tuple(size / 72))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, size[0]), ylim=(0, size[1]))
    axes.set_axis_off()
    colours = [(GREY, *COLOURS)[branch] for branch in rows["branch"]]
    axes.scatter(places[:, 0], places[:, 1], s=14, c=colours, linewidths=0, zorder=3)

    taken = np.hstack([places - 2, places + 2])  # boxes: left, bottom, right, top
    page, unnamed = np.array([0, 0, size[0], size[1] - 24]), 0
    for name, place, colour in zip(rows["category"], places, colours, strict=True):
        text = axes.text(0, 0, plain(name, 24), size=FONT, color=colour, ha="center", va="center")
        half = np.array([text.get_window_extent().width * 72 / figure.dpi + 1, FONT + 0.5]) / 2
        for way, distance in TRIES:
            middle = place + way * (half + distance)
            box = np.concatenate([middle - half, middle + half])
            inside = (box[:2] > page[:2]).all() and (box[2:] < page[2:]).all()
            if inside and not ((box[:2] < taken[:, 2:]) & (box[2:] > taken[:, :2])).all(1).any():
                text.set_position(middle)
                taken = np.vstack([taken, box])
                if distance > GAP:
                    ends = np.transpose([place, place + way * distance])
                    axes.plot(*ends, color=colour, linewidth=0.3)
                break
        else:
            text.remove()
            unnamed += 1

    layout, tree = EMBEDDINGS[rows["embedding"].iloc[0]], METHOD_NAMES[rows["method"].iloc[0]]
    parts = [plain(title, 30), layout, f"branches: {tree}"]
    parts += [f"no room for {unnamed:,} names"] * bool(unnamed)
    axes.text(size[0] / 2, size[1] - 16, "; ".join(parts), size=10, ha="center")
    return figure
