"""A table of classifiers, laid out so that any group of its columns can be scored alone.

A group's columns are stored in panels of up to 64, whose running sums fit in registers. Images
are sorted by the group that they ask for, so a panel is read once for the whole batch. An image's
terms are always added in the same order, so its scores never depend on the rest of its batch.
"""

import numpy as np
from numba import njit

from vistax.classify.scoring.codes import Codes
from vistax.classify.scoring.products import PANEL, dense_product, sparse_product
from vistax.lanes import WIDTH


class Panels:
    """A (height, classifiers) table and its biases. Group g is columns `edges[g]:edges[g + 1]`."""

    def __init__(self, height: int, bias: np.ndarray, edges: np.ndarray | None = None) -> None:
        self.height, self.bias = height, np.array(bias, np.float32)
        self.edges = np.array([0, len(bias)] if edges is None else edges, np.int64)
        widths = np.diff(self.edges)
        self.widest = int(widths.max())
        within = np.arange(len(bias)) - np.repeat(self.edges[:-1], widths)
        self._firsts = np.arange(len(bias)) - within % PANEL  # of each column's panel
        self._widths = np.minimum(PANEL, np.repeat(self.edges[1:], widths) - self._firsts)
        # Padding lets a panel be read 16 floats at a time, and the table start on a cache line.
        buffer = np.zeros(height * len(bias) + 2 * WIDTH, np.float32)
        self.table = buffer[-(buffer.ctypes.data // 4) % WIDTH :]

    @classmethod
    def of(cls, table: np.ndarray, bias: np.ndarray, edges: np.ndarray | None = None) -> "Panels":
        panels = cls(len(table), bias, edges)
        panels.fill(0, table)
        return panels

    def fill(self, first: int, block: np.ndarray) -> None:
        """Write the (height, any number) columns from `first` on."""
        block = np.ascontiguousarray(block, np.float32)
        _fill(self.table, block, first, self._firsts, self._widths)

    def scores(self, codes: Codes | np.ndarray, images: np.ndarray) -> np.ndarray:
        return self.group_scores(codes, images, np.zeros(len(images), np.int64))

    def group_scores(
        self, codes: Codes | np.ndarray, images: np.ndarray, groups: np.ndarray
    ) -> np.ndarray:
        order, runs = sort_by_group(groups, len(self.edges) - 1)
        sums = np.zeros((len(images), -(-self.widest // WIDTH) * WIDTH), np.float32)
        layout = self.table, self.height, self.edges, self.bias
        if isinstance(codes, Codes):
            starts, indices, weights = codes
            sparse_product(starts, indices, weights, images, order, runs, *layout, sums)
        else:
            dense_product(codes, images, order, runs, *layout, sums)
        return sums[:, : self.widest]


@njit(cache=True, nogil=True)
def _fill(
    table: np.ndarray, block: np.ndarray, first: int, firsts: np.ndarray, widths: np.ndarray
) -> None:
    height, count = block.shape
    done = 0
    while done < count:  # the block's columns in one panel at a time
        column = first + done
        at, width = firsts[column] * (height - 1) + column, widths[column]
        together = min(firsts[column] + width - column, count - done)
        for row in range(height):
            for k in range(together):
                table[np.uint64(at + row * width + k)] = block[row, np.uint64(done + k)]
        done += together


@njit(cache=True, nogil=True)
def sort_by_group(groups: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort: the order, and (count + 1,) where each group begins in it."""
    runs = np.zeros(count + 2, np.int64)
    for group in groups:
        runs[group + 2] += 1
    for k in range(1, len(runs)):
        runs[k] += runs[k - 1]
    order = np.empty(len(groups), np.int64)
    for pair, group in enumerate(groups):
        order[runs[group + 1]] = pair
        runs[group + 1] += 1
    return order, runs[:-1]
