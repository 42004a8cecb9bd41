"""A sheet of the most confused pairs, with example images of each side by side."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

from vistax.collection.decoding.thumbnails import thumbnail
from vistax.plots.palette import COLOURS, GREY
from vistax.plots.style import paper_style, save
from vistax.plots.text import plain
from vistax.taxonomy.pairs import EXAMPLES

# Lengths are in points.
SIDE, GAP, CAPTION, MIDDLE, MARGIN = 48.0, 3.0, 22.0, 96.0, 14.0
SHOWN = 12  # pairs
PIXELS = 128


@paper_style()
def draw_pairs(
    pairs: Sequence[Mapping[str, Any]],
    images: Sequence[Mapping[str, Any]],
    path: str | Path,
    title: str = "Most confused pairs",
) -> None:
    """A row for each of the first of `most_confused`, with its first `images_behind`."""
    pairs = pairs[:SHOWN]
    half = EXAMPLES * (SIDE + GAP) - GAP
    pitch = CAPTION + SIDE
    width, height = 2 * half + MIDDLE, 30 + max(len(pairs), 0.3) * pitch
    figure = Figure(((width + 2 * MARGIN) / 72, (height + 2 * MARGIN) / 72))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.text(0, 0, plain(title, 70), size=11, va="top")
    note = "Arrows give the share of one category's images that are taken for the other."
    note += " Framed images were." * bool(images)
    axes.text(0, 25, note if pairs else "No category is taken for another.", size=8, color=GREY)
    for number, pair in enumerate(pairs):
        top = 30 + number * pitch + CAPTION
        for left, name in ((0, pair["category_a"]), (half + MIDDLE, pair["category_b"])):
            axes.text(left, top - 4, plain(name, 42), size=8)
            own = [i for i in images if (int(i["pair"]), i["category"]) == (number + 1, name)]
            for place, image in enumerate(own[:EXAMPLES]):
                _draw_picture(axes, image, left + place * (SIDE + GAP), top)
        ends = (half + 10, half + MIDDLE - 10)
        _draw_arrow(axes, ends, top + 0.38 * SIDE, pair, "a_as_b")
        _draw_arrow(axes, ends[::-1], top + 0.82 * SIDE, pair, "b_as_a")
    axes.set(xlim=(-MARGIN, width + MARGIN), ylim=(height + MARGIN, -MARGIN))
    save(figure, path)


def _draw_picture(axes: Axes, image: Mapping[str, Any], left: float, top: float) -> None:
    picture = Image.open(io.BytesIO(thumbnail(image["path"], PIXELS))).convert("RGB")
    width, height = (SIDE * side / max(picture.size) for side in picture.size)
    left, top = left + (SIDE - width) / 2, top + (SIDE - height) / 2
    extent = (left, left + width, top + height, top)
    axes.imshow(np.asarray(picture), extent=extent, aspect="auto", interpolation="none")
    if int(image["taken_for_other"]):
        axes.add_patch(Rectangle((left, top), width, height, fill=False, color=COLOURS[1], lw=1.2))


def _draw_arrow(
    axes: Axes, ends: tuple[float, ...], y: float, pair: Mapping[str, Any], direction: str
) -> None:
    share, images = float(pair[direction]), int(pair.get(f"images_{direction}", 0))
    count = f" ({images:,} image{'s' * (images > 1)})" if images else ""
    style = {"arrowstyle": "-|>", "color": COLOURS[0], "linewidth": 0.5 + 3 * min(share, 1)}
    axes.annotate("", (ends[1], y), (ends[0], y), arrowprops=style)
    axes.text(sum(ends) / 2, y - 5, f"{share:.1%}{count}", size=8, ha="center")
