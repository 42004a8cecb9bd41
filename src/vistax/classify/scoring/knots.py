"""Where the tables have their knots, and how a vector is shared among them.

Knots are training values. Interpolation errs where values are many and far apart, so their
density follows the square root of the values' density, which minimises the squared error. Small
counts, which are most of a histogram, each get a knot and are exact.

A run of 64 dimensions shares its knots, and dimension j of the run has row 64 k + j of the table
for knot k. So finding a knot stays in the first-level cache, and the rows in most use are adjacent.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from vistax.classify.scoring.codes import RUN, CodeBuffer, Codes, positive_in_run, read_only
from vistax.lanes import lowest_bit

# A cell holds at most one knot. It is the values that share all but the last SHIFT of their bits:
# a thirty-second of an octave.
CELLS, SHIFT = 512, 18
KNOTS_PER_RUN = 64  # on average, at most
MIN_TOTAL_KNOTS = 2048  # the smallest budget for all runs, so short vectors get more in each
BEYOND = 1e30  # the last knot of each run, above any value


class Knots(NamedTuple):
    values: np.ndarray  # (knots,) float32; each run's rise from 0 to BEYOND
    firsts: np.ndarray  # (runs + 1,) where each run's values begin
    bases: np.ndarray  # (runs,) the leading bits of cell 0
    lookup: np.ndarray  # (runs, CELLS) uint32: the first knot in this cell or a later one
    strong: np.ndarray  # (knots,) float32: 1 for the values above the median, and else 0

    @classmethod
    def fit(cls, training: np.ndarray) -> "Knots":
        largest = np.maximum.reduceat(training.max(axis=0), np.arange(0, training.shape[1], RUN))
        largest = np.maximum(largest, 1e-20).astype(np.float32)
        bases = (largest.view(np.int32) >> SHIFT) - (CELLS - 1)
        counts, smallest = _fill_cells(read_only(training), bases)
        smallest[:, -1] = largest
        gaps = np.diff(np.maximum.accumulate(smallest, axis=1), axis=1, prepend=0)
        need = np.cumsum(np.sqrt(gaps * counts), axis=1)
        quota = need[:, -1].sum() / max(KNOTS_PER_RUN * len(largest), MIN_TOTAL_KNOTS) + 1e-30
        chosen = np.diff(np.ceil(need / quota), axis=1, prepend=0) > 0
        chosen[:, -1] = True
        # A knot at 0, and one beyond any value, which a function reaches without changing.
        with_ends = np.pad(chosen, ((0, 0), (1, 1)), constant_values=True)
        values = np.pad(smallest, ((0, 0), (1, 1)), constant_values=(0, BEYOND))[with_ends]
        firsts = np.concatenate([[0], np.cumsum(with_ends.sum(axis=1))])
        lookup = (firsts[:-1, None] + 1 + np.cumsum(chosen, axis=1) - chosen).astype(np.uint32)
        strong = values > _halving_value(smallest.ravel(), counts.ravel())
        return cls(values, firsts, bases, lookup, strong.astype(np.float32))

    @property
    def height(self) -> int:
        return RUN * len(self.values)

    def encode(self, vectors: np.ndarray, buffer: CodeBuffer) -> Codes:
        """Each non-zero value as weights on the knot it lies on, or on the two around it."""
        codes = buffer.codes(len(vectors), 2 * vectors.size)
        _encode(read_only(vectors), self.values, self.bases, self.lookup, *codes)
        return codes

    def strongest(self, codes: Codes, buffer: CodeBuffer) -> Codes:
        """The entries at the strong knots alone."""
        kept = buffer.codes(len(codes.starts) - 1, codes.starts[-1] + 1)
        _keep(*codes, self.strong, *kept)
        return kept


def _halving_value(values: np.ndarray, counts: np.ndarray) -> float:
    """The value with as nearly half of the counts above it as ties allow."""
    distinct, which = np.unique(values, return_inverse=True)
    up_to = np.cumsum(np.bincount(which, counts))
    return float(distinct[np.abs(up_to - up_to[-1] / 2).argmin()])


@njit(cache=True, nogil=True, inline="always")
def _cell(value_bits: int, base: int) -> np.uint64:
    return np.uint64(min(max((value_bits >> SHIFT) - base, 0), CELLS - 1))


@njit(cache=True, nogil=True)
def _fill_cells(training: np.ndarray, bases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(runs, CELLS) the number of non-zero values in each cell, and the smallest."""
    counts = np.zeros((len(bases), CELLS))
    smallest = np.zeros((len(bases), CELLS), np.float32)
    as_bits = training.view(np.int32)
    for i in range(len(training)):
        row = training[i]
        for run in range(len(bases)):
            present = positive_in_run(row, run * RUN)
            while present:
                d = np.uint64(run * RUN) + lowest_bit(present)
                present &= present - np.uint64(1)
                cell = _cell(as_bits[i, d], bases[run])
                if counts[run, cell] == 0 or row[d] < smallest[run, cell]:
                    smallest[run, cell] = row[d]
                counts[run, cell] += 1
    return counts, smallest


@njit(cache=True, nogil=True, error_model="numpy")
def _encode(
    vectors: np.ndarray,
    knots: np.ndarray,
    bases: np.ndarray,
    lookup: np.ndarray,
    starts: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
) -> None:
    as_bits = vectors.view(np.int32)
    n, one, stride = np.uint64(0), np.uint64(1), np.uint64(RUN)
    for i in range(len(vectors)):
        row, row_bits = vectors[i], as_bits[i]
        for run in range(len(bases)):
            present, first, base = positive_in_run(row, run * RUN), np.uint64(run * RUN), bases[run]
            while present:
                j = lowest_bit(present)
                present &= present - one
                value = row[first + j]
                k = np.uint64(lookup[run, _cell(row_bits[first + j], base)])
                if value == knots[k]:
                    indices[n], weights[n] = k * stride + j, 1
                    n += one
                else:
                    k += np.uint64(value > knots[k])
                    rest = (knots[k] - value) / (knots[k] - knots[k - one])
                    indices[n], weights[n] = (k - one) * stride + j, rest
                    indices[n + one], weights[n + one] = k * stride + j, np.float32(1) - rest
                    n += one + one
        starts[i + 1] = n


@njit(cache=True, nogil=True)
def _keep(
    starts: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    strong: np.ndarray,
    kept_starts: np.ndarray,
    kept_indices: np.ndarray,
    kept_weights: np.ndarray,
) -> None:
    flags = np.zeros(np.diff(starts).max(), np.float32)
    n, one = np.uint64(0), np.uint64(1)
    for i in range(len(starts) - 1):
        at, by = indices[starts[i] : starts[i + 1]], weights[starts[i] : starts[i + 1]]
        for k in range(len(at)):
            flags[k] = strong[at[k] // np.uint32(RUN)]
        for first in range(0, len(at), RUN):
            present = positive_in_run(flags[: len(at)], first)
            while present:
                k = np.uint64(first) + lowest_bit(present)
                present &= present - one
                kept_indices[n], kept_weights[n] = at[k], by[k]
                n += one
        kept_starts[i + 1] = n
