"""The whole of a picture, in the middle of a square that has the colour of its border."""

import numpy as np
from PIL import Image


def square(picture: np.ndarray, side: int) -> np.ndarray:
    """uint8 (side, side, 3). The colour is the border's median, in each of red, green and blue."""
    longer = max(picture.shape[:2])
    height, width = (
        max(1, (2 * side * each + longer) // (2 * longer)) for each in picture.shape[:2]
    )
    inner = np.asarray(Image.fromarray(picture).resize((width, height), Image.Resampling.BICUBIC))
    border = np.concatenate([inner[0], inner[-1], inner[:, 0], inner[:, -1]])
    padded = np.tile(np.sort(border, axis=0)[len(border) // 2], (side, side, 1))
    top, left = (side - height) // 2, (side - width) // 2
    padded[top : top + height, left : left + width] = inner
    return padded
