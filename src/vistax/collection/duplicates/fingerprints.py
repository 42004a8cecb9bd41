"""A tiny grey copy of each picture, on which twins are judged.

A feature is made to overlook what separates two pictures of one thing, and the default one changes
with an image's size. So twins are judged on the pixels, whatever `features` is.
"""

from pathlib import Path

import numpy as np
from PIL import Image

from vistax.collection.decoding.decode import read_picture

SIDE = 64
SHAPE = (SIDE, SIDE)


def fingerprint(path: str | Path) -> np.ndarray:
    """The picture squashed to SHAPE, as uint8. Raises UnreadableImage as `read_picture` does."""
    picture = Image.fromarray(read_picture(path, 2 * SIDE))
    return np.array(picture.resize(SHAPE, Image.Resampling.BICUBIC))
