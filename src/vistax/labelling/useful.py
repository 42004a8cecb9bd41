"""Choose the images whose labels would teach the model most.

An image is worth much if its two best guesses are close, if it may be of a category with few
labels, and if no labelled image is like it. Each choice is then the image whose label would remove
the most of the regression's variance from the worthy ones, given the choices before it. That is
transductive experimental design (Yu, Bi and Tresp, 2006): it passes over repeats and lone oddities.
"""

import numpy as np
from scipy.linalg.blas import sger

from vistax.labelling.learner import RIDGE, Learner
from vistax.labelling.pool import Pool

SHORTLISTED = 800  # images that are weighed against each other, or twice as many as are wanted
MOST_CHOSEN = 1000  # later images follow in the order of their own worth


def most_useful(pool: Pool, rows: np.ndarray, count: int) -> np.ndarray:
    """At most `count` of these rows, the best first."""
    if (learner := pool.learner()) is None or not len(rows):
        return rows[:count]
    pool.refresh(rows)
    rows = rows[np.argsort(-_doubt(pool, learner, rows), kind="stable")]
    size = max(SHORTLISTED, 2 * min(count, MOST_CHOSEN))
    pool.score(doubtful := rows[: 2 * size])
    spreads = np.sqrt(learner.variances(pool.points[doubtful]))
    worth = (_doubt(pool, learner, doubtful) * spreads).astype(np.float32)
    best = np.argsort(-worth, kind="stable")[:size]
    covariances = learner.covariances(pool.points[doubtful[best]])
    chosen = doubtful[best[_most_telling(covariances, worth[best], min(count, MOST_CHOSEN))]]
    return np.append(chosen, rows[~np.isin(rows, chosen)])[:count]


def _doubt(pool: Pool, learner: Learner, rows: np.ndarray) -> np.ndarray:
    """(rows,) more for a narrow margin between the best guesses, and for rare categories."""
    table = pool.table[rows]
    chances, rarity = np.exp(table["logs"]), (1 + learner.sizes[table["guesses"]]) ** -0.5
    # What the guesses leave over is taken to go to categories of the median size.
    rest = (1 - chances.sum(axis=1)).clip(0) * (1 + np.median(learner.sizes[learner.known])) ** -0.5
    margins = (chances[:, 0] - chances[:, 1]) * (len(learner.known) > 1)
    return (1 - margins) * ((chances * rarity).sum(axis=1) + rest) + 1e-9


def _most_telling(covariances: np.ndarray, worth: np.ndarray, count: int) -> list[int]:
    """Greedily. `covariances` is (images, images) in float32, and is used up."""
    chosen, squares = list[int](), np.empty_like(covariances)
    for _ in range(min(count, len(worth))):
        variances = covariances.diagonal().clip(0) + RIDGE
        gains = np.square(covariances, out=squares) @ worth / variances
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        told = covariances[best] / np.sqrt(variances[best])
        covariances = sger(-1, told, told, a=covariances.T, overwrite_a=True).T
    return chosen
