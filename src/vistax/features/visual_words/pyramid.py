"""Spatial pyramids of word counts (Lazebnik, Schmid and Ponce, 2006)."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from vistax.features.methods import Description, Settings, Vocabulary
from vistax.features.visual_words.sift import descriptor_maps
from vistax.features.visual_words.vocabulary import nearest_words


def encode(description: Description, vocabulary: Vocabulary, settings: Settings) -> np.ndarray:
    centres = vocabulary["words"]
    word_maps = [nearest_words(found, centres) for found in descriptor_maps(description, settings)]
    return pyramid_histogram(word_maps, len(centres), settings["levels"])


def pyramid_histogram(word_maps: Sequence[np.ndarray], words: int, levels: int) -> np.ndarray:
    """A float32 vector that sums to 1, ordered by level (0 to `levels`), then cell, then word.

    Each word map is (rows, columns): the word at each point of a regular grid over the image.
    """
    counts = np.zeros(((4 ** (levels + 1) - 1) // 3, words))  # by cell, through all the levels
    total = 0
    for word_map in word_maps:
        _count(np.ascontiguousarray(word_map, np.intp), 2**levels, counts)
        total += word_map.size
    _weigh_levels(counts, levels)
    return (counts.ravel() / total).astype(np.float32)


@njit(cache=True, nogil=True, boundscheck=True)
def _count(word_map: np.ndarray, side: int, counts: np.ndarray) -> None:
    """Add a map's words to the finest level, which is the last side x side rows of `counts`."""
    height, width = word_map.shape
    for y in range(height):
        first = len(counts) - side * side + (2 * y + 1) * side // (2 * height) * side
        column = 0
        for x in range(width):
            while (2 * x + 1) * side >= (column + 1) * 2 * width:
                column += 1
            counts[first + column, word_map[y, x]] += 1


@njit(cache=True, nogil=True)
def _weigh_levels(counts: np.ndarray, levels: int) -> None:
    """From the finest level up: add each cell to the one that holds it, then weigh it."""
    weight, end = 1.0, len(counts)
    for level in range(levels, 0, -1):
        side, weight = 1 << level, weight / 2
        first = end - side * side
        for row in range(side):
            for column in range(side):
                cell = first + row * side + column
                parent = first - side * side // 4 + row // 2 * (side // 2) + column // 2
                for word in range(counts.shape[1]):
                    counts[parent, word] += counts[cell, word]
                    counts[cell, word] *= weight
        end = first
    for word in range(counts.shape[1]):
        counts[0, word] *= weight
