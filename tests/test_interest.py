"""The clutter's split, the detectors, and their tables against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import dataset, histograms, intersections
from sklearn.metrics import auc, roc_auc_score, roc_curve
from sklearn.svm import SVC

from vistax.arrays import read_archive, write_archive
from vistax.classify.gate import Gate
from vistax.classify.training_set import kind_of
from vistax.collection.duplicates.fingerprints import SHAPE
from vistax.errors import UserError
from vistax.model.clutter import require_clutter, split_clutter, usable_clutter
from vistax.model.gate import Clutter, fit_gate
from vistax.settings.check import check_settings
from vistax.studies.experiments import interest_tables
from vistax.studies.experiments.interest import compare_detectors

PARTS = [("intersection", None)]


def images(each, draw):
    """Objects, their labels, and clutter: the two planted halves."""
    vectors, labels = histograms(8, each, draw, count=40)
    shuffled = np.random.default_rng(draw).permutation(vectors[labels >= 4])
    return vectors[labels < 4], labels[labels < 4], shuffled


OBJECTS, LABELS, CLUTTER = images(40, 0)
BACKGROUND = Clutter([{"path": f"clutter{k}.jpg"} for k in range(len(CLUTTER))], CLUTTER)
TEST_OBJECTS, _, TEST_CLUTTER = images(150, 1)
TEST, IS_OBJECT = np.vstack([TEST_OBJECTS, TEST_CLUTTER]), np.arange(1200) < 600


def training_set(classifier, **config):
    settings = check_settings({"classifier": classifier, "dimensions": 100} | config).model_dump()
    settings |= {"match": PARTS}
    rng = np.random.default_rng(0)
    return kind_of(classifier).from_vectors(dataset(LABELS), OBJECTS, settings, rng)


@pytest.mark.parametrize("classifier", ["svm", "lda", "adaboost"])
def test_a_saved_gate_passes_the_promised_share_of_new_objects(tmp_path, classifier):
    training = training_set(classifier, gate_passes=0.8)
    arrays = fit_gate(training, BACKGROUND, training.settings, np.random.default_rng(0))
    write_archive(tmp_path / "gate.npz", arrays.items())
    gate = Gate(read_archive(tmp_path / "gate.npz"))
    scores = gate.scores(TEST)
    assert roc_auc_score(IS_OBJECT, scores) > 0.7
    # The folds train on fewer images than the gate, so it errs towards passing more.
    assert 0.72 < (scores[IS_OBJECT] >= 0).mean() < 0.93
    np.testing.assert_allclose(gate.scores(TEST[7:8]), scores[7:8], atol=1e-4)
    assert gate.scores(TEST[:0]).shape == (0,)


def test_the_detectors_are_libsvms():
    training, rng = training_set("svm", exact=True), np.random.default_rng(0)
    gate = Gate(fit_gate(training, BACKGROUND, training.settings, rng))
    scores, costs = compare_detectors(training, BACKGROUND, gate, TEST, rng)

    def margins(clutter, positive, penalty):
        both = np.vstack([OBJECTS, clutter])
        kernel, matches = intersections(both, both), intersections(TEST, both)
        labels = np.append(LABELS, [4] * len(clutter))
        peer = SVC(kernel="precomputed", C=penalty)
        fits = (peer.fit(kernel, np.isin(labels, own)) for own in positive)
        return np.array([fit.decision_function(matches) for fit in fits])

    assert np.ptp(scores["two_class"] - margins(CLUTTER, [range(4)], 1)[0]) < 0.02
    for name, count in (("multiclass", 40), ("multiclass_more_clutter", 160)):
        peer = margins(CLUTTER[:count], range(5), 10)
        np.testing.assert_allclose(scores[name], peer[:4].max(axis=0) - peer[4], atol=0.02)
    assert [row["classifiers_per_image"] for row in costs] == [1, 5, 5]


def tables(objects, clutter):
    rows = {"is_clutter": [0] * len(objects) + [1] * len(clutter), "d": [*objects, *clutter]}
    cost = {"detector": "d", "split": 0, "relative_time": 1, "classifiers_per_image": 1}
    rates = list(interest_tables.rate_rows(pd.DataFrame(rows), pd.DataFrame([cost])))
    curve = interest_tables.roc_rows([pd.DataFrame(rows)], pd.DataFrame(rates))
    return rates[0], pd.DataFrame(curve), (1 - np.array(rows["is_clutter"]), rows["d"])


@given(*[st.lists(st.integers(0, 12), min_size=1, max_size=30)] * 2)
def test_the_area_and_the_rates_are_scikit_learns_even_with_ties(objects, clutter):
    rates, _, peer = tables(objects, clutter)
    assert rates["auc"] == pytest.approx(roc_auc_score(*peer), abs=1e-6)
    alarms, found, _ = roc_curve(*peer, drop_intermediate=False)
    expected = pytest.approx(found[alarms <= 0.1].max(), abs=1e-6) if len(clutter) >= 10 else None
    assert rates["found_at_10_percent"] == expected and rates["found_at_1_percent"] is None


def test_the_curve_runs_from_corner_to_corner_and_has_the_stated_area():
    rng = np.random.default_rng(0)
    rates, curve, _ = tables(rng.normal(1, 1, 300), rng.normal(0, 1, 1000))
    corners = curve[["false_positive_rate", "true_positive_rate"]].to_numpy()
    assert corners[[0, -1]].tolist() == [[0, 0], [1, 1]] and (np.diff(corners, axis=0) >= 0).all()
    assert auc(*corners.T) == pytest.approx(rates["auc"], abs=1e-5)
    assert rates["found_at_0.1_percent"] == corners[corners[:, 0] <= 0.001, 1].max()


def test_the_mosaics_show_the_worst_mistakes_first():
    scores = {"two_class": [2, -1, -3, 0.5, 1, -4], "is_clutter": [0, 0, 0, 1, 1, 1]}
    shown = {}
    for row in interest_tables.example_rows(
        pd.DataFrame(scores).assign(path=[*"abcdef"], category="")
    ):
        shown[row["kind"]] = shown.get(row["kind"], "") + row["path"]
    assert list(shown.values()) == ["aedbcf", "fcbdea", "ed", "cb"]


def clutter_rows(*roles):
    return [{"path": f"{k}.jpg", "category": "bg", "role": role} for k, role in enumerate(roles)]


def test_clutter_is_halved_unless_it_comes_with_its_own_split():
    train, test = split_clutter(clutter_rows(*[""] * 21), 512, 0, 0)
    assert len(train) == 10 and sorted(train + test) == list(range(21))
    assert set(split_clutter(clutter_rows(*[""] * 21), 512, 0, 1)[0]) != set(train)
    assert split_clutter(clutter_rows(*[""] * 21), 4, 0, 0)[0] == train[:4]
    given_split = split_clutter(clutter_rows("test", "train", "train", "train"), 512, 0, 0)
    assert [sorted(part) for part in given_split] == [[1, 2, 3], [0]]
    assert len(split_clutter(clutter_rows(*["train"] * 6), 512, 0, 0)[1]) == 3


def test_a_copy_of_an_object_or_of_other_clutter_is_skipped():
    digests = zip(clutter_rows(*[""] * 6), "abcdax", strict=True)
    screened = [row | {"group": "", "digest": digest, "reason": ""} for row, digest in digests]
    fingerprints = np.random.default_rng(0).integers(256, size=(6, *SHAPE), dtype=np.uint8)
    used, skipped = usable_clutter(screened, fingerprints, [{"path": "cat.jpg", "digest": "x"}])
    assert [row["reason"] for row in skipped] == ["identical to 0.jpg", "identical to cat.jpg"]
    assert len(used) == 4


@pytest.mark.parametrize(
    ("roles", "words"),
    [([], "set clutter to its name"), ([""] * 3, "there are 3"), (["test"] * 5, "to train on")],
)
def test_clutter_that_cannot_be_split_is_refused(roles, words):
    with pytest.raises(UserError, match=words):
        require_clutter(roles)
