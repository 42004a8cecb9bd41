"""Intersection-kernel SVMs through per-dimension tables (after Maji, Berg and Malik, 2008).

Such an SVM's score is a sum of one function of each dimension. Each function is tabulated and
interpolated linearly, so a score costs the same however many support vectors there are.
"""

from functools import cached_property

import numpy as np
from numba import njit

from vistax.classify.model import Model
from vistax.classify.scoring.codes import RUN, CodeBuffer, Codes
from vistax.classify.scoring.knots import CELLS, Knots
from vistax.classify.scoring.panels import Panels
from vistax.lanes import WIDTH, add, load, multiply_add, splat, store


class Tables:
    sparse = True

    def __init__(self, training: np.ndarray) -> None:
        self.training = training
        self.knots = Knots.fit(training)
        self._buffer, self._strong_buffer = CodeBuffer(), CodeBuffer()

    @cached_property
    def _training_codes(self) -> Codes:
        return self.knots.encode(self.training, CodeBuffer())

    def encode(self, vectors: np.ndarray) -> Codes:
        return self.knots.encode(vectors, self._buffer)

    def strongest(self, codes: Codes) -> Codes:
        return self.knots.strongest(codes, self._strong_buffer)

    def work(self, codes: Codes) -> np.ndarray:
        return np.diff(codes.starts)

    def compile(self, model: Model) -> Panels:
        return self.compile_groups(model, np.array([0, len(model.bias)]))

    def compile_groups(self, model: Model, edges: np.ndarray) -> Panels:
        panels = Panels(self.knots.height, model.bias, edges)
        block = np.empty((panels.height, WIDTH), np.float32)
        for first in range(0, len(model.bias), WIDTH):
            coef = model.coef[:, first : first + WIDTH]
            width, used = coef.shape[1], coef.any(axis=1)
            padded = np.pad(coef[used], ((0, 0), (0, WIDTH - width))).astype(np.float32, "C")
            block[:] = 0
            _spread(*self._training_codes, model.terms[used].astype(np.int64), padded, block)
            _tabulate(block, self.knots.firsts, self.knots.values)
            panels.fill(first, block[:, :width])
        return panels


@njit(cache=True, nogil=True)
def _spread(
    starts: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    support: np.ndarray,
    coef: np.ndarray,
    block: np.ndarray,
) -> None:
    """Add each support vector's coefficients to its knots."""
    for i in range(len(support)):
        row = load(coef, i * WIDTH)
        for n in range(np.uint64(starts[support[i]]), np.uint64(starts[support[i] + 1])):
            at = indices[n] * WIDTH
            store(block, at, multiply_add(splat(weights[n]), row, load(block, at)))


@njit(cache=True, nogil=True)
def _tabulate(block: np.ndarray, firsts: np.ndarray, knots: np.ndarray) -> None:
    """Turn the coefficients at the knots into the functions' values there.

    From one knot to the next, a function's slope is the sum of the coefficients above.
    """
    slopes = np.empty((CELLS + 2, WIDTH), np.float32)
    for run in range(len(firsts) - 1):
        first, last = firsts[run], firsts[run + 1] - 1
        for j in range(RUN):
            slope = value = splat(0.0)
            for k in range(last - 1, first, -1):
                slope = add(slope, load(block, (k * RUN + j) * WIDTH))
                store(slopes, (k - first) * WIDTH, slope)
            store(block, (first * RUN + j) * WIDTH, value)
            for k in range(first + 1, last):
                gap = splat(knots[k] - knots[k - 1])
                value = multiply_add(gap, load(slopes, (k - first) * WIDTH), value)
                store(block, (k * RUN + j) * WIDTH, value)
            store(block, (last * RUN + j) * WIDTH, value)
