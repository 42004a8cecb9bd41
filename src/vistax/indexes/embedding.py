"""The label embedding: a few mixtures of the flat classifiers, along which categories are points.

The mixtures span the principal axes of the flat scores. Where a category's images fall along them
is learned from held-out scores, since a classifier is too sure of its own training images.
"""

from typing import NamedTuple

import numpy as np

from vistax.arrays import Rows
from vistax.classify.linear import class_sums
from vistax.classify.model import BATCH, Engine
from vistax.classify.moments import ROWS_AT_ONCE, Moments
from vistax.collection.dataset.draws import random_ranks
from vistax.indexes.folds import Folds, Without
from vistax.indexes.index import Mixture, Shortlist

AXES = {True: 128, False: 256}  # with sparse codes, each costs a table; with dense ones, little
MAX_MIXED = 4096  # classifiers; more would add no direction that matters
MAX_IMAGES = 4096  # whose scores give the principal axes
MAX_CALIBRATION_IMAGES = 2000  # images that calibrate the probabilities


class Embedding(NamedTuple):
    """A category's images lie about its mean with unit variance. The first axes matter most."""

    mixture: Mixture
    means: np.ndarray  # (categories, rank)
    calibration_points: np.ndarray  # (images, rank) a few held-out points,
    calibration_labels: np.ndarray  # their categories,
    other_means: np.ndarray  # and the means without them
    strongest: bool  # whether the points come from only the strongest part of the codes

    def shortlist(self, rank: int) -> Shortlist:
        """Along the first axes. The log odds are scaled to fit the calibration points best."""
        from scipy.optimize import minimize_scalar
        from scipy.special import logsumexp

        others, truth = self.other_means[:, :rank], self.calibration_labels
        odds = self.calibration_points[:, :rank] @ others.T - 0.5 * (others**2).sum(axis=1)
        odds -= odds[np.arange(len(truth)), truth, None]

        def loss(log_factor: float) -> float:
            """With a weak prior for a factor of 1."""
            return logsumexp(odds * np.float32(np.exp(log_factor)), axis=1).sum() + log_factor**2

        factor = np.exp(
            minimize_scalar(loss, bounds=(-6, 1), options={"xatol": 0.03}).x, dtype="f4"
        )
        means = self.means[:, :rank]
        weights, bias = factor * means.T, -0.5 * factor * (means**2).sum(axis=1)
        return Shortlist(*self.mixture.leading(rank), weights, bias, np.array(self.strongest))


class HeldOutPoints:
    """Held-out images along the principal axes: from whole codes, and from their strongest part."""

    def __init__(
        self,
        folds: Folds,
        without: Without,
        engine: Engine,
        vectors: Rows,
        rng: np.random.Generator,
    ) -> None:
        labels, self.axes = (
            folds.labels,
            _principal_mixture(folds, without, AXES[engine.sparse], rng),
        )
        kinds, rank = 1 + prunes(engine, vectors), len(self.axes.offset)
        calibrates = _calibration_images(labels, folds.rows(without), rng)
        self.moments = [Moments(labels.max() + 1, rank) for _ in range(kinds)]
        calibration_points, calibration_labels = [], []
        for held, model in folds.held_out(without):
            scorer = engine.compile(self.axes.of(model))
            for part in np.array_split(held, len(held) // ROWS_AT_ONCE + 1):
                points = np.empty((kinds, len(part), rank), np.float32)
                for start in range(0, len(part), BATCH):
                    rows = part[start : start + BATCH]
                    codes, images = engine.encode(vectors[rows]), np.arange(len(rows))
                    for kind, own in enumerate((codes, engine.strongest(codes))[:kinds]):
                        points[kind, start : start + BATCH] = scorer.scores(own, images)
                for moments, own in zip(self.moments, points, strict=True):
                    moments.add(own, labels[part])
                calibration_points.append(points[:, calibrates[part]])
                calibration_labels.append(labels[part][calibrates[part]])
        self.calibration_points, self.calibration_labels = (
            np.hstack(calibration_points),
            np.concatenate(calibration_labels),
        )

    def embedding(self, span: int, strongest: bool) -> Embedding:
        """The discriminant axes within the first `span` principal ones."""
        moments, truth = self.moments[strongest].leading(span), self.calibration_labels
        centre, axes, means = moments.discriminants("auto")
        points = (self.calibration_points[int(strongest), :, :span] - centre) @ axes
        others = moments.counts - np.bincount(truth, minlength=len(means))
        other_sums = means * moments.counts[:, None] - class_sums(points, truth, len(means))
        categories, weights, offset = self.axes.leading(span)
        weights, offset = weights @ axes, (offset - centre) @ axes
        return Embedding(
            Mixture(categories, weights.astype(np.float32), offset.astype(np.float32)),
            means.astype(np.float32),
            points.astype(np.float32),
            truth,
            (other_sums / others[:, None]).astype(np.float32),
            strongest,
        )


def prunes(engine: Engine, vectors: Rows) -> bool:
    """Whether the engine's codes have a strongest part."""
    codes = engine.encode(vectors[:1])
    return engine.strongest(codes) is not codes


def _principal_mixture(
    folds: Folds, without: Without, max_axes: int, rng: np.random.Generator
) -> Mixture:
    from sklearn.utils.extmath import randomized_svd  # slow to import

    flat = folds.model(without)
    categories = np.sort(rng.permutation(len(flat.bias))[:MAX_MIXED])
    rows = np.sort(rng.permutation(folds.rows(without))[:MAX_IMAGES])
    scores = folds.learner.scores(flat.columns(categories), rows)
    mean = scores.mean(axis=0)
    rank = min(max_axes, *scores.shape)
    _, sizes, axes = randomized_svd(scores - mean, rank, n_iter=2, random_state=rng.integers(2**31))
    # A classifier of low rank leaves axes that hold nothing but rounding errors.
    axes = axes[sizes >= 1e-4 * sizes[0]]
    return Mixture(categories, axes.T, -mean @ axes.T)


def _calibration_images(
    labels: np.ndarray, rows: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """(labels,) True for a few of the rows, and never for over half of a category's."""
    own = labels[rows]
    spare = rows[random_ranks(own, rng) < (np.bincount(own) // 2)[own]]
    chosen = np.zeros(len(labels), bool)
    chosen[rng.permutation(spare)[: min(MAX_CALIBRATION_IMAGES, len(rows) // 8 + 1)]] = True
    return chosen
