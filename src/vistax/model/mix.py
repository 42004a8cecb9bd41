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
# How frequent each factor is before any image is seen, and as how many categories that counts.
FACTOR_PRIOR = 1 / (1 + np.square(np.log(FACTORS))) ** 1.5
PRIOR_CATEGORIES = 3
SHAPE = 2.0  # of the gamma distribution around each factor
ROUNDS, TOLERANCE = 200, 0.01  # the latter in images


class Mix(NamedTuple):
    """All arrays are (categories,)."""

    rates: np.ndarray  # the images that a batch like this one would have; above 0
    counts: np.ndarray  # the images that this one is expected to have, less the known ones
    feedback: np.ndarray  # by how much the logarithm of a rate rises with one more image

    @property
    def shares(self) -> np.ndarray:
        return self.rates / self.rates.sum()


def estimate_mix(probabilities: Probabilities, usual: np.ndarray) -> np.ndarray:
    """(categories,) shares. See `fit_mix`."""
    return fit_mix(probabilities, usual).shares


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
    rates, counts, frequencies = expected, np.zeros(len(usual)), FACTOR_PRIOR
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
    frequencies = chances.sum(axis=0) + PRIOR_CATEGORIES * FACTOR_PRIOR / FACTOR_PRIOR.sum()
    return (counts + SHAPE) * mean_trust, 1 / (counts + SHAPE) + tilt, frequencies
