"""The blend, against direct formulas and planted collections."""

import numpy as np
import pytest
from sklearn.datasets import load_digits, make_circles
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from vistax.classify import offsets
from vistax.classify.blend import recipe as recipes
from vistax.classify.blend.kernel_cosine import OnAllImages, OnLandmarks
from vistax.classify.blend.recipe import Recipe
from vistax.classify.flat import Candidates
from vistax.classify.folds import Folds, as_folds
from vistax.classify.held_out import CrossValidation, HeldOut
from vistax.classify.model import Model
from vistax.classify.offsets import with_offsets
from vistax.classify.training_set import OnLandmarks as ForBlend
from vistax.collection.dataset.labelled import Dataset
from vistax.errors import UserError
from vistax.estimators import TaxonomyClassifier
from vistax.model.validated import fit_and_validate, untuned
from vistax.settings.model import Settings

SETTINGS = {"classifier": "blend", "seed": 0, "shrinkage": "auto", "dimensions": 1024}


def several_looks(images, rng, categories=6, length=24):
    """Each category has a look and its opposite, so that its mean says nothing."""
    looks = np.random.default_rng(0).normal(size=(categories, length))
    labels = np.arange(images) % categories
    signs = rng.choice([-1, 1], (images, 1))
    return (signs * looks[labels] + 0.6 * rng.normal(size=(images, length))).astype("f4"), labels


def training_set(vectors, labels, match=(("linear", None),)):
    images = Dataset.of([{"path": str(k), "category": f"{n:03}"} for k, n in enumerate(labels)])
    return untuned(ForBlend, images, vectors, SETTINGS | {"match": match})


def recipe_of(fitted):
    return Recipe.from_record(fitted.predictor_.saved.stages[-1].scoring)


def test_the_kernels_are_gaussian_on_standardised_parts():
    rng = np.random.default_rng(0)
    vectors = (3 + rng.normal(size=(50, 1200)) * rng.uniform(0.1, 5, 1200)).astype("f4")
    recipe = Recipe.untuned(vectors, [20, 1100, None], np.arange(50) % 2, rng)
    first, second, third = np.hsplit(vectors - vectors.mean(axis=0), [20, 1100])
    first /= np.sqrt(np.square(first).sum(axis=1).mean())
    second, third = (part / part.std(axis=0) / np.sqrt(part.shape[1]) for part in (second, third))
    expected = [rbf_kernel(part, gamma=0.15) for part in (np.hstack([first, second]), third)]
    reopened = Recipe.from_record(recipe.as_record())
    np.testing.assert_allclose(reopened.compare(vectors)[0], expected, atol=1e-3)


def test_leaving_a_fold_out_gives_the_regression_that_never_saw_it():
    vectors, labels = several_looks(120, np.random.default_rng(1))
    kernel, rows = rbf_kernel(vectors, gamma=0.02).astype("f4"), np.arange(120)
    held, kept, one_hot = rows[:25], rows[25:], np.eye(6)[labels]
    peer = KernelRidge(alpha=0.05, kernel="precomputed").fit(kernel[25:, 25:], one_hot[kept])
    coef, residuals = OnAllImages(kernel, rows, rows, labels, 0.05).without(held)
    np.testing.assert_allclose(kernel @ coef, peer.predict(kernel[:, kept]), atol=1e-3)
    direct = one_hot[kept].T @ (one_hot - peer.predict(kernel[:, kept]))[kept]
    np.testing.assert_allclose(0.05 * residuals, direct, atol=1e-3)

    def batches(some):
        return [(kernel[some][:, kept], labels[some])]

    coef, residuals = OnLandmarks(batches, rows, 6, kernel[25:, 25:], 0.05).without(held)
    np.testing.assert_allclose(kernel[:, kept] @ coef, peer.predict(kernel[:, kept]), atol=5e-3)
    np.testing.assert_allclose(residuals, direct, atol=0.03)


def test_held_out_scores_are_those_of_a_blend_that_was_fitted_without_the_fold():
    training = training_set(*several_looks(200, np.random.default_rng(1)))
    tuned, _, held_out = fit_and_validate(training, folds := Folds.of(training))
    fold = folds.random[2]
    scores = tuned.learner.scores(tuned.fit(np.random.default_rng(0), fold.trained), fold.scored)
    own = held_out.random.only(np.isin(held_out.random.rows, fold.scored))
    np.testing.assert_allclose(np.take_along_axis(scores, own.categories, 1), own.scores, atol=0.02)


@pytest.mark.parametrize("most_exact", [6000, 100])
def test_a_category_may_have_several_looks(most_exact, monkeypatch):
    monkeypatch.setattr(recipes, "MAX_EXACT", most_exact)
    monkeypatch.setattr(recipes, "LANDMARKS", 100)
    rng = np.random.default_rng(1)
    training, test = several_looks(600, rng), several_looks(600, rng)
    fitted = TaxonomyClassifier().fit(*training)
    assert fitted.classifier_ == "blend"
    assert len(recipe_of(fitted).rows) == min(600, most_exact)
    assert fitted.score(*test) > 0.95
    assert TaxonomyClassifier("cosine", keep=1).fit(*training).score(*test) < 0.5


@pytest.mark.parametrize(
    "data", [load_digits(return_X_y=True), make_circles(600, noise=0.1, factor=0.5, random_state=0)]
)
def test_it_does_as_well_as_a_gaussian_svm(data):
    (train, test), (labels, truth) = (np.array_split(each[:900], 2) for each in data)
    peer = SVC(C=10).fit(train, labels).score(test, truth)
    assert TaxonomyClassifier().fit(train, labels).score(test, truth) >= peer - 0.02


