"""How much an image looks like its best category, as a rank among held-out training images."""

from typing import NamedTuple

import numpy as np

from vistax.arrays import Rows
from vistax.classify.feature_map import feature_map
from vistax.classify.flat import Candidates
from vistax.classify.held_out import HeldOut
from vistax.classify.model import batches
from vistax.collection.dataset.draws import random_ranks, ranks_by
from vistax.match.methods import Parts

SAMPLED = 4096  # training images that show where the collection lies
EACH_CATEGORY, OWN_MARGIN = 3, 1.1  # images that show where a category lies; room around them
# A category whose images are all alike gives high scores, to strangers too. So this share of its
# typical score is taken off.
TYPICAL_SHARE = 0.5
PRIOR_IMAGES = 2  # of average score, which each category's typical score starts from


class Region(NamedTuple):
    """Where scores can be trusted: a ball around the collection's vectors, less small holes around
    those of empty pictures. A classifier may give a high score to something it has never seen."""

    centre: np.ndarray
    radius: np.ndarray
    holes: np.ndarray  # (holes, length) their centres
    hole_radii: np.ndarray
    # (categories,) a category may lie beyond the radius as a whole, and then has one of its own.
    own_radii: np.ndarray = np.zeros(0)

    @classmethod
    def of(cls, vectors: Rows, parts: Parts) -> "Region":
        sample = vectors[:: len(vectors) // SAMPLED + 1]
        total = sum(feature_map(batch, parts).sum(axis=0, dtype=float) for batch in batches(sample))
        centre = np.asarray(total / len(sample), np.float32)
        typical, far = np.quantile(_distances(sample, parts, centre[None]), [0.5, 0.99])
        # A training image is part of the centre, so a new one lies a little farther out.
        radius = max(far, 1.05 * typical) * (1 + 2 / len(sample))
        return cls(centre, np.array(radius), np.zeros((0, len(centre)), np.float32), np.zeros(0))

    def reaching(self, vectors: Rows, labels: np.ndarray, parts: Parts) -> "Region":
        """With each category's own radius, from a few of its vectors. By their median, one odd
        image does not widen it."""
        distances = _distances(vectors, parts, self.centre[None])[:, 0]
        is_median = ranks_by(labels, distances) == (np.bincount(labels)[labels] - 1) // 2
        radii = np.zeros(labels.max() + 1, np.float32)
        radii[labels[is_median]] = OWN_MARGIN * distances[is_median]
        return self._replace(own_radii=radii)

    def without(self, empty: np.ndarray, parts: Parts, training: Rows | None) -> "Region":
        """With holes at the vectors of `empty_pictures`, each well short of any training image."""
        holes, radii = feature_map(empty, parts), np.full(len(empty), 0.1 * self.radius)
        if training is not None:
            radii = _distances(training, parts, holes).min(0) * 0.8
        return self._replace(holes=holes, hole_radii=radii)

    def holds(self, vectors: Rows, parts: Parts, best: np.ndarray | None = None) -> np.ndarray:
        """`best` is each vector's best category, whose own radius then counts too."""
        radius = self.radius
        if best is not None and len(self.own_radii):
            radius = np.maximum(radius, self.own_radii[best])
        distances = _distances(vectors, parts, np.vstack([self.centre, self.holes]))
        return (distances[:, 0] <= radius) & (distances[:, 1:] >= self.hole_radii).all(axis=1)


def representatives(labels: np.ndarray) -> np.ndarray:
    """The rows of a few images of every category, and of a sample of the rest."""
    is_chosen = random_ranks(labels, np.random.default_rng(0)) < EACH_CATEGORY
    is_chosen[:: len(labels) // SAMPLED + 1] = True
    return np.flatnonzero(is_chosen)


def empty_pictures() -> list[np.ndarray]:
    """Black, grey and white pictures, and three kinds of noise."""
    noise = np.random.default_rng(0).integers(256, size=(224, 224, 3), dtype=np.uint8)
    grains = noise, noise[:, :, 0], noise[:48, :48]
    return [*(np.full_like(noise, level) for level in (0, 128, 255)), *map(np.copy, grains)]


def _distances(vectors: Rows, parts: Parts, points: np.ndarray) -> np.ndarray:
    """(vectors, points), by sums that do not depend on the batch."""
    squares, blocks = np.square(points, dtype=float).sum(axis=1), []
    for batch in batches(vectors):
        mapped = feature_map(batch, parts)
        own = np.einsum("ij,ij->i", mapped, mapped)[:, None]
        blocks.append(own + squares - 2 * np.einsum("ij,kj->ik", mapped, points))
    return np.sqrt(np.maximum(np.vstack(blocks), 0))


class Ranking(NamedTuple):
    typical: np.ndarray  # (categories,) the score of a held-out image that is classified rightly
    likeness: np.ndarray  # (held-out images,) ascending
    shares: np.ndarray  # (held-out images + 1,) of those before each place

    @classmethod
    def of(
        cls, held_out: HeldOut, weights: np.ndarray, is_inside: np.ndarray, categories: int
    ) -> tuple["Ranking", np.ndarray]:
        """With the held-out images' own familiarity. None of them counts towards its own typical
        score, as a new image does not."""
        best, scores = held_out.categories[:, 0], held_out.scores[:, 0].astype(float)
        right = best == held_out.labels
        prior = PRIOR_IMAGES * (scores[right] if right.any() else scores).mean()
        sums = np.bincount(best, scores * right, categories) + prior
        counts = np.bincount(best, right, categories) + PRIOR_IMAGES
        likeness = _likeness(
            scores, (sums[best] - scores * right) / (counts[best] - right), is_inside
        )
        order = np.argsort(likeness, kind="stable")
        shares = np.concatenate([[0], np.cumsum(weights[order])]).clip(0, 1)
        ranking = cls(
            (sums / counts).astype(np.float32), likeness[order], shares.astype(np.float32)
        )
        return ranking, ranking.shares[np.searchsorted(ranking.likeness, likeness)]

    def familiarity(self, candidates: Candidates, is_inside: np.ndarray) -> np.ndarray:
        likeness = _likeness(candidates.scores[:, 0], self.typical[candidates.best], is_inside)
        return self.shares[np.searchsorted(self.likeness, likeness)]


def _likeness(scores: np.ndarray, typical: np.ndarray, is_inside: np.ndarray) -> np.ndarray:
    return np.where(is_inside, scores - TYPICAL_SHARE * typical, -np.inf).astype(np.float32)
