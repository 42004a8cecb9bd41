"""Sparse codes: a batch of images as weights on the rows of a table."""

from typing import NamedTuple

import numpy as np
from numba import njit

from vistax.lanes import WIDTH, positive_bits

RUN = 4 * WIDTH  # dimensions whose non-zero values are found at once, as the bits of one word


class Codes(NamedTuple):
    """As a CSR matrix: image i has entries `starts[i]` to `starts[i + 1]`, roughly in order."""

    starts: np.ndarray  # int64
    indices: np.ndarray  # uint32
    weights: np.ndarray  # float32


class CodeBuffer:
    """Memory for codes. It is used again for each batch: fresh pages cost more than encoding."""

    def __init__(self) -> None:
        self.indices, self.weights = np.empty(0, np.uint32), np.empty(0, np.float32)

    def codes(self, images: int, entries: int) -> Codes:
        """Blank codes of up to `entries` in all. They overwrite those of the last call."""
        if entries > len(self.indices):
            self.indices, self.weights = np.empty(entries, np.uint32), np.empty(entries, np.float32)
        return Codes(np.zeros(images + 1, np.int64), self.indices, self.weights)


def read_only(vectors: np.ndarray) -> np.ndarray:
    """A read-only view, like a memory map, so that Numba compiles one version for both."""
    view = np.ascontiguousarray(vectors, np.float32).view()
    view.flags.writeable = False
    return view


@njit(cache=True, nogil=True, inline="always")
def positive_in_run(values: np.ndarray, first: int) -> np.uint64:
    """A bit for each of the RUN values from `first` on, as far as they go: set if it is above 0."""
    bits = np.uint64(0)
    if first + RUN <= len(values):
        for part in range(RUN // WIDTH):
            bits |= positive_bits(values, first + part * WIDTH) << np.uint64(part * WIDTH)
    else:
        for d in range(first, len(values)):
            bits |= np.uint64(values[d] > 0) << np.uint64(d - first)
    return bits
