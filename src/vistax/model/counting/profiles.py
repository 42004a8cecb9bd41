"""Find groups of new images whose scores look alike, and like no held-out image's.

An image's profile is its scores for its best categories. The images of a new kind agree in which
categories come first, second and third, and by how much. So they crowd into a ball of profiles
that holds too few held-out images, even when each alone would pass for a known kind.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vistax.classify.flat import Candidates
from vistax.classify.held_out import HeldOut
from vistax.classify.model import batches

DEPTH = 20  # the candidates that make a profile
MOST_CATEGORIES = 1000  # beyond this, a model's held-out images are too few in each to be kept
CENTRES, MOST_IMAGES = 128, 3000  # of the balls; of a batch's images, that are counted in them
MOST_GROUPS = 16
SMALLEST_BALL, BALL_GROWTH = 4, 1.5  # in images
LOW = -3  # in drifts: the mean standing below which a ball's images may be strangers
# A ball may be this many times as crowded as expected, since a sample's specimens resemble each
# other. Beyond that, this log likelihood ratio begins to count.
CROWDING, SURPRISE = 2.0, 3.5


class Profiles(NamedTuple):
    """Those of the held-out images. There are none in a model from before they were kept."""

    categories: np.ndarray  # (images, candidates)
    heights: np.ndarray  # (images, candidates) each score less the image's lowest, in steps
    step: np.ndarray
    labels: np.ndarray  # (images,)
    distinct: np.ndarray  # (categories,) images; one that is in both kinds of fold counts once

    @classmethod
    def of(cls, random: HeldOut, apart: HeldOut, count: int) -> "Profiles":
        if count > MOST_CATEGORIES:
            return cls(*np.zeros((len(cls._fields), 0)))
        both, small = HeldOut.pooled([random, apart]), np.min_scalar_type(count)
        heights = _heights(both.candidates, DEPTH)
        step = np.array(heights.max() / 255 or 1.0, np.float32)
        steps = np.rint(heights / step).astype(np.uint8)
        categories = np.where(steps, both.categories[:, :DEPTH], 0).astype(small)
        distinct = np.bincount(random.labels, minlength=count).astype(np.int32)
        return cls(categories, steps, step, both.labels.astype(small), distinct)

    def strangers(
        self,
        found: Candidates,
        standings: np.ndarray,
        memberships: np.ndarray,
        counts: np.ndarray,
        drift: float,
    ) -> np.ndarray:
        """(images,) the chance that each is in a group of a new kind. If all are of known kinds,
        they have these (images, candidates) `memberships` and these (categories,) `counts`."""
        # In the order of their standings, so that the order of the files does not matter.
        order, chances = np.argsort(standings, kind="stable"), np.zeros(len(standings))
        rows, standings = _thinned(order, MOST_IMAGES), standings / drift
        centres = _thinned(rows[standings[rows] < LOW], CENTRES)
        if not len(self.labels) or len(centres) < SMALLEST_BALL - 1 or len(rows) < SMALLEST_BALL:
            return chances
        heights = _heights(found, self.heights.shape[1])
        counts = counts * len(rows) / len(order)
        points = self._dense(found.categories[centres], heights[centres])
        distances = self._distances(points, found.categories[rows], heights[rows])
        steps = np.arange(np.log(len(rows) / SMALLEST_BALL) / np.log(BALL_GROWTH) + 1)
        sizes = np.unique(np.minimum(SMALLEST_BALL * BALL_GROWTH**steps, len(rows)).astype(int))
        nearest = np.argsort(distances, kind="stable")
        radii = np.take_along_axis(distances, nearest[:, sizes - 1], 1)  # (centres, sizes)

        expected = self._expected(points, radii, counts)
        # How many new images one held-out image stands for.
        ratios = (counts / self.distinct.clip(1))[found.categories[rows]]
        ratios = (memberships[rows] * ratios).sum(axis=1)
        for centre, size, share in _crowded(nearest, sizes, expected, ratios, standings[rows]):
            for part in batches(order):
                own = self._distances(points[[centre]], found.categories[part], heights[part])[0]
                inside = part[own <= radii[centre, size] * (1 + 1e-6) + 1e-9]
                chances[inside] = np.where(chances[inside], chances[inside], share)
        return chances

    def _expected(self, centres: np.ndarray, radii: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """(centres, radii) the new images that each ball would hold, by the held-out ones in it."""
        distances = self._distances(centres, self.categories, self.heights * self.step)
        weights = (counts[self.labels] / np.bincount(self.labels)[self.labels]).astype(np.float32)
        return np.stack([(distances <= own[:, None]) @ weights for own in radii.T], axis=1)

    def _distances(
        self, centres: np.ndarray, categories: np.ndarray, heights: np.ndarray
    ) -> np.ndarray:
        """(centres, images) squared."""
        products = centres @ self._dense(categories, heights).T
        return np.square(centres).sum(axis=1)[:, None] + np.square(heights).sum(1) - 2 * products

    def _dense(self, categories: np.ndarray, heights: np.ndarray) -> np.ndarray:
        """(images, categories)"""
        profiles, (images, places) = np.zeros((len(heights), len(self.distinct))), heights.nonzero()
        profiles[images, categories[images, places]] = heights[images, places]
        return profiles


def _heights(found: Candidates, depth: int) -> np.ndarray:
    scores = found.scores[:, :depth].astype(float)
    lowest = np.where(np.isfinite(scores), scores, np.inf).min(axis=1, keepdims=True)
    return np.maximum(scores - lowest, 0)


def _crowded(
    nearest: np.ndarray,
    sizes: np.ndarray,
    expected: np.ndarray,
    ratios: np.ndarray,
    standings: np.ndarray,
) -> Iterator[tuple[int, int, float]]:
    """The most surprising ball first: the numbers of its centre and its size, and the share of
    strangers in it. Its images then no longer count, or every larger ball would seem crowded too.
    `nearest` has each centre's images, the nearest first."""
    is_left = np.ones(len(standings))

    def in_balls(values: np.ndarray | float) -> np.ndarray:
        return (is_left * values)[nearest].cumsum(axis=1)[:, sizes - 1]

    for _ in range(MOST_GROUPS):
        images = in_balls(1).clip(2)
        # A ball is drawn around one of its images, which is therefore no evidence.
        logs = _surprise(images - 1, expected, in_balls(ratios) / images + 1e-6)
        logs *= in_balls(standings) / images < LOW
        centre, size = divmod(int(logs.argmax()), len(sizes))
        if (sureness := min(logs[centre, size] - SURPRISE, 1)) <= 0:
            return
        yield centre, size, sureness * (1 - expected[centre, size] / images[centre, size])
        is_left[nearest[centre, : sizes[size]]] = 0


def _surprise(images: np.ndarray, expected: np.ndarray, ratios: np.ndarray) -> np.ndarray:
    """The log likelihood ratio for a ball's having too many new images for its held-out ones."""
    held_out, share = expected / ratios + 1e-9, CROWDING * ratios / (1 + CROWDING * ratios)
    total = images + held_out
    logs = images * np.log(images / (total * share))
    logs += held_out * np.log(held_out / (total * (1 - share)))
    return np.where(images > CROWDING * expected, logs, 0)


def _thinned(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int)]
