"""Probabilities, familiarity and the promise of `confidence`, against planted truths."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import tree_of
from scipy.special import softmax
from scipy.stats import kstest

from vistax.classify.flat import Candidates
from vistax.classify.held_out import CANDIDATES, HeldOut, held_out_scores
from vistax.classify.methods import CLASSIFIERS
from vistax.classify.training_set import kind_of
from vistax.collection.dataset.labelled import Dataset
from vistax.estimators import TaxonomyClassifier
from vistax.model.probabilities import Softmax, fit_softmax
from vistax.model.promise import Promise, answer_nodes
from vistax.search.predictor import Predictor
from vistax.settings.model import Settings


@cache
def long_tail(keep):
    """120 categories in 20 families, of 24 images down to 1; 15 new ones of each; and strangers."""
    rng = np.random.default_rng(0)
    means = np.repeat(rng.normal(size=(24, 160)), 6, axis=0) + 0.45 * rng.normal(size=(144, 160))
    sizes = rng.permutation(np.round(np.geomspace(24, 1, 120)).astype(int))
    labels, truth = np.repeat(np.arange(120), sizes), np.repeat(np.arange(120), 15)

    def draw(categories):
        return means[categories] + 1.7 * rng.normal(size=(len(categories), 160))

    fitted = TaxonomyClassifier("cosine", keep=keep, normalise=True).fit(draw(labels), labels)
    test, strangers = (next(fitted._vectors(draw(k))) for k in (truth[::2], np.arange(120, 144)))
    return SimpleNamespace(fitted=fitted, truth=truth[::2], test=test, strangers=strangers)


def answers(case, vectors, confidence=0.95, keep=None):
    predictor = Predictor(case.fitted.predictor_.saved, keep, confidence)
    return list(predictor.answers([""] * len(vectors), vectors))


@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_the_promise_holds_on_new_images_and_groups_are_families(confidence):
    case = long_tail(1)
    found = answers(case, case.test, confidence)
    wrong = [
        a.members and str(true) not in a.members for a, true in zip(found, case.truth, strict=True)
    ]
    sampling_error = np.sqrt(confidence * (1 - confidence) / len(wrong))
    assert confidence - sampling_error < 1 - np.mean(list(map(bool, wrong))) < confidence + 0.09
    groups = [{int(name) // 6 for name in a.members} for a in found if a.kind == "group"]
    assert np.mean([len(families) == 1 for families in groups]) > 0.9
    assert all((a.kind == "unknown") == (a.members == []) for a in found)


def test_probability_is_the_share_that_is_right():
    case = long_tail(1)
    found = answers(case, case.test)
    right = np.array([a.categories[0] for a in found]) == case.truth.astype(str)
    stated = np.array([a.probabilities[0] for a in found])
    for half in (stated < np.median(stated), stated >= np.median(stated)):
        assert stated[half].mean() == pytest.approx(right[half].mean(), abs=0.08)


def test_familiarity_is_uniform_for_known_categories_and_low_for_strangers():
    case = long_tail(1)
    assert kstest([a.familiarity for a in answers(case, case.test)], "uniform").statistic < 0.12
    assert {a.kind for a in answers(case, case.strangers)} == {"unknown"}


@pytest.mark.parametrize("categories", [9, 40])
def test_a_few_wrong_labels_do_not_make_every_answer_unknown(categories):
    rng = np.random.default_rng(0)
    means, truth = rng.normal(size=(categories, 130)), np.repeat(np.arange(categories), 11)
    training, test = (means[truth] + 1.5 * rng.normal(size=(len(truth), 130)) for _ in "ab")
    labels = truth.copy()
    labels[::23] = (labels[::23] + 3) % categories
    fitted = TaxonomyClassifier(keep=1, settings={"trials": 1}).fit(training, labels)
    found = answers(SimpleNamespace(fitted=fitted), next(fitted._vectors(test)))
    assert np.mean([a.answer == str(true) for a, true in zip(found, truth, strict=False)]) > 0.8


def test_a_search_gets_no_credit_for_categories_that_it_was_not_tried_on():
    untried = np.mean(np.round(np.geomspace(24, 1, 120)) <= 2)
    searches = long_tail(1).fitted.options_[1:]
    assert searches and all(each.sure_share < each.share - untried / 2 for each in searches)


def test_a_temperature_is_recovered():
    rng = np.random.default_rng(0)
    scores = 30 + rng.normal(size=(4000, 80)).astype(np.float32)
    true = softmax(3 * scores.astype(float), axis=1)
    labels = np.array([rng.choice(80, p=row) for row in true])
    found = Candidates.of(scores, 8)
    fitted = fit_softmax(HeldOut(np.arange(4000), labels, *found), np.full(4000, 1 / 4000), 80)
    assert fitted.sharpness == pytest.approx(3, rel=0.06)
    dense = fitted.probabilities(found, 80).dense(80)
    np.testing.assert_allclose(dense.sum(axis=1), 1)
    assert np.abs(dense.max(axis=1) - true.max(axis=1)).mean() < 0.02


@given(st.integers(2, 40), st.integers(1, 6), st.floats(0, 1), st.integers(0, 99))
def test_the_answer_is_the_first_node_up_the_tree_that_passes(count, top, threshold, seed):
    rng = np.random.default_rng(seed)
    tree = tree_of(rng.normal(size=(count, 2)), list(map(str, range(count))))
    probabilities = Softmax(2, 2, -1).probabilities(
        Candidates.of(rng.normal(size=(9, count)), top), count
    )
    nodes = answer_nodes(tree, probabilities, np.full(9, threshold))
    for row, found in zip(probabilities.dense(count), nodes, strict=True):
        node = row.argmax()
        while node != tree.root and row[tree.leaves(node)].sum() <= threshold:
            node = tree.parents[node]
        assert found == node


@pytest.mark.parametrize(("images", "supported"), [(18, False), (19, True)])
def test_a_promise_needs_enough_images(images, supported):
    weights, sure = np.full((1, 1, images), 1 / images), np.ones(images)
    promise = Promise(np.zeros((1, images)), weights, sure, sure, np.array(0.02), np.array(0.1))
    assert promise.supports(0.95) == supported
    assert promise.thresholds(0.95)[0] == (0 if supported else 0.95)


def training_set(classifier, vectors, labels, groups=None):
    rows = [{"category": f"{k:02}", "group": groups and groups[n]} for n, k in enumerate(labels)]
    settings = Settings().model_dump() | {"classifier": classifier, "match": [("linear", None)]}
    settings["boost_rounds"] = 100
    vectors = (vectors / np.sqrt(np.square(vectors).sum(axis=1).mean())).astype(np.float32)
    rng = np.random.default_rng(0)
    return kind_of(classifier).from_vectors(Dataset.of(rows), vectors, settings, rng)


@pytest.mark.parametrize("classifier", sorted(set(CLASSIFIERS) - {"blend"}))
def test_rare_categories_get_their_share_of_the_answers(classifier):
    rng = np.random.default_rng(0)
    means, sizes = 0.6 * rng.normal(size=(12, 64)), np.repeat([60, 4], 6)
    labels = np.concatenate([np.repeat(np.arange(12), sizes), np.repeat(np.arange(12), 50)])
    training = training_set(classifier, means[labels] + rng.normal(size=(len(labels), 64)), labels)
    model = training.fit(rng, np.arange(sizes.sum()))
    found = training.learner.scores(model, np.arange(sizes.sum(), len(labels))).argmax(axis=1)
    assert 1 / 3 < np.mean(found >= 6) < 2 / 3  # they have a sixteenth of the training images


def test_held_out_scores_of_copied_noise_are_at_chance_and_skip_a_lone_image():
    rng, labels = np.random.default_rng(0), [*np.repeat(np.arange(200) % 4, 2), 4]
    vectors = np.repeat(rng.normal(size=(201, 300)), 2, axis=0)[:-1]
    found = held_out_scores(
        training_set("svm", vectors, labels, [f"g{k // 2}" for k in range(401)])
    )
    assert found.rows.tolist() == list(range(400))
    assert found.categories.shape[1] == min(5, CANDIDATES)
    assert np.mean(found.categories[:, 0] == found.labels) < 0.35


def test_a_category_that_lies_far_from_all_others_is_familiar_and_a_far_stranger_is_not():
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(150), 6)
    means = rng.normal(size=(150, 20))
    means[0] *= 3
    train, test = (means[labels] + 0.2 * rng.normal(size=(900, 20)) for _ in range(2))
    fitted = TaxonomyClassifier("lda", keep=1, settings={"trials": 1}).fit(train, labels)
    [vectors] = fitted._vectors(np.vstack([test[:6], 3 * test[6:12], 3 * test[:6]]))
    answers = [each.answer for each in fitted.predictor_.answers([""] * 18, vectors)]
    assert answers == ["0"] * 6 + ["unknown"] * 12
