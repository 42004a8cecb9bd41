"""Which of a batch's images are of a kind that the model has never seen."""

from typing import NamedTuple

import numpy as np

SHARES = np.array([0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1])
ANY_STRANGERS = 0.01


class Strangers(NamedTuple):
    chances: np.ndarray  # (images,)
    variances: np.ndarray  # (categories,) of the number of strangers that are taken for each


def find_strangers(best: np.ndarray, familiarity: np.ndarray, categories: int) -> Strangers:
    """`best` is the category that each image is taken for."""
    ratios = np.where(familiarity < 0.02, 15, np.where(familiarity < 0.1, 2, 0.3))
    odds = ratios[:, None] * SHARES
    totals = odds + 1 - SHARES
    logs = np.stack([np.bincount(best, own, categories) for own in np.log(totals).T], axis=1)
    logs += np.log(np.where(SHARES, ANY_STRANGERS / (len(SHARES) - 1), 1 - ANY_STRANGERS))
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    weights /= weights.sum(axis=1, keepdims=True)
    chances = (weights[best] * odds / totals).sum(axis=1)
    return Strangers(chances, np.bincount(best, chances * (1 - chances), categories))
