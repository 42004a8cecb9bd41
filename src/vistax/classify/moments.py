"""What Gaussian classes with one covariance need to know of their points, batch by batch."""

from typing import Any

import numpy as np
from scipy.linalg import cholesky, eigh, solve_triangular

from vistax.arrays import Rows
from vistax.classify.linear import class_sums
from vistax.classify.model import batches

ROWS_AT_ONCE = 8192
MAX_IN_DOUBLE = 50_000  # points; the covariance of more is summed in float32, at twice the speed


class Moments:
    def __init__(self, classes: int, length: int, dtype: Any = float) -> None:
        self.counts, self.means = np.zeros(classes), np.zeros((classes, length))
        self.scatter = np.zeros((length, length))  # of the points about their classes' means
        self.dtype, self.full_rank = dtype, min(classes - 1, length)

    @classmethod
    def of(cls, data: Rows, rows: np.ndarray, labels: np.ndarray, is_shrunk: bool) -> "Moments":
        """Only a covariance that will be shrunk can bear float32's rounding."""
        dtype = np.float32 if is_shrunk and len(rows) > MAX_IN_DOUBLE else float
        moments = cls(labels.max() + 1, data.shape[1], dtype)
        for part in batches(np.arange(len(rows)), ROWS_AT_ONCE):
            moments.add(data[rows[part]], labels[part])
        return moments

    def add(self, points: np.ndarray, labels: np.ndarray) -> None:
        """By the pairwise update of Chan, Golub and LeVeque, which subtracts no large sums."""
        present, own, counts = np.unique(labels, return_inverse=True, return_counts=True)
        origin = points[0].astype(self.dtype)
        centred = points - origin
        means = class_sums(centred, own, len(present)) / counts[:, None].astype(self.dtype)
        centred -= means[own]
        self.scatter += centred.T @ centred
        before, gaps = self.counts[present], means + (origin - self.means[present])
        met = np.flatnonzero(before)
        apart = gaps[met] * np.sqrt(before * counts / (before + counts))[met, None]
        self.scatter += apart.T @ apart
        self.means[present] += gaps * (counts / (before + counts))[:, None]
        self.counts[present] += counts

    def leading(self, length: int) -> "Moments":
        """The moments of the points' first coordinates alone."""
        cut = Moments(len(self.counts), min(length, len(self.scatter)))
        cut.counts, cut.means = self.counts, self.means[:, :length]
        cut.scatter = self.scatter[:length, :length]
        return cut

    @property
    def freedom(self) -> float:
        """The degrees of freedom of the covariance."""
        return self.counts.sum() - len(self.counts)

    def covariances(self, shrinkage: float) -> tuple[np.ndarray, np.ndarray]:
        """The covariance within classes, and the same shrunk this far towards a sphere."""
        covariance = self.scatter / max(self.freedom, 1)
        variance = np.trace(covariance) / len(covariance)
        sample = self.means[:: len(self.means) // ROWS_AT_ONCE + 1]
        floor = 1e-6 * (variance + sample.var(axis=0).mean()) or 1.0
        shrunk = covariance * (1 - shrinkage)
        shrunk[np.diag_indices(len(shrunk))] += shrinkage * variance + floor
        return covariance, shrunk

    def discriminants(
        self, shrinkage: float | str, rank: int | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A centre, (length, at most rank) axes, and the class means along them from the centre.

        Along the axes, classes have unit variance, and the first axis separates them most.
        """
        length, centre = len(self.scatter), self.means.mean(axis=0)
        means = np.subtract(self.means, centre, out=np.empty(self.means.shape, self.dtype))
        # `auto` is as if each dimension had brought a sample of spherical noise.
        share = length / (length + self.freedom) if shrinkage == "auto" else float(shrinkage)
        covariance, rank = self.covariances(share)[1], min(rank or length, self.full_rank)
        if len(means) < length:
            root = cholesky(covariance, lower=True, check_finite=False)
            white = solve_triangular(root, means.T, lower=True, check_finite=False)
            turn = np.linalg.svd(white, full_matrices=False)[0][:, :rank]
            axes = solve_triangular(root, turn, trans="T", lower=True, check_finite=False)
        else:
            axes = eigh(means.T @ means, covariance, check_finite=False)[1][:, ::-1][:, :rank]
        return centre, axes, means @ axes.astype(self.dtype)
