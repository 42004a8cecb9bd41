"""A node's branch classifier: which group of categories an image belongs to, and how surely."""

from typing import NamedTuple

import numpy as np

from vistax.classify.model import Learner, Model
from vistax.collection.dataset.draws import deal_folds


class Branch(NamedTuple):
    model: Model
    scores: np.ndarray  # (rows, classifiers) of the training rows, each while it was held out


def fit_branch(
    learner: Learner,
    rows: np.ndarray,
    labels: np.ndarray,
    sides: np.ndarray,
    rng: np.random.Generator,
) -> Branch:
    """Fit on `rows`, whose categories are `labels` and whose groups are `sides`."""
    model = learner.fit_branch(rows, sides, rng)
    scores = np.empty((len(rows), len(model.bias)), np.float32)
    folds = deal_folds(labels, learner.groups[rows], rng)
    for fold in np.unique(folds):
        held = folds == fold
        if len(np.unique(sides[~held])) <= sides.max():  # a side would have no image left
            scores[held] = learner.scores(model, rows[held])
        else:
            without = learner.fit_branch(rows[~held], sides[~held], rng)
            scores[held] = learner.scores(without, rows[held])
    shift = _prior_shift(scores[:, 0], sides) if scores.shape[1] == 1 else np.float32(0)
    return Branch(model._replace(bias=model.bias - shift), scores - shift)


def decide(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From (images, classifiers) scores: each image's group, and its confidence from 0 up."""
    if scores.shape[1] == 1:
        return (scores[:, 0] > 0).astype(np.intp), np.abs(scores[:, 0])
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return scores.argmax(axis=1), best - second


def _prior_shift(margins: np.ndarray, sides: np.ndarray) -> np.float32:
    """The margin that sends each of two groups its true share of the images."""
    ordered, first_group = np.sort(margins), np.count_nonzero(sides == 0)
    return ordered[first_group - 1 : first_group + 1].mean()
