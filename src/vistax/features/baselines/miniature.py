"""The small grey square in which fragments and wavelets are sought."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from vistax.collection.decoding.decode import UnreadableImage
from vistax.features.methods import Description
from vistax.features.options import MiniatureSettings
from vistax.features.pictures import Picture, from_pictures

OVERSIZE = 8  # a picture is read this many times too large, so that even its short side shrinks


def describe(
    paths: Sequence[Picture], settings: MiniatureSettings, threads: int
) -> Iterator[Description | UnreadableImage]:
    """(side, side) uint8: the whole picture, whatever its shape."""
    side = settings["fragment_side"]

    def squeezed(picture: np.ndarray) -> Description:
        return [np.array(Image.fromarray(picture).resize((side, side), Image.Resampling.BILINEAR))]

    return from_pictures(
        squeezed, paths, OVERSIZE * side, False, threads, settings.get("pixel_scale")
    )
