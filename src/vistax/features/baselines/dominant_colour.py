"""A picture's dominant colours in CIE Lab, by splitting and refining as in MPEG-7.

A signature is (colours, 4): each colour's share of the pixels and its L, a and b, the largest
share first. A picture with fewer colours ends in rows of zeros.
"""

import cv2
import numpy as np
from numba import njit

from vistax.features.methods import Description, Settings, Vocabulary
from vistax.features.pictures import for_each_picture

CELL = 8  # pixels in one cube of this many RGB levels count as their mean
ITERATIONS = 20


@for_each_picture(colour=True)
def describe(picture: np.ndarray, settings: Settings) -> Description:
    pixels, side = picture.reshape(-1, 3), 256 // CELL
    cells = (pixels // CELL).astype(np.intp) @ [side * side, side, 1]
    counts = np.bincount(cells)
    used = np.flatnonzero(counts)
    sums = np.column_stack([np.bincount(cells, channel)[used] for channel in pixels.T])
    shares = counts[used] / len(pixels)
    return [signature(to_lab(sums / counts[used, None]), shares, settings["colours"])]


def encode(description: Description, vocabulary: Vocabulary, settings: Settings) -> np.ndarray:
    return description[0].ravel()


def to_lab(colours: np.ndarray) -> np.ndarray:
    """(n, 3) from RGB between 0 and 255."""
    return cv2.cvtColor(colours[None].astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[0]


def signature(points: np.ndarray, weights: np.ndarray, colours: int) -> np.ndarray:
    """Split the cluster of most distortion across its longest axis, refine all, and repeat."""
    points, weights = points.astype(np.float64), weights.astype(np.float64)
    nearest = np.zeros(len(points), np.intp)
    masses, centres, scatters = _refine(points, weights, nearest, 1)
    for count in range(2, colours + 1):
        distortions = np.trace(scatters, axis1=1, axis2=2)
        if distortions[worst := distortions.argmax()] < 1e-9:
            break
        axis = np.linalg.eigh(scatters[worst])[1][:, -1]
        nearest[(nearest == worst) & ((points - centres[worst]) @ axis > 0)] = count - 1
        masses, centres, scatters = _refine(points, weights, nearest, count)
    found = np.zeros((colours, 4), np.float32)
    found[: len(masses)] = np.column_stack([masses, centres])[np.argsort(-masses, kind="stable")]
    return found


@njit(cache=True, nogil=True)
def _refine(
    points: np.ndarray, weights: np.ndarray, nearest: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lloyd's iterations on `nearest`, in place. Gives the masses, centres and scatter matrices.

    On so few points, one call of scikit-learn's k-means takes longer than all of these.
    """
    masses, centres, moved = np.zeros(count), np.zeros((count, 3)), True
    for iteration in range(ITERATIONS + 1):
        masses[:], centres[:] = 0, 0
        for i in range(len(points)):
            masses[nearest[i]] += weights[i]
            for d in range(3):
                centres[nearest[i], d] += weights[i] * points[i, d]
        for k in range(count):
            for d in range(3):
                centres[k, d] /= masses[k] if masses[k] else 1.0
        if not moved or iteration == ITERATIONS:
            break
        moved = False
        for i in range(len(points)):
            best, min_square = 0, np.inf
            for k in range(count):
                square = 0.0
                for d in range(3):
                    square += (points[i, d] - centres[k, d]) ** 2
                if square < min_square and masses[k]:
                    best, min_square = k, square
            moved |= best != nearest[i]
            nearest[i] = best
    scatters = np.zeros((count, 3, 3))
    for i in range(len(points)):
        k = nearest[i]
        for d in range(3):
            for e in range(3):
                product = (points[i, d] - centres[k, d]) * (points[i, e] - centres[k, e])
                scatters[k, d, e] += weights[i] * product
    return masses, centres, scatters
