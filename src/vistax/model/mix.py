"""The mix: how common each category is among the images at hand.

It is found by the EM of Saerens, Latinne and Decaestecker (2002), with a prior that the batch
itself tunes. Each category is taken to be some factor more or less common than usual, and the batch
shows which factors are frequent: nearly all of them tiny if it holds one kind alone, and all near 1
if it is like the collection. So a bloom is not held back, and a rare category is not made up out of
its common look-alike's doubtful images.
"""

from typing import NamedTuple

import numpy as np

from vistax.model.probabilities import Probabilities

MIXES = ("equal", "collection", "batch")  # the first is the default
FACTORS = 4.0 ** np.arange(-5, 7)  # by which a category may be more common than usual
PRIOR_CATEGORIES = 3  # as how many categories the factors' `plausibility` counts
SHAPE = 3.0  # of the gamma distribution around each factor
ROUNDS, TOLERANCE = 200, 0.03  # the latter in images


class Mix(NamedTuple):
    """All arrays are (categories,)."""

    rates: np.ndarray  # the images that a batch like this one would have; above 0
    counts: np.ndarray  # the images that this one is expected to have, less the known ones
    feedback: np.ndarray  # by how much the logarithm of a rate rises with one more image

    @property
    def shares(self) -> np.ndarray:
        return self.rates / self.rates.sum()


def plausibility(factors: np.ndarray) -> np.ndarray:
    """Of a category's being so many times as common as usual, before any image is seen."""
    return 1 / (1 + np.square(np.log(factors))) ** 1.5


def fit_mix(
    probabilities: Probabilities,
    usual: np.ndarray,
    weights: np.ndarray | None = None,
    known: np.ndarray | None = None,
) -> Mix:
    """`probabilities` take all categories as equally common, and `usual` is how common they are in
    the collection. `weights` says how much each image counts. `known` has, for each category, the
    batch's further images whose category is certain."""
    weights = np.ones(len(probabilities.listed)) if weights is None else weights
    known = np.zeros(len(usual)) if known is None else known
    expected = max(weights.sum() + known.sum(), 1) * usual / usual.sum()
    rates, counts, frequencies = expected, np.zeros(len(usual)), plausibility(FACTORS)
    for _ in range(ROUNDS):
        listed, unlisted = memberships(probabilities, rates)
        before, counts = counts, (weights @ unlisted) * rates / rates.sum()
        columns, shares = probabilities.categories.ravel(), (listed * weights[:, None]).ravel()
        counts += np.bincount(columns, shares, len(usual))
        rates, feedback, frequencies = _rates(counts + known, expected, frequencies)
        if np.abs(counts - before).max() < TOLERANCE:
            break
    return Mix(rates, counts, feedback)


def memberships(probabilities: Probabilities, rates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each image's chances under these rates: (images, candidates) for its candidates, and
    (images,) a remainder, which falls to all categories in proportion to their rates."""
    listed = np.maximum(probabilities.listed - probabilities.unlisted[:, None], 0)
    listed *= rates[probabilities.categories]
    remainder = probabilities.unlisted * rates.sum()
    total = listed.sum(axis=1) + remainder
    listed /= total[:, None]
    return listed, remainder / total


def _rates(
    counts: np.ndarray, expected: np.ndarray, frequencies: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rates and the feedback, given the counts; and the factors' frequencies, fitted anew.

    Under one factor a count is negative binomial, and its rate is `(count + SHAPE) * trust`.
    """
    means = expected[:, None] * FACTORS
    trust = means / (means + SHAPE)
    logs = np.log(frequencies) + counts[:, None] * np.log(trust) + SHAPE * np.log1p(-trust)
    chances = np.exp(logs - logs.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    mean_trust = (chances * trust).sum(axis=1)
    tilt = (chances * (trust / mean_trust[:, None] - 1) * np.log(trust)).sum(axis=1)
    prior = plausibility(FACTORS)
    frequencies = chances.sum(axis=0) + PRIOR_CATEGORIES * prior / prior.sum()
    return (counts + SHAPE) * mean_trust, 1 / (counts + SHAPE) + tilt, frequencies
