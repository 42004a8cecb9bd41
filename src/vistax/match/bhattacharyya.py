"""The Bhattacharyya coefficient, or Hellinger kernel: the sum over dimensions of the root of ab."""

import numpy as np

from vistax.match import linear

ROWS = 1024  # of the second matrix, whose square roots are held in memory at once


def match(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(len(a), len(b)) float32, for the rows of two non-negative matrices."""
    roots, out = np.sqrt(a), np.empty((len(a), len(b)), np.float32)
    for first in range(0, len(b), ROWS):
        out[:, first : first + ROWS] = linear.match(roots, np.sqrt(b[first : first + ROWS]))
    return out
