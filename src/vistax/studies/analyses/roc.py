"""Each category's ROC curve against all others, and its average over splits."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import logsumexp

from vistax.classify.model import Engine, Model, batch_scores
from vistax.errors import UserError

FALSE_POSITIVE_RATES = np.union1d([0.001, 0.002, 0.005], np.arange(101) / 100)

# "rates" is (categories, rates): the true positive rate at each of those. "auc" is (categories,).
Curves = Mapping[str, np.ndarray]


def detection_scores(
    engine: Engine, model: Model, vectors: np.ndarray, one_vs_all: bool
) -> np.ndarray:
    """(categories, images) scores that can be compared from image to image."""
    found, start = np.empty((len(model.bias), len(vectors)), np.float32), 0
    for scores in batch_scores(engine, engine.compile(model), vectors):
        found[:, start : start + len(scores)] = (scores if one_vs_all else log_odds(scores)).T
        start += len(scores)
    return found


def log_odds(scores: np.ndarray) -> np.ndarray:
    """The log odds of each class against the rest, from (images, classes) log likelihoods.

    Probabilities would round to 0 and 1, and so tie.
    """
    others = scores.astype(float)
    best = np.arange(len(scores)), scores.argmax(axis=1)
    top = others[best]
    others[best] = -np.inf
    without_best = logsumexp(others, axis=1)
    total = np.logaddexp(top, without_best)[:, None]
    odds = others - total - np.log1p(-np.exp(others - total))
    odds[best] = top - without_best
    return odds


def curves(scores: np.ndarray, truth: np.ndarray) -> Curves:
    """A category without a test image has no curve, and gets NaN."""
    from sklearn.metrics import auc, roc_curve

    if len(tested := np.unique(truth)) < 2:
        raise UserError("ROC curves need test images of two categories or more: add images.")
    rates = np.full((len(scores), len(FALSE_POSITIVE_RATES)), np.nan)
    areas = np.full(len(scores), np.nan)
    for category in tested:
        fpr, tpr, _ = roc_curve(truth == category, scores[category])
        # Where the curve rises straight up, this gives the top of the step.
        rates[category], areas[category] = np.interp(FALSE_POSITIVE_RATES, fpr, tpr), auc(fpr, tpr)
    return {"rates": rates, "auc": areas}


def auc_table(names: Sequence[str], splits: Sequence[Curves]) -> list[dict[str, Any]]:
    return [
        {"category": name, "splits": len(areas), **_mean_and_range("auc", areas)}
        for name, areas, _ in _tested(names, splits)
    ]


def curve_table(names: Sequence[str], splits: Sequence[Curves]) -> Iterator[dict[str, Any]]:
    """Curves are averaged vertically: at each rate of false positives."""
    for name, areas, rates in _tested(names, splits):
        about = {"splits": len(areas), "auc": round(float(areas.mean()), 6)}
        for fpr, own in zip(FALSE_POSITIVE_RATES, rates.T, strict=True):
            point = {"false_positive_rate": fpr, **_mean_and_range("true_positive_rate", own)}
            yield {"category": name, **point, **about}


def _tested(
    names: Sequence[str], splits: Sequence[Curves]
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each tested category's name, with its areas and curves in the splits that tested it."""
    for k, name in enumerate(names):
        if own := [split for split in splits if not np.isnan(split["auc"][k])]:
            yield name, np.array([s["auc"][k] for s in own]), np.array([s["rates"][k] for s in own])


def _mean_and_range(name: str, values: np.ndarray) -> dict[str, float]:
    found = {name: values.mean(), "least": values.min(), "most": values.max()}
    return {key: round(float(value), 6) for key, value in found.items()}
