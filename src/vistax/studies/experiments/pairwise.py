"""An SVM for every pair of categories, asked all at once (one-vs-one) or along a DAG."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit

from vistax.classify.dual import Solver
from vistax.progress import tracked

MARGINS_AT_ONCE = 2**22


class Pairwise(NamedTuple):
    """The margin of a against b is `half(a, b) - half(b, a) + bias[a, b]`, for a < b, where
    `half(a, b)` sums `coef[b]` times an image's matches, over a's training images."""

    coef: np.ndarray  # (categories, training images), none negative
    bias: np.ndarray  # (categories, categories)
    starts: np.ndarray  # (categories + 1,) where each category's training images begin

    @classmethod
    def fit(cls, kernel: np.ndarray, labels: np.ndarray, penalty: float) -> "Pairwise":
        """The kernel's rows are in order of category, as in every training list."""
        sizes = np.bincount(labels)
        count, starts = len(sizes), np.append(0, np.cumsum(sizes))
        runs = list(map(slice, starts[:-1], starts[1:]))
        coef = np.zeros((count, len(labels)), np.float32)
        bias = np.zeros((count, count), np.float32)
        for a in tracked(range(count), count, "categories' pairs"):
            for b in range(a + 1, count):
                own, other, edge = runs[a], runs[b], sizes[a]
                pair = np.empty((edge + sizes[b],) * 2, np.float32)
                pair[:edge, :edge], pair[edge:, edge:] = kernel[own, own], kernel[other, other]
                pair[:edge, edge:], pair[edge:, :edge] = kernel[own, other], kernel[own, other].T
                bounds = np.repeat([penalty, -penalty], (edge, sizes[b]))
                weights, bias[a, b], _ = Solver(pair).fit(bounds)
                coef[b, own], coef[a, other] = weights[:edge], -weights[edge:]
        return cls(coef, bias, starts)

    def vote(self, matches: np.ndarray) -> np.ndarray:
        """From (images, training images): the category with most wins, or the first of those."""
        count, answers = len(self.bias), []
        step = max(16, MARGINS_AT_ONCE // count**2)
        for start in range(0, len(matches), step):
            part = np.ascontiguousarray(matches[start : start + step].T)
            halves = np.empty((count, count, part.shape[1]), np.float32)
            for a, (first, end) in enumerate(pairwise(self.starts)):
                np.matmul(self.coef[:, first:end], part[first:end], out=halves[a])
            answers.append(_wins(halves, self.bias).argmax(axis=0))
        return np.concatenate(answers)

    def descend(self, matches: np.ndarray) -> np.ndarray:
        """DAG-SVM (Platt, Cristianini and Shawe-Taylor): of the first and last category that are
        left, the loser leaves, until one remains."""
        return _descend(np.require(matches, np.float32, ["C", "W"]), *self)


@njit(cache=True, nogil=True)
def _wins(halves: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """(categories, images) from (categories, categories, images) halves of margins."""
    count, _, images = halves.shape
    wins = np.zeros((count, images), np.int32)
    for a in range(count):
        for b in range(a + 1, count):
            ours, theirs, needed = halves[a, b], halves[b, a], -bias[a, b]
            for i in range(images):
                won = np.int32(ours[i] - theirs[i] > needed)
                wins[a, i] += won
                wins[b, i] += 1 - won
    return wins


@njit(cache=True, nogil=True, fastmath=True)
def _descend(
    matches: np.ndarray, coef: np.ndarray, bias: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    answers = np.empty(len(matches), np.int64)
    for i in range(len(matches)):
        a, b = 0, len(bias) - 1
        while a < b:
            margin = bias[a, b]
            for j in range(np.uint64(starts[a]), np.uint64(starts[a + 1])):
                margin += coef[b, j] * matches[i, j]
            for j in range(np.uint64(starts[b]), np.uint64(starts[b + 1])):
                margin -= coef[a, j] * matches[i, j]
            if margin > 0:
                b -= 1
            else:
                a += 1
        answers[i] = a
    return answers
