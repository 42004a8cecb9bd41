"""Linear discriminant analysis with a shrunk covariance, in time linear in images and classes.

With few images to a class, the weaker discriminant directions hold more noise than signal. How
many to keep is settled on training images that are held out for the purpose.
"""

import numpy as np
from scipy.linalg import cholesky, eigh, solve_triangular

from vistax.classify.linear import class_sums, linear_model
from vistax.classify.model import Learner, Model
from vistax.dataset.draws import hold_out

ROWS_AT_ONCE = 65_536
RANKS = (32, 48, 64, 96, 128, 256)  # tried beside the full rank
MOST_SCORES = 100_000_000  # of held-out images by classes, from which the rank is chosen
MOST_HELD_OUT = 4000


class Lda(Learner):
    def fit(self, rows: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Model:
        moments = Moments(labels.max() + 1, self.data.shape[1])
        held = _held_out(labels, self.groups[rows], moments.full_rank, rng)
        kept = np.flatnonzero(~held)
        for part in np.array_split(kept, len(kept) // ROWS_AT_ONCE + 1):
            moments.add(self.data[rows[part]], labels[part])
        rank = moments.full_rank
        if held.any():
            points, truth = self.data[rows[held]], labels[held]
            rank = _best_rank(moments.discriminants(self.settings["shrinkage"]), points, truth)
            moments.add(points, truth)
        centre, axes, means = moments.discriminants(self.settings["shrinkage"])
        axes, means = axes[:, :rank], means[:, :rank]
        bias = -0.5 * (means**2).sum(axis=1) - means @ (centre @ axes)
        return linear_model(axes @ means.T, bias)


class Moments:
    """What Gaussian classes with one covariance need to know of their points, batch by batch."""

    def __init__(self, classes: int, length: int) -> None:
        self.counts, self.sums = np.zeros(classes), np.zeros((classes, length))
        self.products, self.origin = np.zeros((length, length)), np.zeros(length)
        self.full_rank = min(classes - 1, length)

    def add(self, points: np.ndarray, labels: np.ndarray) -> None:
        if not self.counts.any():  # sums of squares about a far origin would lose their digits
            self.origin = points.mean(axis=0, dtype=float)
        centred = points - self.origin
        self.counts += np.bincount(labels, minlength=len(self.counts))
        self.sums += class_sums(centred, labels, len(self.counts))
        self.products += centred.T @ centred

    def leading(self, length: int) -> "Moments":
        """The moments of the points' first coordinates alone."""
        cut = Moments(len(self.counts), min(length, len(self.origin)))
        cut.counts, cut.sums, cut.origin = self.counts, self.sums[:, :length], self.origin[:length]
        cut.products = self.products[:length, :length]
        return cut

    @property
    def freedom(self) -> float:
        """The degrees of freedom of the covariance."""
        return self.counts.sum() - len(self.counts)

    def covariances(self, shrinkage: float) -> tuple[np.ndarray, np.ndarray]:
        """The covariance within classes, and the same shrunk this far towards a sphere."""
        means = self.sums / self.counts[:, None]
        covariance = (self.products - means.T @ self.sums) / max(self.freedom, 1)
        variance = max(np.trace(covariance) / len(covariance), 0)
        floor = 1e-6 * (variance + (means - means.mean(axis=0)).var()) or 1.0
        shrunk = covariance * (1 - shrinkage)
        shrunk[np.diag_indices(len(shrunk))] += shrinkage * variance + floor
        return covariance, shrunk

    def discriminants(self, shrinkage: float | str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A centre, (length, full rank) axes, and the class means along them from the centre.

        Along the axes, classes have unit variance, and the first axis separates them most.
        """
        length, means = len(self.products), self.sums / self.counts[:, None]
        centre = means.mean(axis=0)
        means -= centre
        # `auto` is as if each dimension had brought a sample of spherical noise.
        share = length / (length + self.freedom) if shrinkage == "auto" else float(shrinkage)
        covariance = self.covariances(share)[1]
        root = cholesky(covariance, lower=True, check_finite=False)
        white = solve_triangular(root, means.T, lower=True, check_finite=False)
        if len(means) < length:
            turn = np.linalg.svd(white, full_matrices=False)[0]
        else:
            turn = eigh(white @ white.T, check_finite=False)[1][:, ::-1]
        turn = turn[:, : self.full_rank]
        axes = solve_triangular(root, turn, trans="T", lower=True, check_finite=False)
        return self.origin + centre, axes, white.T @ turn


def _held_out(
    labels: np.ndarray, groups: np.ndarray, full_rank: int, rng: np.random.Generator
) -> np.ndarray:
    """(labels,) up to a fifth of each class; none where there is no rank to choose."""
    held = np.zeros(len(labels), bool)
    if full_rank > RANKS[0]:
        counts = np.bincount(labels)
        fifth, _ = hold_out(labels, groups, (counts[labels] + 2) // 5, rng)
        spare = np.flatnonzero(fifth)
        held[rng.permutation(spare)[: min(MOST_HELD_OUT, MOST_SCORES // len(counts))]] = True
        held = np.isin(groups, groups[held])
    return held


def _best_rank(
    discriminants: tuple[np.ndarray, np.ndarray, np.ndarray], points: np.ndarray, truth: np.ndarray
) -> int:
    """The rank that gets most points right. The full one stays unless it is clearly beaten."""
    centre, axes, means = (array.astype(np.float32) for array in discriminants)
    places = (points - centre) @ axes
    ranks = [rank for rank in RANKS if rank < axes.shape[1]] + [axes.shape[1]]
    parts = np.array_split(places, len(places) // 256 + 1)
    right = []
    for rank in ranks:
        kept = np.ascontiguousarray(means[:, :rank])
        bias = -0.5 * (kept**2).sum(axis=1)
        answers = [(part[:, :rank] @ kept.T + bias).argmax(axis=1) for part in parts]
        right.append(np.concatenate(answers) == truth)
    best = int(np.argmax([hits.sum() for hits in right]))
    gain, changes = right[best].sum() - right[-1].sum(), (right[best] != right[-1]).sum()
    return ranks[best] if gain > np.sqrt(changes) else ranks[-1]
