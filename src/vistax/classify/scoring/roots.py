"""Scoring with one weight vector per classifier, for the square roots of histograms."""

import numpy as np
from numba import njit

from vistax.classify.model import Model
from vistax.classify.scoring.codes import RUN, CodeBuffer, Codes, positive_in_run, read_only
from vistax.classify.scoring.dense import folded
from vistax.classify.scoring.panels import Panels
from vistax.lanes import lowest_bit


class Roots:
    """Most bins are empty, and are skipped."""

    sparse = True

    def __init__(self, axes: np.ndarray | None) -> None:
        self.axes, self._buffer = axes, CodeBuffer()

    def encode(self, vectors: np.ndarray) -> Codes:
        codes = self._buffer.codes(len(vectors), vectors.size)
        _roots(read_only(vectors), *codes)
        return codes

    def weights(self, model: Model) -> np.ndarray:
        return folded(self.axes, model)

    def strongest(self, codes: Codes) -> Codes:
        return codes

    def work(self, codes: Codes) -> np.ndarray:
        return np.diff(codes.starts)

    def compile(self, model: Model) -> Panels:
        return Panels.of(self.weights(model), model.bias)

    def compile_groups(self, model: Model, edges: np.ndarray) -> Panels:
        return Panels.of(self.weights(model), model.bias, edges)


class SummedRoots(Roots):
    """For the Bhattacharyya kernel, which is linear in the histograms' square roots."""

    def __init__(self, training: np.ndarray) -> None:
        super().__init__(None)
        self.training = training

    def weights(self, model: Model) -> np.ndarray:
        return np.sqrt(self.training[model.terms]).T @ model.coef


@njit(cache=True, nogil=True, error_model="numpy")
def _roots(
    vectors: np.ndarray, starts: np.ndarray, indices: np.ndarray, weights: np.ndarray
) -> None:
    n, one = np.uint64(0), np.uint64(1)
    for i in range(len(vectors)):
        row = vectors[i]
        for first in range(0, len(row), RUN):
            present = positive_in_run(row, first)
            while present:
                d = np.uint64(first) + lowest_bit(present)
                present &= present - one
                indices[n], weights[n] = d, row[d]
                n += one
        starts[i + 1] = n
        own = weights[starts[i] : starts[i + 1]]
        for k in range(len(own)):
            own[k] = np.sqrt(own[k])
