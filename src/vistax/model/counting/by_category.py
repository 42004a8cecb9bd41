"""What held-out images show of each category's scores, which counting needs.

One temperature suits all categories on average. But a category with one clear look is then found
too often, and a ragbag too seldom. These errors add up in a count, so they are corrected here
even where `vistax.classify.offsets` gains too little for single answers to be used.
"""

from typing import NamedTuple

import numpy as np

from vistax.classify.flat import Candidates
from vistax.classify.held_out import CrossValidation, HeldOut
from vistax.model.probabilities import Probabilities

OFFSET_PENALTY, SLOPE_PENALTY = 3.0, 24.0  # one over the variance of each, before any image
PIVOT, LOWEST = -2.0, -10.0  # log probabilities: a slope turns about one, and ends at the other
ROUNDS = 16
LEAST_DRIFT, UNKNOWN_DRIFT = 0.25, 0.5
# Each category's mean score and its spread start from those of all, as from so many images.
MEAN_IMAGES, SPREAD_IMAGES = 0.5, 6


class ByCategory(NamedTuple):
    """The first four are (categories,). All are empty for a model from before they were kept."""

    offsets: np.ndarray  # added to the log probability
    slopes: np.ndarray  # added to its factor of 1
    # Of the score of a held-out image that is classified rightly:
    means: np.ndarray
    spreads: np.ndarray
    # (1,) the mean standing of such an image in the similar-together folds; empty if there are none
    apart_standing: np.ndarray

    @classmethod
    def fit(
        cls, held_out: CrossValidation, found: Probabilities, trust: np.ndarray, count: int
    ) -> "ByCategory":
        """`found` are the probabilities of the random folds' images, and `trust` is how much each
        of those counts."""
        random, apart, _ = held_out
        fitted = *_corrections(random.labels, found, trust, count), *_scores(random, count)
        own = cls(*(array.astype(np.float32) for array in (*fitted, np.zeros(0))))
        standings = own.standings(apart.only(apart.is_right).candidates)
        return own._replace(apart_standing=standings.mean(keepdims=True)) if len(standings) else own

    @property
    def drift(self) -> float:
        """How much lower the standings of new specimens are. It is large where the collection
        repeats a few specimens, and a low score is then weak evidence of a new kind."""
        return (
            max(-float(self.apart_standing[0]), LEAST_DRIFT)
            if len(self.apart_standing)
            else UNKNOWN_DRIFT
        )

    @property
    def is_known(self) -> bool:
        return bool(len(self.offsets))

    def corrected(self, found: Probabilities) -> Probabilities:
        """The candidates keep their order, so the first need no longer be the likeliest."""
        if not self.is_known:
            return found
        own = found.categories
        listed = found.listed * np.exp(self.offsets[own] + self.slopes[own] * _levers(found))
        total = listed.sum(axis=1) + found.unlisted * (len(self.offsets) - found.found.sum(axis=1))
        return found._replace(listed=listed / total[:, None], unlisted=found.unlisted / total)

    def standings(self, candidates: Candidates) -> np.ndarray:
        """(images,) by how many spreads the best score is above its category's mean."""
        best = candidates.best
        return (candidates.scores[:, 0] - self.means[best]) / self.spreads[best]


def _levers(found: Probabilities) -> np.ndarray:
    return np.log(np.maximum(found.listed, np.exp(LOWEST))) - PIVOT


def _corrections(
    labels: np.ndarray, found: Probabilities, trust: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest offsets and slopes, under the held-out images' own mix.

    Each category takes Newton steps of its own. They are halved, since two look-alikes would both
    correct the same error.
    """
    mix, own, levers = np.bincount(labels, trust, count), found.categories, _levers(found)
    odds = found.listed * mix[own]
    rest = found.unlisted * np.maximum(mix.sum() - (mix[own] * found.found).sum(axis=1), 1e-9)
    is_true = (own == labels[:, None]) & found.found

    def summed(values: np.ndarray) -> np.ndarray:
        return np.bincount(own.ravel(), values.ravel(), count)

    offsets, slopes = np.zeros((2, count))
    for _ in range(ROUNDS):
        chances = odds * np.exp(offsets[own] + slopes[own] * levers)
        chances /= (chances.sum(axis=1) + rest + 1e-30)[:, None]
        errors, doubts = (
            trust[:, None] * (is_true - chances),
            trust[:, None] * chances * (1 - chances),
        )
        to_offset = summed(errors) - OFFSET_PENALTY * offsets
        to_slope = summed(errors * levers) - SLOPE_PENALTY * slopes
        first, both = summed(doubts) + OFFSET_PENALTY, summed(doubts * levers)
        second = summed(doubts * levers**2) + SLOPE_PENALTY
        step = 0.5 / (first * second - both**2)
        offsets += (step * (second * to_offset - both * to_slope)).clip(-1, 1)
        slopes += (step * (first * to_slope - both * to_offset)).clip(-0.25, 0.25)
        slopes = slopes.clip(-0.9, 2)  # a higher score must stay the likelier
    return offsets, slopes


def _scores(held_out: HeldOut, count: int) -> tuple[np.ndarray, np.ndarray]:
    used = held_out.only(held_out.is_right) if held_out.is_right.any() else held_out
    best, scores = used.categories[:, 0], used.scores[:, 0].astype(float)
    images = np.bincount(best, minlength=count)
    means = (np.bincount(best, scores, count) + MEAN_IMAGES * scores.mean()) / (
        images + MEAN_IMAGES
    )
    squares, free = np.bincount(best, (scores - means[best]) ** 2, count), (images - 1).clip(0)
    pooled = squares.sum() / max(free.sum(), 1) or 1.0
    return means, np.sqrt((squares + SPREAD_IMAGES * pooled) / (free + SPREAD_IMAGES))
