"""How much an image looks like a stranger: one whose category the collection lacks.

Every image can play a stranger, by having its own category struck from its evidence. A logistic
regression tells those from the images as they are, so no real strangers are needed.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from vistax.audit.evidence import Evidence

PRIOR_IMAGES = 2  # of average score, which each category's typical score starts from
PRIOR_WEIGHT = 0.1  # the penalty on the squares of the regression's weights


def strangeness(evidence: Evidence, categories: int) -> np.ndarray:
    """(images,) the log of how many times likelier a stranger is to look so than a member."""
    is_candidate = evidence.counts[:, :-2] > 0
    is_other = is_candidate & ~evidence.is_label[:, :-2]
    members = _likeness(evidence, is_candidate, categories)
    plays = evidence.can_check & is_other.any(axis=1)
    if not plays.any():
        return np.zeros(len(members))
    both = np.vstack([members[plays], _likeness(evidence, is_other, categories)[plays]])
    centre, spread = both.mean(axis=0), both.std(axis=0) + 1e-12
    weights = _logistic_regression((both - centre) / spread, np.repeat([-1, 1], plays.sum()))
    return (members - centre) / spread @ weights[1:] + weights[0]


def _likeness(evidence: Evidence, allowed: np.ndarray, categories: int) -> np.ndarray:
    """(images, 4) the best score and the best similarity among the allowed candidates, and for
    each, what is typical of that category's own images."""
    images, is_right, features = np.arange(len(allowed)), evidence.is_label[:, 0], []
    for values in (evidence.scores[:, :-2], evidence.similarities[:, :-2]):
        best = np.where(allowed, values, -np.inf).argmax(axis=1)
        category, own = evidence.categories[images, best], values[:, 0] * is_right
        # No image counts towards the typical value that it is compared with.
        counted = is_right & (category == evidence.labels)
        sums = np.bincount(evidence.labels, own, categories)[category] - own * counted
        counts = np.bincount(evidence.labels, is_right, categories)[category] - counted
        typical = (sums + PRIOR_IMAGES * values[:, 0].mean()) / (counts + PRIOR_IMAGES)
        features += [values[images, best], typical]
    return np.column_stack(features)


def _logistic_regression(points: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """The bias and then the weights. Importing scikit-learn takes longer than a small audit."""
    signed = np.column_stack([np.ones(len(points)), points]) * signs[:, None]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins = signed @ weights
        value = np.logaddexp(0, -margins).sum() + PRIOR_WEIGHT * weights @ weights
        return value, 2 * PRIOR_WEIGHT * weights - expit(-margins) @ signed

    return minimize(loss, np.zeros(signed.shape[1]), jac=True, method="L-BFGS-B").x
