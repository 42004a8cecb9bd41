"""Each category's ROC curve against all others, and its average over splits."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import logsumexp

from vistax.classify.model import Engine, Model, batches

FALSE_POSITIVE_RATES = np.union1d([0.001, 0.002, 0.005], np.arange(101) / 100)

# "rates" is (categories, rates): the true positive rate at each of those. "auc" is (categories,).
Curves = Mapping[str, np.ndarray]


def detection_scores(
    engine: Engine, model: Model, vectors: np.ndarray, one_vs_all: bool
) -> np.ndarray:
    """(categories, images) scores that can be compared from image to image."""
    scorer = engine.compile(model)
    found, start = np.empty((len(model.bias), len(vectors)), np.float32), 0
    for batch in batches(vectors):
        scores = scorer.scores(engine.encode(batch), np.arange(len(batch)))
        found[:, start : start + len(batch)] = (scores if one_vs_all else log_odds(scores)).T
        start += len(batch)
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
    from sklearn.metrics import auc, roc_curve

    rates, areas = [], []
    for category, own in enumerate(scores):
        fpr, tpr, _ = roc_curve(truth == category, own)
        # Where the curve rises straight up, this gives the top of the step.
        rates.append(np.interp(FALSE_POSITIVE_RATES, fpr, tpr))
        areas.append(auc(fpr, tpr))
    return {"rates": np.array(rates), "auc": np.array(areas)}


def auc_table(names: Sequence[str], splits: Sequence[Curves]) -> list[dict[str, Any]]:
    areas = np.transpose([split["auc"] for split in splits])
    return [
        {"category": name, "splits": len(splits), **_mean_and_range("auc", own)}
        for name, own in zip(names, areas, strict=True)
    ]


def curve_table(names: Sequence[str], splits: Sequence[Curves]) -> Iterator[dict[str, Any]]:
    """Curves are averaged vertically: at each rate of false positives."""
    for category, row in enumerate(auc_table(names, splits)):
        about = {key: row[key] for key in ("splits", "auc")}
        tpr = np.transpose([split["rates"][category] for split in splits])
        for fpr, own in zip(FALSE_POSITIVE_RATES, tpr, strict=True):
            point = {"false_positive_rate": fpr, **_mean_and_range("true_positive_rate", own)}
            yield {"category": row["category"], **point, **about}


def _mean_and_range(name: str, values: np.ndarray) -> dict[str, float]:
    found = {name: values.mean(), "least": values.min(), "most": values.max()}
    return {key: round(float(value), 6) for key, value in found.items()}
