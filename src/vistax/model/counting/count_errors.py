"""How far estimated counts may be from the true ones.

Three things add up. Each doubtful image may be of either category. The mix rests on those same
images, so an error feeds itself. And the model's probabilities are a little off for each category,
the more so the fewer images it had to learn from; in a large sample, that is what remains.
"""

from typing import NamedTuple

import numpy as np

from vistax.model.mix import Mix, memberships
from vistax.model.probabilities import Probabilities

# The categories whose errors are worked out together. Those of the rarer ones are independent.
MOST_CATEGORIES, LEAST_COUNT = 600, 0.001
AT_ONCE = 4096  # images
# The variance of the error in a category's log odds has a part that falls with its number of
# training images, and one that stays: more where no held-out images have corrected the odds.
BIAS_OF_ONE, FEW_IMAGES = 4.0, 8
LEAST_BIAS, UNCORRECTED_BIAS = 0.02, 0.15
MOST_FEEDBACK = 0.9  # the share of an error that comes back through the mix


class CountErrors(NamedTuple):
    """A category's error is its row of `shared` times independent unit errors, plus its own."""

    rows: np.ndarray  # (categories,) each one's row of `shared`, whose last row is all 0
    shared: np.ndarray
    own_variances: np.ndarray  # (categories,)

    def variance(self, categories: np.ndarray) -> float:
        """Of the sum of these categories' counts, in which mistakes between them cancel."""
        rows = self.rows[categories]
        shared = self.shared[rows[rows < len(self.shared) - 1]].sum(axis=0)
        return float(shared @ shared + self.own_variances[categories].sum())


def bias_variances(sizes: np.ndarray, is_corrected: bool, shift: float) -> np.ndarray:
    """(categories,) of the errors in their log odds, from their numbers of training images.
    `is_corrected` says whether the odds went through a `ByCategory`. They are also less exact for
    a batch whose standings have a `shift`, as in one from a new place."""
    lasting = LEAST_BIAS if is_corrected else UNCORRECTED_BIAS
    return BIAS_OF_ONE / (sizes + FEW_IMAGES) + lasting + shift**2


def count_errors(
    probabilities: Probabilities, weights: np.ndarray, mix: Mix, biases: np.ndarray
) -> CountErrors:
    """For the result of `fit_mix`, and these `bias_variances`."""
    main = np.argsort(-mix.counts, kind="stable")[:MOST_CATEGORIES]
    main = main[mix.counts[main] > LEAST_COUNT]
    rows = np.full(len(biases), len(main))
    rows[main] = np.arange(len(main))
    doubt = np.diag(mix.counts[main])  # the covariance of the counts, if the mix were known
    for start in range(0, len(weights), AT_ONCE):
        some = Probabilities(*(array[start : start + AT_ONCE] for array in probabilities))
        listed, remainder = memberships(some, mix.rates)
        chances = np.outer(remainder, np.append(mix.shares[main], 0))
        images, places = np.nonzero(some.found)
        chances[images, rows[some.categories[images, places]]] += listed[images, places]
        chances = chances[:, :-1] * np.sqrt(weights[start : start + AT_ONCE, None])
        doubt -= chances.T @ chances
    # Scaled like this, an eigenvalue is the share of an error that comes back through the mix.
    scale = np.sqrt(mix.feedback[main])
    values, axes = np.linalg.eigh(doubt * np.outer(scale, scale))
    values = values.clip(0)
    gains = 1 / (1 - np.minimum(values, MOST_FEEDBACK))
    by_chance = axes * np.sqrt(values * gains) / scale[:, None]
    response = by_chance @ by_chance.T  # of the counts, to a change in a category's log odds
    by_bias = response * np.sqrt(biases[main])
    shared = np.pad(np.hstack([by_chance, by_bias]), [(0, 1), (0, 0)])
    return CountErrors(rows, shared, np.where(rows < len(main), 0, 2 * mix.counts))
