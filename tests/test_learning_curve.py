"""The forecast of what more images gain, against really adding them."""

import numpy as np
import pytest

from vistax.classify.held_out import held_out_scores
from vistax.classify.training_set import kind_of
from vistax.collection.dataset.labelled import Dataset
from vistax.evaluation.learning_curve import LearningCurve
from vistax.settings.model import Settings

SETTINGS = Settings().model_dump() | {"classifier": "cosine", "match": [("linear", None)]}
SIZES = np.repeat([1, 2, 4, 8, 16, 40], 10)


def collection(sizes, seed, noise, groups=None):
    """Each category is a cloud about its mean. A larger collection holds a smaller one."""
    means = np.random.default_rng(seed).normal(size=(len(sizes), 24))
    clouds = (np.random.default_rng([seed, k]).normal(size=(n, 24)) for k, n in enumerate(sizes))
    labels = np.repeat(np.arange(len(sizes)), sizes)
    vectors = (means[labels] + noise * np.vstack(list(clouds))).astype(np.float32)
    rows = [
        {"path": str(k), "category": f"c{label:02}", "group": str(k // groups) if groups else ""}
        for k, label in enumerate(labels)
    ]
    rng = np.random.default_rng(seed)
    return kind_of("cosine").from_vectors(Dataset.of(rows), vectors, SETTINGS, rng), means


def curve_of(training):
    return LearningCurve.measure(training, held_out_scores(training))


def true_accuracy(sizes, seed, noise):
    (training, means), rng = collection(sizes, seed, noise), np.random.default_rng(99)
    labels, model = np.repeat(np.arange(len(sizes)), 100), training.fit(rng)
    points = (means[labels] + noise * rng.normal(size=(len(labels), 24))) @ training.scoring
    return np.mean((points @ model.coef + model.bias).argmax(axis=1) == labels)


@pytest.mark.parametrize("noise", [1.0, 1.4])
def test_adding_the_advised_images_gains_about_what_was_forecast(noise):
    forecast = gained = otherwise = 0
    for seed in range(3):
        training = collection(SIZES, seed, noise)[0]
        rows = list(curve_of(training).rows(training.images.names))[:20]
        added = np.zeros(len(SIZES), int)
        added[[int(row["category"][1:]) for row in rows]] = [row["add"] for row in rows]
        in_proportion = np.round(SIZES * added.sum() / SIZES.sum()).astype(int)
        before = true_accuracy(SIZES, seed, noise)
        forecast += sum(float(row["gain"]) for row in rows)
        gained += true_accuracy(SIZES + added, seed, noise) - before
        otherwise += true_accuracy(SIZES + in_proportion, seed, noise) - before
    assert 0.5 < forecast / gained < 2 and gained > 3 * otherwise


@pytest.mark.parametrize("noise", [0.01, 100])
def test_nothing_is_promised_where_all_or_nothing_is_learned(noise):
    assert curve_of(collection(SIZES, 0, noise)[0]).gains(SIZES).sum() < 0.015


@pytest.mark.parametrize("seed", range(20))
def test_any_small_collection_has_a_forecast_within_bounds(seed):
    rng = np.random.default_rng(seed)
    sizes = np.append(rng.integers(1, 6, rng.integers(1, 5)), 12)
    curve = curve_of(collection(sizes, seed, 1.5, groups=1 + seed % 3)[0])
    gains = curve.gains(sizes) * len(sizes)
    assert (gains > -1e-9).all() and (curve.accuracies + gains <= 1 + 1e-9).all()
