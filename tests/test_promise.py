"""The promise of a saved model on new images, over many planted collections."""

from functools import cache

import numpy as np
import pytest

from vistax.classify.folds import Folds
from vistax.classify.training_set import OnBasis
from vistax.collection.dataset.labelled import Dataset
from vistax.estimators import TaxonomyClassifier
from vistax.model.validated import untuned
from vistax.search.predictor import Predictor

LENGTH = 130
PROFILES = {
    "three alone": [20, 20, 20, 1, 1, 1],
    "just under a power of two": [12] * 4 + [7] * 10,
    "just at a power of two": [12] * 4 + [8] * 10,
    "many of four": [22] * 4 + [4] * 10,
    "pairs": [30] * 3 + [2] * 12,
    "long tail": np.geomspace(40, 1, 30).round().astype(int).tolist(),
}


def answers(fitted, vectors, confidence=0.95):
    model = Predictor(fitted.predictor_.saved, 1, confidence)
    return [a for part in fitted._vectors(vectors) for a in model.answers([""] * len(part), part)]


def not_wrong(found, truth):
    return np.mean(
        [a.kind == "unknown" or str(k) in a.members for a, k in zip(found, truth, strict=True)]
    )


@cache
def planted(profile, seed, classifier="auto"):
    rng, sizes = np.random.default_rng(seed), PROFILES[profile]
    means = rng.normal(size=(len(sizes), LENGTH))
    labels, truth = (np.repeat(np.arange(len(sizes)), each) for each in (sizes, 400 // len(sizes)))
    train, test = (means[k] + 2.6 * rng.normal(size=(len(k), LENGTH)) for k in (labels, truth))
    fitted = TaxonomyClassifier(classifier, keep=1, normalise=True, settings={"trials": 2})
    return fitted.fit(train, labels), test, truth


@pytest.mark.parametrize("classifier", ["auto", "cosine"])
@pytest.mark.parametrize("profile", PROFILES)
def test_the_promise_holds_whatever_the_categories_sizes(profile, classifier):
    cases = [planted(profile, seed, classifier) for seed in range(6)]
    shares = [not_wrong(answers(fitted, test), truth) for fitted, test, truth in cases]
    assert np.mean(shares) > 0.945 and min(shares) > 0.89


def test_one_more_image_in_each_small_category_changes_little():
    def unknown(profile):
        cases = (planted(profile, seed)[:2] for seed in range(6))
        return np.mean([a.kind == "unknown" for case in cases for a in answers(*case)])

    assert unknown("just at a power of two") < unknown("just under a power of two") + 0.05 < 0.3


@pytest.mark.parametrize("profile", ["three alone", "long tail"])
def test_a_lower_confidence_never_makes_an_answer_vaguer(profile):
    fitted, test, _ = planted(profile, 0)
    sizes = [
        [len(a.members) or np.inf for a in answers(fitted, test, confidence)]
        for confidence in (0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.97, 0.99, 0.999)
    ]
    assert (np.array(sizes[1:]) >= sizes[:-1]).all() and sizes[0] != sizes[-1]


def test_unknown_says_why():
    fitted, test, _ = planted("long tail", 0)
    found = answers(fitted, test, 0.99)
    assert {a.reason for a in found if a.kind != "unknown"} == {None}
    assert all((a.reason == "unfamiliar") == (a.familiarity < 0.02) for a in found)
    assert "unsure" in {a.reason for a in found}
    expected = fitted.predictor_.calibration.promise.unknown_share(0.95)
    assert np.mean([a.kind == "unknown" for a in answers(fitted, test)]) == pytest.approx(
        expected, abs=0.15
    )


def shelves(rng, means, each):
    """`each` shelves of every category, and six pictures of every shelf."""
    labels = np.repeat(np.arange(len(means)), each)
    centres = means[labels] + 2.3 * rng.normal(size=(len(labels), LENGTH))
    return centres.repeat(6, axis=0) + 0.8 * rng.normal(
        size=(6 * len(labels), LENGTH)
    ), labels.repeat(6)


@pytest.mark.parametrize("seed", range(3))
def test_the_promise_holds_on_new_shelves_though_training_repeats_each(seed):
    rng = np.random.default_rng(seed)
    means = rng.normal(size=(20, LENGTH))
    fitted, (test, truth) = (
        TaxonomyClassifier().fit(*shelves(rng, means, 5)),
        shelves(rng, means, 20),
    )
    found = answers(fitted, test)
    right = np.array([a.categories[0] for a in found]) == truth.astype(str)
    assert right.mean() < 0.95 and not_wrong(found, truth) > 0.945
    assert np.mean([a.probabilities[0] for a in found]) == pytest.approx(right.mean(), abs=0.06)
    assert np.mean([a.kind == "category" for a in found]) > 0.4


def test_similar_images_are_held_out_together_unless_the_user_gives_groups():
    rng = np.random.default_rng(0)
    vectors, labels = shelves(rng, rng.normal(size=(4, LENGTH)), 5)
    images = Dataset.of([{"path": str(k), "category": str(n)} for k, n in enumerate(labels)])
    settings = {"classifier": "cosine", "seed": 0, "match": [("linear", None)], "dimensions": 200}
    folds = Folds.of(untuned(OnBasis, images, vectors.astype("f4"), settings))
    assert len(folds.apart) == 5 and not folds.alone
    assert not any(np.intersect1d(fold.trained // 6, fold.scored // 6).size for fold in folds.apart)
    given = untuned(OnBasis, images, vectors.astype("f4"), settings | {"has_groups": True})
    assert not Folds.of(given).apart
