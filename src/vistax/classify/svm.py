"""One-vs-all SVMs on a match matrix."""

from collections.abc import Callable

import numpy as np
from numba import njit

from vistax.classify.dual import Solver
from vistax.classify.model import Learner, Model
from vistax.collection.dataset.draws import random_ranks
from vistax.progress import mapped


class Svm(Learner):
    def fit(self, rows: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Model:
        penalty = self.settings["svm_c"]
        negatives = -penalty * _stratified_subset(labels, self.settings["train_fraction"], rng)
        return self._fit(
            rows, lambda k: np.where(labels == k, penalty, negatives), labels.max() + 1
        )

    def fit_branch(self, rows: np.ndarray, sides: np.ndarray, rng: np.random.Generator) -> Model:
        def bounds(side: int) -> np.ndarray:
            inside = sides == side
            share = inside.mean()
            return self.settings["branch_c"] * np.where(inside, 0.5 / share, -0.5 / (1 - share))

        if sides.max() == 1:
            return self._fit(rows, lambda _: bounds(1), 1)
        return self._fit(rows, bounds, sides.max() + 1)

    def scores(self, model: Model, rows: np.ndarray) -> np.ndarray:
        parts = np.array_split(rows, len(rows) // 1024 + 1)
        sums = [_gather(self.data, part, model.terms) @ model.coef for part in parts]
        return np.concatenate(sums) + model.bias

    def _fit(self, rows: np.ndarray, bounds: Callable[[int], np.ndarray], count: int) -> Model:
        whole = np.array_equal(rows, np.arange(len(self.data)))
        solver = Solver(self.data if whole else _gather(self.data, rows, rows))
        coef = np.empty((len(rows), count), np.float32)
        bias = np.empty(count, np.float32)
        fits = mapped(lambda k: solver.fit(bounds(k)), range(count), self.threads, "SVMs")
        for k, (weights, offset, _) in enumerate(fits):
            coef[:, k], bias[k] = weights, offset
        return strip(Model(rows, coef, bias), solver.means, self.settings["strip"])


def strip(model: Model, mean_matches: np.ndarray, tolerance: float) -> Model:
    """Drop the coefficients below `tolerance` times their classifier's largest.

    The bias takes over their mean contribution; `mean_matches` is (terms,).
    """
    size = np.abs(model.coef)
    coef = np.where(size > tolerance * size.max(axis=0), model.coef, np.float32(0))
    bias = model.bias + mean_matches.astype(np.float32) @ (model.coef - coef)
    used = coef.any(axis=1)
    return Model(model.terms[used], coef[used], bias)


def _stratified_subset(labels: np.ndarray, fraction: float, rng: np.random.Generator) -> np.ndarray:
    """(labels,) True for `fraction` of each category's rows, and for one at least."""
    if fraction == 1:
        return np.ones(len(labels), bool)
    counts = np.bincount(labels)
    quota = np.maximum(1, np.floor(fraction * counts + rng.random(len(counts))))
    return random_ranks(labels, rng) < quota[labels]


@njit(cache=True, nogil=True)
def _gather(matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """matrix[np.ix_(rows, columns)], several times faster."""
    out = np.empty((len(rows), len(columns)), np.float32)
    for i in range(len(rows)):
        row = matrix[rows[i]]
        for j in range(len(columns)):
            out[i, j] = row[np.uint64(columns[j])]
    return out
