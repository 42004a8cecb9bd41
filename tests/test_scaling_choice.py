"""The scaling of a user's own vectors, on data whose right scaling is known."""

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from vistax.errors import UserError
from vistax.estimators import TaxonomyClassifier
from vistax.features.own_vectors.scaling import learn_scaling, scaled
from vistax.settings.check import check_settings

LABELS, LINEAR = np.arange(300) % 3, [("linear", None)]


def three_sizes(rng):
    return np.array([10, 13, 16])[LABELS, None] * [1, 0.5, 0.2] * rng.normal(1, 0.04, (300, 3))


def mixed_units(rng, noisy=1):
    telling = 1e-3 * (5 * np.eye(3)[LABELS] + rng.normal(size=(300, 3)))
    return np.hstack([np.tile(telling, noisy), rng.normal(5e3, 1e3, (300, 40 * noisy // 20))])


def embeddings(rng):
    directions = rng.normal(size=(3, 200))[LABELS] + 4 * rng.normal(size=(300, 200))
    return directions * rng.lognormal(0, 1, (300, 1))


def fitted_and_accuracy(X, y, **parameters):
    train, test, known, unknown = train_test_split(X, y, test_size=0.4, stratify=y, random_state=0)
    fitted = TaxonomyClassifier(settings={"trials": 1}, **parameters).fit(train, known)
    return fitted, fitted.score(test, unknown)


@pytest.mark.parametrize(
    "data",
    [
        lambda rng: (three_sizes(rng), LABELS),
        lambda rng: (mixed_units(rng), LABELS),
        lambda rng: (mixed_units(rng, 40), LABELS),  # as long as an embedding
        lambda rng: load_wine(return_X_y=True),
    ],
)
def test_measurements_keep_what_unit_length_would_lose(data):
    X, y = data(np.random.default_rng(0))
    assert fitted_and_accuracy(X, y)[1] > 0.95
    assert fitted_and_accuracy(X, y, normalise=True)[1] < 0.93


@pytest.mark.parametrize("seed", range(3))
def test_embeddings_and_counts_are_scaled_to_unit_size(seed):
    rng = np.random.default_rng(seed)
    assert fitted_and_accuracy(embeddings(rng), LABELS)[0].normalise_ == "rows"
    counts = rng.poisson(rng.gamma(9, 1, (3, 20))[LABELS] * rng.lognormal(0, 1, (300, 1)))
    assert fitted_and_accuracy(counts, LABELS, match="intersection")[0].normalise_ == "rows"


def test_columns_are_standardised_as_scikit_learn_does_it_and_stored(tmp_path):
    X = np.hstack([mixed_units(np.random.default_rng(0)), np.full((300, 1), 0.1)])
    scaling = learn_scaling(lambda: np.array_split(X[:200], 7), LINEAR, "columns", True)
    expected = StandardScaler().fit(X[:200]).transform(X[200:]) / np.sqrt(5)
    np.testing.assert_allclose(scaled(X[200:], scaling), expected, atol=1e-6)
    fitted, _ = fitted_and_accuracy(X, LABELS)
    fitted.save(tmp_path / "model.vistax")
    loaded = TaxonomyClassifier.load(tmp_path / "model.vistax")
    assert loaded.normalise_ == "columns"
    np.testing.assert_array_equal(loaded.predict_proba(X), fitted.predict_proba(X))


def test_true_and_false_keep_their_meaning():
    given = True, "True", False, "false", "columns"
    found = [check_settings({"normalise": value}).normalise for value in given]
    assert found == ["rows", "rows", "whole", "whole", "columns"]
    with pytest.raises(UserError, match="Did you mean 'columns'"):
        check_settings({"normalise": "colums"})
