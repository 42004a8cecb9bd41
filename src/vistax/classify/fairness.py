"""Give rare categories their fair share of the answers.

Even with equal weights or priors, a classifier fits a category of few images badly, and its new
images score too low. So each category's bias is raised in proportion to 1 / sqrt(its images), by a
factor that is fitted on images held out for the purpose.
"""

import numpy as np

from vistax.classify.model import Learner, Model
from vistax.collection.dataset.draws import hold_out

MAX_SCORES = 10_000_000  # of held-out images by categories


def fit_fairly(
    learner: Learner, rows: np.ndarray, labels: np.ndarray, rng: np.random.Generator
) -> Model:
    """As `learner.fit`, and just that where the categories are of about one size."""
    model, sizes = learner.fit(rows, labels, rng), np.bincount(labels)
    if learner.is_fair or sizes.max() <= 2 * sizes.min():
        return model
    held, ranks = hold_out(labels, learner.groups[rows], -(-sizes[labels] // 5), rng)
    if not held.any():
        return model
    kept, judged = ranks >= 0, rng.permutation(np.flatnonzero(held))[: MAX_SCORES // len(sizes)]
    scores = learner.scores(learner.fit(rows[kept], labels[kept], rng), rows[judged])
    factor = _best_factor(scores, labels[judged], _rarity(np.bincount(labels[kept])))
    return model._replace(bias=(model.bias + factor * _rarity(sizes)).astype(np.float32))


def _rarity(sizes: np.ndarray) -> np.ndarray:
    return sizes**-0.5 - np.mean(sizes**-0.5)


def _best_factor(scores: np.ndarray, truth: np.ndarray, rarity: np.ndarray) -> float:
    """Under which a softmax of the scores is likeliest, with all categories equally common."""
    from scipy.optimize import minimize

    spread, weights = float(scores.std(axis=1).mean()) or 1.0, 1 / np.bincount(truth)[truth]
    leads = (scores - scores[np.arange(len(truth)), truth, None]) / np.float32(spread)
    terms = leads, (rarity - rarity[truth, None]).astype(np.float32)

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        logits = np.float32(point[0]) * terms[0] + np.float32(point[1]) * terms[1]
        top = logits.max(axis=1)
        odds = np.exp(logits - top[:, None])
        totals = odds.sum(axis=1, dtype=float)
        slopes = [weights @ ((odds * term).sum(axis=1) / totals) for term in terms]
        # A weak prior keeps both numbers finite where no held-out image is wrong.
        return weights @ (top + np.log(totals)) + 0.005 * point @ point, slopes + 0.01 * point

    sharpness, lift = minimize(
        loss, np.array([1.0, 0.0]), jac=True, bounds=[(0.1, None), (0, None)]
    ).x
    return spread * lift / sharpness
