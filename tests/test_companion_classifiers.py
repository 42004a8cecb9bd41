"""Boosting, logistic regression, the nearest mean and tree-augmented Bayes."""

from itertools import combinations, product

import numpy as np
import pytest
from planted import dataset, histograms
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mutual_info_score
from sklearn.neighbors import NearestCentroid

from vistax.classify import adaboost, tan
from vistax.classify.flat import Flat
from vistax.classify.methods import require_small_enough
from vistax.classify.training_set import OnBasis, kind_of, make_engine
from vistax.errors import UserError

NAMES = ("adaboost", "logistic", "nearest_mean", "tan")
SETTINGS = {"boost_rounds": 400, "logistic_c": 100.0, "match": [("intersection", None)]}


def fitted(name, vectors, labels, branch=False, **more):
    """The learner, its model and its engine. Coordinates are along the histograms' own axes."""
    settings = SETTINGS | {"classifier": name} | more
    data = np.sqrt(vectors) if kind_of(name) is OnBasis else vectors
    learner = kind_of(name)(dataset(labels), data, None, settings).learner
    fit = learner.fit_branch if branch else learner.fit
    model = fit(np.arange(len(labels)), labels, np.random.default_rng(0))
    return learner, model, make_engine(None, settings)


@pytest.mark.parametrize("name", NAMES)
def test_new_images_are_classified_and_every_way_of_scoring_agrees(name):
    vectors, labels = histograms(6, 40, length=60, count=600)
    learner, model, engine = fitted(name, vectors, labels)
    unseen, truth = histograms(6, 20, draw=1, length=60, count=600)
    assert (Flat(engine, model).classify(unseen).best == truth).mean() > 0.8

    images, groups = np.array([7, 100, 7, 230]), np.array([0, 1, 1, 0])
    expected, codes = learner.scores(model, images), engine.encode(vectors)
    close = {"abs": 1e-4 * float(np.abs(model.bias).max()), "rel": 1e-4}
    assert engine.compile(model).scores(codes, images) == pytest.approx(expected, **close)
    found = engine.compile_groups(model, np.array([0, 3, 6])).group_scores(codes, images, groups)
    assert found == pytest.approx(expected.reshape(4, 2, 3)[np.arange(4), groups], **close)
    mix = np.random.default_rng(0).random((6, 2))
    mixed = engine.compile(model.mixed(mix)).scores(codes, images)
    assert mixed == pytest.approx(expected @ mix, **close)


@pytest.mark.parametrize("name", NAMES)
def test_two_unequal_groups_share_one_classifier_that_is_positive_for_the_second(name):
    vectors, labels = histograms(4, 30, length=60, count=600)
    learner, model, _ = fitted(name, vectors, (labels == 3).astype(int), branch=True)
    (margins,) = learner.scores(model, np.arange(len(labels))).T
    assert ((margins > 0) == (labels == 3)).mean() > 0.9
    assert learner.scores(model, np.arange(0)).shape == (0, 1)  # a node that no stray reaches


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("vectors", [np.full((2, 3), 0.5), np.eye(2), np.eye(2)[:, :1]])
def test_one_image_a_class_and_blank_images_give_finite_scores(name, vectors):
    learner, model, _ = fitted(name, vectors.astype(np.float32), np.arange(2))
    scores = learner.scores(model, np.arange(2))
    assert np.isfinite(scores).all()
    assert np.ptp(vectors) == 0 or list(scores.argmax(axis=1)) == [0, 1]


def test_the_nearest_mean_and_logistic_regression_are_scikit_learns():
    vectors, labels = histograms(5, 12, length=20, count=40)
    rows, points = np.arange(len(labels)), np.sqrt(vectors)
    learner, model, _ = fitted("nearest_mean", vectors, labels)
    answers = NearestCentroid().fit(points, labels).predict(points)
    assert (learner.scores(model, rows).argmax(axis=1) == answers).all()
    assert (answers != labels).any()

    for classes in (labels, labels % 2):
        learner, model, _ = fitted("logistic", vectors, classes, logistic_c=3.0)
        peer = LogisticRegression(C=3 / points.var(axis=0).sum(), class_weight="balanced", tol=1e-8)
        expected = peer.set_params(max_iter=5000).fit(points.astype(float), classes)
        found = softmax(learner.scores(model, rows), axis=1)
        assert found == pytest.approx(expected.predict_proba(points), abs=0.01)


def test_boosting_follows_the_formulas_of_schapire_and_singer():
    rng = np.random.default_rng(1)
    labels = np.repeat([0, 1, 2], [30, 20, 10])
    vectors = (rng.normal(size=(60, 4)) + 0.7 * np.eye(4)[labels]).astype(np.float32)
    learner, model, _ = fitted("adaboost", vectors, labels, boost_rounds=40)

    cuts = adaboost.binned(vectors, np.arange(60))[1]
    signs = np.where(labels[:, None] == np.arange(3), 1, -1)
    start = np.where(signs > 0, 1, 1 / 2) / np.bincount(labels)[labels, None]
    scores = np.zeros((60, 3))
    for _ in range(40):
        weights = start * np.exp(-signs * scores)
        weights /= weights.sum()
        stumps = []
        for entry, cut in product(range(4), range(adaboost.CUTS)):
            above = vectors[:, entry] > cuts[entry, cut]
            plus, minus = (np.array([~above, above]) @ (weights * (signs == s)) for s in (1, -1))
            votes = np.log((plus + 1 / 180) / (minus + 1 / 180)) / 2
            stumps.append((np.sqrt(plus * minus).sum(), votes[above.astype(int)]))
        scores += adaboost.RATE * min(stumps, key=lambda stump: stump[0])[1]
    assert learner.scores(model, np.arange(60)) == pytest.approx(scores, abs=1e-3)


def test_the_bayes_network_is_a_distribution_that_sees_what_no_one_feature_shows():
    rng = np.random.default_rng(0)
    labels, bits = np.arange(400) % 2, rng.integers(2, size=(400, 4))
    bits[:, 3] = bits[:, 1] ^ labels
    learner, model, engine = fitted("tan", bits.astype(np.float32), labels)
    assert (learner.scores(model, np.arange(400)).argmax(axis=1) == labels).all()
    states = np.array(list(product([0, 1], repeat=4)), np.float32)
    chances = np.exp(engine.compile(model).scores(states, np.arange(16)))
    assert chances.sum(axis=0) == pytest.approx([1, 1], abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_no_tree_holds_more_conditional_information_than_the_one_found(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(3, size=90)
    present = (rng.normal(size=(90, 5)) @ rng.normal(size=(5, 5)) > 0).astype(np.float32)
    shared = np.zeros((5, 5))
    for (i, j), k in product(combinations(range(5), 2), range(3)):
        own = present[labels == k].astype(int)
        shared[[i, j], [j, i]] += len(own) * mutual_info_score(own[:, i], own[:, j])
    maps = (np.array([0, *parents]) for parents in product(range(5), repeat=4))
    best = max(shared[range(5), up].sum() for up in maps if not up[up[up[up]]].any())
    assert shared[range(5), tan.best_tree(present, labels)].sum() == pytest.approx(best)


def test_a_problem_too_large_for_its_classifier_is_refused():
    require_small_enough("lda", 150_000, 10_000)
    require_small_enough("logistic", 24_345, 1_623)
    with pytest.raises(UserError, match="classifier=lda"):
        require_small_enough("adaboost", 150_000, 10_000)
