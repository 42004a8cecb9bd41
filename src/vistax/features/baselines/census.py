"""The census transform (Zabih and Woodfill, 1994) and its modified form (Fröba and Ernst, 2004).

A pixel's code says which pixels of its 3 x 3 block are brighter, in row order from the highest
bit. The codes are counted in the spatial pyramid, as words are.
"""

from collections.abc import Sequence

import numpy as np

from vistax.features.methods import Description, Settings, Vocabulary
from vistax.features.visual_words.pyramid import pyramid_histogram


def encode(description: Description, vocabulary: Vocabulary, settings: Settings) -> np.ndarray:
    return pyramid_histogram([transform(description[0])], 2**8, settings["levels"])


def encode_modified(
    description: Description, vocabulary: Vocabulary, settings: Settings
) -> np.ndarray:
    return pyramid_histogram([modified_transform(description[0])], 2**9, settings["levels"])


def transform(picture: np.ndarray) -> np.ndarray:
    """8 bits for each pixel off the border: its neighbours against itself."""
    block = _block(picture)
    centre = block.pop(4)
    return _bits([pixel > centre for pixel in block])


def modified_transform(picture: np.ndarray) -> np.ndarray:
    """9 bits for each pixel off the border: its block's pixels against their mean."""
    block = _block(picture)
    total = sum(block)
    return _bits([9 * pixel > total for pixel in block])


def _block(picture: np.ndarray) -> list[np.ndarray]:
    lack = [(0, max(0, 3 - side)) for side in picture.shape]
    grey = np.pad(picture, lack, mode="edge").astype(np.int16)
    height, width = (side - 2 for side in grey.shape)
    return [grey[y : y + height, x : x + width] for y in range(3) for x in range(3)]


def _bits(planes: Sequence[np.ndarray]) -> np.ndarray:
    codes = np.zeros(planes[0].shape, np.uint16)
    for plane in planes:
        codes += codes + plane
    return codes
