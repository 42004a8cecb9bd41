"""How many of a batch's outliers are of unknown kinds: the known ones have a few outliers too."""

import numpy as np

from vistax.classify.flat import Candidates
from vistax.model.familiarity import Ranking

OUTSIDE = 0.01  # the share of known images outside the region, whose radius is set so
# The standing below which an image outside is doubly odd, and the share of known ones that are.
LOW, LOW_SHARE = -1.0, 0.3
LOW_FAMILIARITY = 0.02
SHAPE = 2  # of the gamma distribution by which the share of known outliers varies between batches
ANY_STRANGERS = 0.1  # the chance that a batch has some among its outliers


def among_outliers(
    ranking: Ranking,
    found: Candidates,
    is_inside: np.ndarray,
    standings: np.ndarray,
    trained: float,
) -> tuple[np.ndarray, float]:
    """(images,) the chance that each is a stranger, and the variance of their number.

    The limits rest on so many `trained` images, and the next known one may lie beyond them all.
    """
    sorts = [
        (~is_inside & (standings < LOW), LOW_SHARE * OUTSIDE),
        (~is_inside, OUTSIDE),
        (ranking.familiarity(found, is_inside) < LOW_FAMILIARITY, LOW_FAMILIARITY),
    ]
    chances, variance = np.zeros(len(standings)), 0.0
    for is_odd, share in sorts:  # each among the images that the narrower sorts have not explained
        is_odd = is_odd & (chances < 0.5)
        if odd := int(is_odd.sum()):
            mean, own_variance = _strangers(odd, (share + 1 / trained) * len(is_odd), len(is_odd))
            chances[is_odd], variance = (
                np.maximum(chances[is_odd], min(mean / odd, 1)),
                variance + own_variance,
            )
    return chances, variance


def _strangers(odd: int, expected: float, images: int) -> tuple[float, float]:
    """The mean and the variance of the strangers among so many `odd` images.

    The known ones' number is negative binomial. If there are strangers, every order of magnitude
    is as likely as another.
    """
    known = np.arange(odd + 1)
    strangers, steps = (
        odd - known,
        (known[1:] + SHAPE - 1) / known[1:] * expected / (expected + SHAPE),
    )
    prior = ANY_STRANGERS / strangers.clip(1) / np.log(images + 2)
    prior[-1] = 1 - ANY_STRANGERS
    logs = np.append(0, np.log(steps).cumsum()) + np.log(prior)
    weights = np.exp(logs - logs.max())
    mean = np.average(strangers, weights=weights)
    return float(mean), float(np.average((strangers - mean) ** 2, weights=weights))
