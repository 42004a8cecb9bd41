"""`cosine` in the space of a Gaussian kernel.

Ridge regression on one-hot labels maps an image to a point with a coordinate for each category.
What the regression leaves unexplained is the variation within categories there. Evening that out
is kernel discriminant analysis, by optimal scoring (Hastie, Tibshirani and Buja, 1994). It is much
more accurate than the regression's own scores, which let a category between two others be masked.

Both regressions here are solved once. Leaving a fold out is then a correction to that solution.
"""

from collections.abc import Callable, Iterable
from typing import Protocol

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack

from vistax.classify.linear import class_sums

SHRINKAGE = 0.05  # added to the variation within categories, whose mean variance is 1
JITTER = 1e-3  # keeps the landmarks' own kernel positive definite in spite of rounding
# From some rows to their kernel values and their labels, a batch at a time.
Batches = Callable[[np.ndarray], Iterable[tuple[np.ndarray, np.ndarray]]]


class Regression(Protocol):
    def without(self, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(landmarks, categories) coefficients that are fitted without these rows, and, up to a
        factor, the (categories, categories) products of the labels with their residuals."""


class OnAllImages:
    """Exact, where the rows are the landmarks with the numbers `places`."""

    def __init__(
        self,
        kernel: np.ndarray,
        rows: np.ndarray,
        places: np.ndarray,
        labels: np.ndarray,
        ridge: float,
    ) -> None:
        self.rows, self.places, self.labels, self.width = rows, places, labels, kernel.shape[1]
        square = np.take(kernel, places, axis=1)
        square[np.diag_indices(len(rows))] += ridge
        root = cho_factor(square.T, lower=True, overwrite_a=True, check_finite=False)[0]
        upper = np.triu(lapack.spotri(root, lower=True, overwrite_c=True)[0].T)
        self.inverse = upper + np.triu(upper, 1).T
        self.coef = class_sums(self.inverse, labels, labels.max() + 1).T

    def without(self, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        coef, own = self.coef, np.flatnonzero(np.isin(self.rows, held))
        if len(own):  # by the inverse of a partitioned matrix
            strip = self.inverse[own]
            coef = coef - strip.T @ _solve(strip[:, own], coef[own])
            coef[own] = 0
        padded = np.zeros((self.width, coef.shape[1]), np.float32)
        padded[self.places] = coef
        return padded, class_sums(coef, self.labels, coef.shape[1])


class OnLandmarks:
    """For any number of rows, by Nyström's method: nothing is larger than landmarks squared."""

    def __init__(
        self, batches: Batches, rows: np.ndarray, count: int, own: np.ndarray, ridge: float
    ) -> None:
        """`own` is the landmarks' kernel with each other, and `count` the number of categories."""
        self.batches, self.rows = batches, rows
        start = (
            ridge * (own + JITTER * np.eye(len(own))),
            np.zeros((count, len(own))),
            np.zeros(count),
        )
        self.sums = self._with(start, rows, 1)

    def without(self, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        products, by_category, sizes = self._with(self.sums, np.intersect1d(self.rows, held), -1)
        coef = _solve(products, by_category.T)
        return coef.astype(np.float32), np.diag(sizes) - by_category @ coef

    def _with(self, sums: tuple, rows: np.ndarray, sign: int) -> tuple:
        """In float64, because squaring the kernel squares its condition number."""
        products, by_category, sizes = map(np.copy, sums)
        add = np.add if sign > 0 else np.subtract
        for kernel, labels in self.batches(rows):
            wide = kernel.astype(float)
            add(products, wide.T @ wide, out=products)
            by_category += sign * class_sums(wide, labels, len(sizes))
            sizes += sign * np.bincount(labels, minlength=len(sizes))
        return products, by_category, sizes


def kernel_cosine(regression: Regression, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(landmarks, categories) weights of the kernel's values, and (categories,) biases."""
    coef, residuals = regression.without(held)
    count = len(residuals)
    within = (residuals + residuals.T).astype(float)
    inverse = np.linalg.inv(within * count / np.trace(within) + SHRINKAGE * np.eye(count))
    targets = np.eye(count) - 1 / count  # each category's one-hot label, seen from their centre
    directions = inverse - inverse.mean(axis=1, keepdims=True)
    directions /= np.sqrt((directions * targets).sum(axis=0) + 1e-24)
    return coef @ directions.astype(np.float32), -directions.mean(axis=0).astype(np.float32)


def _solve(matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
    root = cho_factor(matrix.T, overwrite_a=True, check_finite=False)
    return cho_solve(root, right, check_finite=False)
