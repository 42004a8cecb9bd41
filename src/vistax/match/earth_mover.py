"""Colours matched by the earth mover's distance in Lab (Rubner, Tomasi and Guibas, 2000)."""

import cv2
import numpy as np

from vistax.features.baselines.colour_histogram import bin_centres
from vistax.features.baselines.dominant_colour import signature, to_lab

SCALE = 30.0  # in units of Lab: about the mean distance between two photographs
COLOURS = 8  # a histogram is reduced to this many, as the distance takes time cubic in them


def match(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(len(a), len(b)) float32 exp(-distance / SCALE), for rows of (share, L, a, b) fours.

    A sum of features scales whole rows, and the kernel then grows in proportion.
    """
    (rows, row_masses), (columns, column_masses) = _signatures(a), _signatures(b)
    distances = np.empty((len(a), len(b)), np.float32)
    for i, row in enumerate(rows):
        distances[i] = [cv2.EMD(row, column, cv2.DIST_L2)[0] for column in columns]
    return np.exp(distances / -SCALE) * np.sqrt(np.outer(row_masses, column_masses))


def match_histograms(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The same for colour histograms, each reduced to its dominant colours."""
    centres = to_lab(bin_centres(round(a.shape[1] ** (1 / 3))))

    def reduced(histograms: np.ndarray) -> np.ndarray:
        found = [signature(centres[row > 0], row[row > 0], COLOURS) for row in histograms]
        return np.reshape(found, (len(histograms), 4 * COLOURS))

    return match(reduced(a), reduced(b))


def _signatures(vectors: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    fours = np.asarray(vectors, np.float32).reshape(len(vectors), vectors.shape[1] // 4, 4)
    masses = fours[:, :, 0].sum(axis=1)
    return [each[each[:, 0] > 0] / mass for each, mass in zip(fours, masses, strict=True)], masses
