"""The joint histogram of red, green and blue (Swain and Ballard, 1991)."""

import cv2
import numpy as np

from vistax.features.methods import Description, Settings, Vocabulary
from vistax.features.pictures import for_each_picture


@for_each_picture(colour=True)
def describe(picture: np.ndarray, settings: Settings) -> Description:
    """The pixels in each bin, by red, then green, then blue."""
    bins = [settings["colour_bins"]] * 3
    return [cv2.calcHist([picture], [0, 1, 2], None, bins, [0, 256] * 3).ravel()]


def encode(description: Description, vocabulary: Vocabulary, settings: Settings) -> np.ndarray:
    return (description[0] / description[0].sum(dtype=np.float64)).astype(np.float32)


def bin_centres(bins: int) -> np.ndarray:
    """(bins ** 3, 3) the colour in the middle of each bin, from 0 to 255."""
    return (np.indices((bins,) * 3).reshape(3, -1).T + 0.5) * (256 / bins) - 0.5
