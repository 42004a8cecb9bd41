"""What chance alone could do to a share of some images."""

import math
from statistics import NormalDist

import numpy as np

LEVEL = 0.95  # of the intervals
QUANTILE = NormalDist().inv_cdf((1 + LEVEL) / 2)


def share_with_interval(
    outcomes: np.ndarray, units: np.ndarray, weights: np.ndarray | None = None
) -> tuple[float, list[float]]:
    """The weighted mean of outcomes of 0 or 1, and Wilson's interval for it.

    Images with the same number in `units`, such as those of one patient, tell less than so many
    independent ones. The interval is for the number of independent images that would tell as much.
    """
    weights = np.ones(len(outcomes)) if weights is None else weights
    weights = weights / weights.sum()
    share, independent = float(weights @ outcomes), 1 / float(weights @ weights)
    by_unit = np.bincount(np.unique(units, return_inverse=True)[1], weights)
    if len(by_unit) < len(outcomes):
        errors = np.bincount(units, weights * (outcomes - share))
        variance = errors @ errors * len(by_unit) / max(len(by_unit) - 1, 1)
        # Where nothing varies, the units' images may be as alike as can be.
        by_variance = (
            share * (1 - share) / variance if variance > 1e-15 else 1 / (by_unit @ by_unit)
        )
        independent = min(independent, float(by_variance))
    return round(share, 6), [round(end, 6) for end in wilson(share, independent)]


def wilson(share: float, images: float, quantile: float = QUANTILE) -> tuple[float, float]:
    """Wilson's interval for a share of so many independent images."""
    pull = quantile**2 / images
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * max(share * (1 - share), 0) + pull**2 / 4) / (1 + pull)
    return max(centre - reach, 0), min(centre + reach, 1)


def at_least(successes: int, trials: int, chance: float) -> float:
    """The upper tail of the binomial distribution, without the time that SciPy takes to load."""
    if successes <= 0 or chance >= 1:
        return 1.0
    steps = np.arange(1, trials + 1)
    ratios = np.log((trials - steps + 1) / steps) + math.log(chance / (1 - chance))
    logs = trials * math.log1p(-chance) + np.cumsum(ratios)
    return min(float(np.exp(logs[successes - 1 :]).sum()), 1.0)


def sign_test(gains: np.ndarray, units: np.ndarray) -> float:
    """The two-sided p-value for gains of -1, 0 or 1 having a mean of 0: McNemar's exact test, on
    as many images as would tell as much if those of one unit were independent."""
    changed, net = int(np.count_nonzero(gains)), abs(int(gains.sum()))
    by_unit = np.bincount(units, gains)
    dependence = max(float(by_unit @ by_unit) / max(changed, 1), 1)
    trials = round(changed / dependence)
    return min(2 * at_least(round((changed + net) / 2 / dependence), trials, 0.5), 1.0)
