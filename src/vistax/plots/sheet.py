"""A page of small pictures and text, laid out in points from its top left corner."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from vistax.collection.decoding.decode import UnreadableImage, read_picture
from vistax.plots.text import plain

MARGIN = 14.0
PIXELS_PER_POINT = 2.5


class Sheet:
    def __init__(self, width: float, height: float) -> None:
        self.figure = Figure(((width + 2 * MARGIN) / 72, (height + 2 * MARGIN) / 72))
        self.figure.set_layout_engine("none")
        self._axes = self.figure.add_axes((0, 0, 1, 1))
        self._axes.set_axis_off()
        self._axes.set(xlim=(-MARGIN, width + MARGIN), ylim=(height + MARGIN, -MARGIN))

    def text(self, left: float, top: float, text: str, size: float, **style: Any) -> None:
        self._axes.text(left, top + 0.8 * size, text, size=size, **style)

    def picture(self, path: str, left: float, top: float, side: float) -> None:
        """Centred in a square. A row of the user's vectors has no picture, and gets its name."""
        self._axes.add_patch(Rectangle((left, top), side, side, color="#f2f2f2", lw=0, zorder=-1))
        try:
            pixels = read_picture(path, round(PIXELS_PER_POINT * side), colour=True)
        except UnreadableImage:
            self.text(left + side / 2, top + side / 2 - 3, plain(path, 14), 5.5, ha="center")
            return
        height, width = (side * length / max(pixels.shape[:2]) for length in pixels.shape[:2])
        left, top = left + (side - width) / 2, top + (side - height) / 2
        extent = (left, left + width, top + height, top)
        self._axes.imshow(pixels, extent=extent, aspect="auto", interpolation="none")
