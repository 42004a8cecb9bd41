"""The histogram intersection kernel: the sum over dimensions of the smaller value."""

import numpy as np
from numba import njit

from vistax.lanes import WIDTH, add, load, minimum, splat, store

COLUMNS = 4 * WIDTH  # running sums that fit in registers
DIMENSIONS = 128  # so that COLUMNS x DIMENSIONS values fit in the first-level cache
ROWS = 1024


def match(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(len(a), len(b)) float32 intersections of the rows of two non-negative matrices."""
    out = np.empty((len(a), len(b)), np.float32)
    for start in range(0, len(a), ROWS):
        rows = np.ascontiguousarray(a[start : start + ROWS], np.float32)
        entries = _nonzero_entries(rows)
        for first in range(0, len(b), COLUMNS):
            columns = np.array(b[first : first + COLUMNS], np.float32)
            sums = _intersect(*entries, columns)
            out[start : start + ROWS, first : first + COLUMNS] = sums[:, : len(columns)]
    return out


@njit(cache=True, nogil=True)
def _nonzero_entries(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows' non-zero values, stripe of dimensions by stripe, and row by row within each."""
    count, length = rows.shape
    stripes = -(-length // DIMENSIONS)
    ends = np.empty((stripes, count), np.int64)
    offsets = np.empty(rows.size + 1, np.uint16)
    values = np.empty(rows.size + 1, np.float32)
    n = 0
    for stripe in range(stripes):
        for i in range(count):
            part = rows[i, stripe * DIMENSIONS : (stripe + 1) * DIMENSIONS]
            for d in range(len(part)):
                offsets[n], values[n] = d * COLUMNS, part[d]
                n += part[d] > 0
            ends[stripe, i] = n
    return ends, offsets, values


@njit(cache=True, nogil=True)
def _intersect(
    ends: np.ndarray, offsets: np.ndarray, values: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    stripes, count = ends.shape
    sums = np.zeros((count, COLUMNS), np.float32)
    # Loads that straddle two cache lines take twice as long, so the tile starts on one.
    buffer = np.zeros(DIMENSIONS * COLUMNS + WIDTH, np.float32)
    tile = buffer[(-(np.int64(buffer.ctypes.data) // 4)) % WIDTH :]
    start = 0
    for stripe in range(stripes):
        for j in range(len(columns)):
            part = columns[j, stripe * DIMENSIONS : (stripe + 1) * DIMENSIONS]
            for d in range(len(part)):
                tile[d * COLUMNS + j] = part[d]
        for i in range(count):
            s0 = s1 = s2 = s3 = splat(0.0)
            for n in range(np.uint64(start), np.uint64(ends[stripe, i])):
                value, at = splat(values[n]), offsets[n]
                s0 = add(s0, minimum(value, load(tile, at)))
                s1 = add(s1, minimum(value, load(tile, at + WIDTH)))
                s2 = add(s2, minimum(value, load(tile, at + 2 * WIDTH)))
                s3 = add(s3, minimum(value, load(tile, at + 3 * WIDTH)))
            start, at = ends[stripe, i], i * COLUMNS
            store(sums, at, add(s0, load(sums, at)))
            store(sums, at + WIDTH, add(s1, load(sums, at + WIDTH)))
            store(sums, at + 2 * WIDTH, add(s2, load(sums, at + 2 * WIDTH)))
            store(sums, at + 3 * WIDTH, add(s3, load(sums, at + 3 * WIDTH)))
    return sums
