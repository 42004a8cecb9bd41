"""Give each category of a blend an offset of its own.

A category with one clear look scores high for its neighbours' images too, and a ragbag scores low
for its own. Held-out scores show by how much. There is a number for each category, enough to
flatter the scores that they are fitted on, so each fold gets offsets from the other folds.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from vistax.classify.blend_tuning import CLEAR_GAIN
from vistax.classify.flat import Candidates
from vistax.classify.folds import Folds
from vistax.classify.held_out import CrossValidation, HeldOut
from vistax.classify.model import Model
from vistax.seeds import generator

PRIOR_VARIANCE = 1 / 3  # of an offset, in log odds
MAX_IMAGES = 20_000  # that the offsets are fitted on


def with_offsets(
    model: Model, held_out: CrossValidation, folds: Folds
) -> tuple[Model, CrossValidation]:
    """The scores must be log odds, for categories that are equally common. Nothing changes unless
    the offsets make the held-out images' labels clearly likelier."""
    plain, apart, alone = held_out
    if not len(plain.rows):
        return model, held_out
    count, fold_of = len(model.bias), np.zeros(plain.rows.max() + 1, int)
    for number, fold in enumerate(folds.random):
        fold_of[fold.scored] = number
    sample = plain.only(generator().permutation(len(plain.rows))[:MAX_IMAGES])
    others = (sample.only(fold_of[sample.rows] != k) for k in range(len(folds.random)))
    without = np.array([fit_offsets(each, count) for each in others])
    random, apart = (_shifted(kind, without, fold_of[kind.rows]) for kind in (plain, apart))
    gains = _log_chances(random, count) - _log_chances(plain, count)
    if gains.sum() <= CLEAR_GAIN * np.linalg.norm(gains):
        return model, held_out
    # A category of one image gets no offset, so neither do those that stand in for it.
    shifted = model._replace(bias=model.bias + fit_offsets(sample, count))
    return shifted, CrossValidation(random, apart, alone)


def fit_offsets(held_out: HeldOut, count: int) -> np.ndarray:
    """(categories,) the likeliest, with categories as common as they are among these images."""
    is_true = held_out.categories == held_out.labels[:, None]
    is_listed = is_true.any(axis=1)
    categories, is_true = held_out.categories[is_listed], is_true[is_listed]
    if not len(categories):
        return np.zeros(count, np.float32)
    logits = _logits(held_out, count)[is_listed]

    def loss(offsets: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax(logits + offsets[categories], axis=1)
        slopes = np.bincount(categories.ravel(), (chances - is_true).ravel(), count)
        prior = offsets @ offsets / (2 * PRIOR_VARIANCE)
        return prior - np.log(chances[is_true] + 1e-300).sum(), slopes + offsets / PRIOR_VARIANCE

    found = minimize(loss, np.zeros(count), jac=True, method="L-BFGS-B", options={"ftol": 1e-7})
    return found.x.astype(np.float32)


def _log_chances(held_out: HeldOut, count: int) -> np.ndarray:
    """(images,) of each one's label. With a floor, a few wrong labels cannot decide."""
    is_true = held_out.categories == held_out.labels[:, None]
    return np.log((softmax(_logits(held_out, count), axis=1) * is_true).sum(axis=1) + 0.1 / count)


def _logits(held_out: HeldOut, count: int) -> np.ndarray:
    mix = np.bincount(held_out.labels, minlength=count)
    return held_out.scores + np.log(mix[held_out.categories] + 1e-12)


def _shifted(held_out: HeldOut, offsets: np.ndarray, fold_of: np.ndarray) -> HeldOut:
    """`offsets` are (folds, categories). The best candidate comes first again."""
    scores = held_out.scores + offsets[fold_of[:, None], held_out.categories]
    places, scores = Candidates.of(scores, scores.shape[1])
    categories = np.take_along_axis(held_out.categories, places, 1)
    return held_out._replace(categories=categories, scores=scores)
