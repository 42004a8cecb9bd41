"""Find strangers, which are images of an unknown kind, by the low scores of their look-alikes.

One such image passes for a poor example of its look-alike. Several give themselves away: too many
of the images that are taken for one category score lower than its own images do. Two other causes
of low scores are weighed against that. The images may be mistakes from known categories, and all
categories may score lower in a batch from a new place.
"""

from typing import NamedTuple

import numpy as np

from vistax.classify.model import batches
from vistax.model.mix import plausibility

# Scores are standings: in spreads of their category's own scores, from the mean of those.
SHIFTS = np.arange(-3.2, 1.3, 0.4)  # of a category's own images in this batch
# The shift of all categories, in multiples of the collection's drift, with its chance.
BATCH_SHIFTS = {0: 0.75, -1: 0.12, -2: 0.08, -3: 0.05}
OWN_SHIFT = 0.3  # the standard deviation of a category's shift from the batch's
# The mean and the spread of two sorts of strangers. The near ones lie lower by twice the drift.
NEAR, FAR = (-1.3, 0.8), (-3.5, 1.5)
STRAYS = 0.01  # the share of a category's own images that score like far strangers
SHARES = (0.1, 0.3, 0.6, 0.85, 1.0)  # of strangers, among the images that seem to be of a category
CASE_SHARES = np.array([0, *SHARES, *SHARES])  # with no strangers, near ones, and far ones
# The share of the categories that have a new look-alike in a batch, with its chance.
SPREADS = {0.002: 0.9, 0.05: 0.08, 0.5: 0.02}
# No category's scores are exactly normal, so beyond the first number its images count less and
# less, and never as more than the second.
FULLY_COUNTED, MOST_COUNTED = 100, 200


class Strangers(NamedTuple):
    chances: np.ndarray  # (images,)
    variances: np.ndarray  # (categories,) of the number of strangers that are taken for each
    shift: float  # of the known images' standings in this batch


def among_low_scores(
    best: np.ndarray,
    standings: np.ndarray,
    memberships: np.ndarray,
    sizes: np.ndarray,
    usual: np.ndarray,
    drift: float,
) -> Strangers:
    """For each image: the category that it is taken for, its standing there, and the chance that
    it is of that category if it is of any. `sizes` are the images that each category's mean score
    rests on, and `usual` those that it would have in a batch with the collection's mix. For
    `drift`, see `ByCategory`."""
    if not len(best):
        return Strangers(np.zeros(0), np.zeros(len(sizes)), 0.0)
    taken, places = np.unique(best, return_inverse=True)
    parts = list(batches(np.arange(len(best)), 2048))

    def explained(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _likelihoods(standings[rows], memberships[rows], drift)

    logs = np.zeros((len(taken), len(SHIFTS), len(CASE_SHARES)))
    for rows in parts:
        np.add.at(logs, places[rows], np.log(explained(rows)[0]))
    seeming = np.bincount(places, memberships)[:, None]
    logs /= np.maximum(np.sqrt(1 + seeming / FULLY_COUNTED), seeming / MOST_COUNTED)[:, None]
    # Where a category seems far commoner than usual, strangers would explain that too.
    factors = (seeming * (1 - CASE_SHARES) + 1) / (usual[taken, None] + 1)
    logs += np.log(plausibility(factors))[:, None]
    weights, shift = _posterior(logs, np.sqrt(OWN_SHIFT**2 + 1 / (sizes[taken] + 1)), drift)

    chances, numbers = np.zeros(len(best)), np.zeros(logs.shape)
    for rows in parts:
        total, as_stranger = explained(rows)
        shares = as_stranger / total
        np.add.at(numbers, places[rows], shares)
        chances[rows] = (weights[places[rows]] * shares).sum(axis=(1, 2)).clip(0, 1)
    expected = np.bincount(places, chances)
    variances = np.bincount(best, chances * (1 - chances), len(sizes))
    variances[taken] += (weights * (numbers - expected[:, None, None]) ** 2).sum(axis=(1, 2))
    return Strangers(chances, variances, shift)


def _likelihoods(
    standings: np.ndarray, memberships: np.ndarray, drift: float
) -> tuple[np.ndarray, np.ndarray]:
    """(images, shifts, cases) in all, and the part that is a stranger's, as multiples of the
    likelihood with no shift and no strangers. The first case has none, and each other one is a
    share of one sort."""
    z, member = standings.clip(-6, 3)[:, None, None], memberships[:, None, None]

    def own(shift: np.ndarray | float) -> np.ndarray:
        return (1 - STRAYS) * _normal(z, shift, 1) + STRAYS * _normal(z, *FAR)

    near = NEAR[0] - 2 * drift, NEAR[1]
    means, spreads = np.array([near, *[near] * len(SHARES), *[FAR] * len(SHARES)]).T
    as_stranger = member * CASE_SHARES * _normal(z, means, spreads) / own(0)
    as_known = 1 - member + member * (1 - CASE_SHARES) * own(SHIFTS[:, None]) / own(0)
    return as_known + as_stranger + 1e-12, as_stranger


def _posterior(
    logs: np.ndarray, shift_spreads: np.ndarray, drift: float
) -> tuple[np.ndarray, float]:
    """From (categories, shifts, cases) log likelihoods to chances, which sum to 1 in a category;
    and the batch's expected shift."""
    likelihoods = np.exp(np.maximum(logs - logs.max(axis=(1, 2), keepdims=True), -200))
    found, evidence = [], []
    for batch_shift, shift_chance in BATCH_SHIFTS.items():
        shifts = _normal(SHIFTS, batch_shift * drift, shift_spreads[:, None])
        shifts /= shifts.sum(axis=1, keepdims=True)
        for spread, spread_chance in SPREADS.items():
            cases = np.array([1 - spread, *[spread / (2 * len(SHARES))] * 2 * len(SHARES)])
            joint = likelihoods * shifts[:, :, None] * cases
            totals = joint.sum(axis=(1, 2), keepdims=True)
            found.append(joint / totals)
            evidence.append(np.log(shift_chance * spread_chance) + np.log(totals).sum())
    weights = np.exp(evidence - np.max(evidence))
    shift = drift * np.average(np.repeat(list(BATCH_SHIFTS), len(SPREADS)), weights=weights)
    return np.tensordot(weights / weights.sum(), found, 1), float(shift)


def _normal(values: np.ndarray, mean: np.ndarray | float, spread: np.ndarray | float) -> np.ndarray:
    """The density, but for a constant factor."""
    return np.exp(-0.5 * ((values - mean) / spread) ** 2) / spread