def test_where_the_means_say_all_it_is_no_worse_than_cosine():
    rng = np.random.default_rng(0)
    means, sizes = rng.normal(size=(60, 128)), np.geomspace(25, 2, 60).round().astype(int)
    labels, truth = np.repeat(np.arange(60), sizes), np.repeat(np.arange(60), 30)
    train, test = (means[k] + 2.2 * rng.normal(size=(len(k), 128)) for k in (labels, truth))
    blend, cosine = (
        TaxonomyClassifier(name, keep=1).fit(train, labels) for name in ("blend", "cosine")
    )
    assert 0.5 < cosine.score(test, truth) < blend.score(test, truth) + 0.015


def test_tuning_does_not_flatter_random_labels():
    accuracies = []
    for seed in range(5):
        vectors = np.random.default_rng(seed).normal(size=(120, 30)).astype("f4")
        training = training_set(vectors, np.arange(120) % 4)
        accuracies.append(fit_and_validate(training, Folds.of(training)).held_out.random.accuracy)
    assert np.mean(accuracies) == pytest.approx(0.25, abs=0.045)


def test_scores_are_the_same_bits_alone_and_in_a_batch():
    rng = np.random.default_rng(1)
    fitted, test = (
        TaxonomyClassifier().fit(*several_looks(300, rng, length=200)),
        several_looks(70, rng, length=200)[0],
    )
    assert len(recipe_of(fitted).ridges)
    alone = [fitted.decision_function(row[None])[0] for row in test]
    np.testing.assert_array_equal(fitted.decision_function(test), alone)


def test_the_mix_follows_bayes_rule_and_a_batch_finds_its_own():
    rng = np.random.default_rng(0)
    labels, truth = (np.repeat([0, 1, 2], sizes) for sizes in ([600, 150, 50], [30, 70, 900]))
    train, test = (1.2 * np.eye(3, 8)[k] + rng.normal(size=(len(k), 8)) for k in (labels, truth))
    fitted = TaxonomyClassifier().fit(train, labels)
    equal, accuracy = fitted.predict_proba(test), fitted.score(test, truth)
    assert abs(np.mean(fitted.predict(rng.normal(0.4, 1, (3000, 8))) == 2) - 1 / 3) < 0.12
    odds = equal * [600, 150, 50]
    fitted.set_params(mix="collection")
    np.testing.assert_allclose(
        fitted.predict_proba(test), odds / odds.sum(1, keepdims=True), atol=1e-6
    )
    assert fitted.predict(test).tolist() == odds.argmax(axis=1).tolist()
    assert fitted.set_params(mix="batch").score(test, truth) > max(0.87, accuracy + 0.15)


def test_histograms_are_refused():
    histograms = np.random.default_rng(0).dirichlet(np.ones(8), 20)
    with pytest.raises(UserError, match="not for histograms"):
        TaxonomyClassifier("blend").fit(histograms, np.arange(20) % 2)


def biased_scores(bias, seed=0):
    """Log odds of 3,000 images of 10 categories that are right but for `bias`, in five folds."""
    rng = np.random.default_rng(seed)
    logits = 2 * rng.normal(size=(3000, 10))
    labels, rows = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1), np.arange(3000)
    held_out = HeldOut.join(labels, [(rows, Candidates.of(np.float32(logits + bias), 10))])
    model = Model(rows[:0], np.zeros((0, 10), "f4"), np.zeros(10, "f4"))
    return model, CrossValidation.of_random_folds(held_out), Folds(as_folds(rows % 5), [], [])


def test_offsets_undo_a_planted_bias():
    bias = np.linspace(-1.5, 1.5, 10)
    model, held_out = with_offsets(*(given := biased_scores(bias)))
    np.testing.assert_allclose(model.bias, -bias, atol=0.3)
    assert held_out.random.accuracy > given[1].random.accuracy + 0.03


@pytest.mark.parametrize("seed", range(3))
def test_scores_with_no_bias_get_no_offsets(seed):
    assert not with_offsets(*biased_scores(0, seed))[0].bias.any()


def test_no_fold_helps_to_fit_its_own_offsets():
    model, held_out, folds = biased_scores(np.linspace(-1.5, 1.5, 10))
    own, labels = folds.random[0].scored, held_out.random.labels.copy()
    labels[own[:100]] = 0
    relabelled = held_out._replace(random=held_out.random._replace(labels=labels))
    first, second = (with_offsets(model, each, folds)[1].random for each in (held_out, relabelled))
    np.testing.assert_array_equal(first.scores[own], second.scores[own])
    assert (first.scores != second.scores).any()


def test_held_out_candidates_are_the_best_after_their_offsets(monkeypatch):
    """The last candidate's score stands for all the rest, in held-out and in new images alike."""
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(48), 6)
    vectors = np.float32(rng.normal(size=(48, 20))[labels] + rng.normal(size=(len(labels), 20)))
    images = Dataset.of([{"path": str(k), "category": f"{n:02}"} for k, n in enumerate(labels)])
    settings = Settings().model_dump() | {"classifier": "blend", "match": [("linear", None)]}
    monkeypatch.setattr(
        offsets, "fit_offsets", lambda _, count: np.float32(np.arange(count) < 40) * 99
    )
    monkeypatch.setattr(offsets, "CLEAR_GAIN", -np.inf)
    training = untuned(ForBlend, images, vectors, settings)
    found = fit_and_validate(training, Folds.of(training)).held_out.random
    assert found.categories.shape[1] == 32 and found.categories.max() < 40
