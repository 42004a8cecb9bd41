"""OpenCV's SIFT descriptors on the grid that vistax uses by default."""

from functools import cache

import cv2
import numpy as np

from vistax.features.visual_words.sift import Grid, grids
from vistax.settings.model import Settings

DEFAULTS = Settings().model_dump()
GRID: Grid = grids(DEFAULTS)[0]
# One layer an octave spares it blurs that keypoints of a single size never read.
SIFT = cv2.SIFT_create(nOctaveLayers=1)


@cache
def keypoints(height: int, width: int) -> tuple[list[cv2.KeyPoint], int]:
    """The keypoints, and how many rows they make. OpenCV's cells are 1.5 keypoint sizes wide."""
    down, across = (
        first + GRID.patch // 2 + GRID.step * np.arange(count, dtype=float)
        for count, first in (GRID.patches(max(side, GRID.patch)) for side in (height, width))
    )
    return [cv2.KeyPoint(x, y, GRID.cell / 1.5, 0) for y in down for x in across], len(down)


def opencv_descriptors(picture: np.ndarray) -> np.ndarray:
    """(rows, columns, 128) float32, in whole numbers up to 255."""
    points, rows = keypoints(*picture.shape)
    return SIFT.compute(picture, points)[1].reshape(rows, -1, 128)
