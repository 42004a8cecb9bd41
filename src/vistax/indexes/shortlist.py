"""List the categories that are likely enough, judging by an image's point in the label embedding.

There, each category is a Gaussian of unit variance about its mean.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import njit

from vistax.classify.flat import Flat
from vistax.classify.scoring.panels import Panels
from vistax.indexes.cost import Tally
from vistax.indexes.index import Shortlist


class ShortlistFinder:
    """Its `limit` is the lowest probability of a category that is listed."""

    def __init__(self, flat: Flat, index: Shortlist) -> None:
        self.engine, self.strongest = flat.engine, bool(index.strongest)
        self.rank, self.categories = index.weights.shape
        self.axes = self.engine.compile_groups(
            index.mixture.of(flat.model), np.array([0, self.rank])
        )
        self.means = Panels.of(index.weights, index.bias)

    def locate(self, codes: Any, count: int, tallies: Sequence[Tally]) -> np.ndarray:
        """(images, categories) log odds."""
        for tally in tallies:
            tally.meet(codes, self.strongest)
        codes = self.engine.strongest(codes) if self.strongest else codes
        images = np.arange(count)
        points = np.ascontiguousarray(self.axes.group_scores(codes, images, np.zeros_like(images)))
        for tally in tallies:
            tally.add(codes, images, self.rank)
            tally.add_scan(count, self.rank, self.categories)
        return self.means.scores(points, images)

    def pairs(
        self, odds: np.ndarray, limit: float, tally: Tally | None
    ) -> tuple[np.ndarray, np.ndarray]:
        return np.divmod(np.flatnonzero(_likely(odds, np.log(limit))), self.categories)


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc", "nnan", "nsz"})
def _likely(odds: np.ndarray, floor: float) -> np.ndarray:
    """Whether each category's log probability is `floor` or more, or is the image's highest."""
    is_likely, row = np.empty(odds.shape, np.bool_), np.empty(odds.shape[1], np.float32)
    for image in range(len(odds)):
        top, total = odds[image, 0], np.float32(0)
        for k in range(len(row)):
            row[k] = odds[image, k]
            top = row[k] if row[k] > top else top
        for k in range(len(row)):
            total += _exp(row[k] - top)
        lowest = np.float32(min(floor + np.log(total) + top, top))
        for k in range(len(row)):
            is_likely[image, k] = row[k] >= lowest
    return is_likely


@njit(cache=True, nogil=True, inline="always")
def _exp(x: np.float32) -> np.float32:
    """For x up to 0, to 1% wherever the result counts. Unlike the library's, it is vectorised."""
    y = (x if x > np.float32(-30) else np.float32(-30)) * np.float32(1 / 64)
    y = np.float32(1) + y * (np.float32(1) + y * np.float32(0.5))
    for _ in range(6):
        y *= y
    return y
