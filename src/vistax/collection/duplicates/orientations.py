"""The eight ways in which a picture can be mirrored and turned by right angles.

An orientation is a number from 0 to 7, and 0 leaves the picture as it is. Its three bits say
whether to flip left and right, to flip top and bottom, and then to swap rows for columns.
"""

import numpy as np

from vistax.collection.duplicates.alignment import FREQUENCIES

ORIENTATIONS = 8
INVERSE = np.array([0, 1, 2, 3, 4, 6, 5, 7])  # what undoes each: only the quarter turns differ
# The row and the column of the cosine transform from which each entry of a signature comes.
ROWS, COLUMNS = np.divmod(np.arange(1, FREQUENCIES**2), FREQUENCIES)
TRANSPOSED = COLUMNS * FREQUENCIES + ROWS - 1


def turned(pictures: np.ndarray, orientations: np.ndarray) -> np.ndarray:
    """Each of some square pictures in its own orientation."""
    result = np.array(pictures)
    for k in np.flatnonzero(orientations):
        bits = orientations[k]
        flipped = pictures[k, :: -1 if bits & 2 else 1, :: -1 if bits & 1 else 1]
        result[k] = flipped.T if bits & 4 else flipped
    return result


def in_every_orientation(signatures: np.ndarray) -> np.ndarray:
    """From (..., length) signatures, the (..., ORIENTATIONS, length) of their turned pictures.

    A flip changes the signs of the odd waves along it, so no picture has to be read again.
    """
    signs = np.array(
        [(-1) ** (across * COLUMNS + down * ROWS) for down, across in np.ndindex(2, 2)]
    )
    flipped = signatures[..., None, :] * signs.astype(signatures.dtype)
    return np.concatenate([flipped, flipped[..., TRANSPOSED]], axis=-2)


def without_orientation(signatures: np.ndarray) -> np.ndarray:
    """Signatures that are the same for all eight orientations of a picture.

    Signs are dropped, and each two entries that a transposition would swap are put in order.
    """
    sizes = np.abs(signatures)
    for upper in np.flatnonzero(ROWS < COLUMNS):  # in place, as there may be millions
        lower = TRANSPOSED[upper]
        pair = sizes[..., upper], sizes[..., lower]
        sizes[..., upper], sizes[..., lower] = np.maximum(*pair), np.minimum(*pair)
    return sizes
