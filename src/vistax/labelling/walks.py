"""Random walks from image to like image, which end at the labelled ones."""

import numpy as np
from scipy import sparse

from vistax.classify.model import batches, top_k

NEIGHBOURS = 16
ENDING = 0.75  # the chance that a walk ends when it comes to a labelled image
FOLLOWED = 5  # a walk is followed for so many times the length of a usual one
FOLLOWED_STEPS = 20, 1000  # but within these limits
SHORE = 0.6  # where a patch ends, between the usual length of a walk and that from its peak
# An image joins a patch, or lies at its edge, if so many of the steps from it lead into the patch.
JOINING, AT_EDGE = 0.15, 0.25


class Walks:
    """From each image to one of its nearest, or to one that has it among its own nearest."""

    def __init__(self, points: np.ndarray, is_open: np.ndarray, is_fair: np.ndarray) -> None:
        """`points` have unit length. Nearer neighbours are likelier steps. The `usual` length is
        that of walks which end only at the labelled images that are fair, if any are."""
        near = np.vstack(
            [top_k(some @ points.T, NEIGHBOURS + 1)[:, 1:] for some in batches(points)]
        )
        weights = np.broadcast_to(np.exp(-3 * np.arange(near.shape[1]) / NEIGHBOURS), near.shape)
        starts = np.arange(len(near) + 1) * near.shape[1]
        links = sparse.csr_array((weights.ravel(), near.ravel(), starts), (len(near), len(near)))
        links = links + links.T
        self.steps = sparse.diags_array(1 / links.sum(axis=1)) @ links
        self.is_open, self._goes_on = is_open, np.where(is_open, 1, 1 - ENDING)
        ends = is_fair if is_fair.any() else ~is_open
        followed = int(np.clip(FOLLOWED / ENDING / ends.mean(), *FOLLOWED_STEPS))
        self.lengths = self._lengths(~is_open, followed)  # (images,) expected, in steps
        self.usual = float(np.median(self._lengths(ends, followed)))

    def _lengths(self, is_end: np.ndarray, steps: int) -> np.ndarray:
        lengths, goes_on = np.zeros(len(is_end)), 1 - ENDING * is_end
        for _ in range(steps):
            lengths = goes_on * (1 + self.steps @ lengths)
        return self.steps @ lengths

    def around(self, peak: int, is_free: np.ndarray) -> np.ndarray:
        """The free images from which a few steps may lead to the peak, the likeliest first."""
        arriving, total = np.zeros((2, len(is_free)))
        arriving[peak] = 1
        for _ in range(3):
            total += (arriving := self._goes_on * (self.steps @ arriving))
        total[peak] = np.inf
        near = np.flatnonzero(is_free & (total > 0))
        return near[np.argsort(-(total * self.lengths)[near], kind="stable")]

    def patch(self, core: np.ndarray, peak: int) -> np.ndarray:
        """(images,) whether each lies in the patch that has this core, or at its edge."""
        usual, is_inside = self.usual, np.zeros(len(self.lengths), bool)
        is_high = self.is_open & (self.lengths > usual + SHORE * (self.lengths[peak] - usual))
        is_inside[core] = True
        while (joining := (self.steps @ is_inside > JOINING) & is_high & ~is_inside).any():
            is_inside |= joining
        return is_inside | (self.steps @ is_inside > AT_EDGE)
