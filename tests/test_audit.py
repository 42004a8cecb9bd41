"""The audit finds planted faults, and keeps quiet where there are none."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from planted import SVM, dataset
from sklearn.metrics import average_precision_score, roc_auc_score
from workflows import planned, planned_jobs, result, snakemake

from vistax.audit.categories import _share_above
from vistax.audit.evidence import Evidence
from vistax.audit.findings import audit
from vistax.audit.twins import twin_rows
from vistax.classify.held_out import held_out_scores
from vistax.classify.training_set import kind_of
from vistax.collection.inventory import settle
from vistax.taxonomy.affinity import from_trials
from vistax.taxonomy.confusion import Trial, run_trial
from vistax.taxonomy.pairs import most_confused_in_trials

SETTINGS = {"match": [("linear", None)], "seed": 0, "dimensions": 64, "shrinkage": "auto", **SVM}


def blobs(sizes, noise=0.6, seed=0):
    """Unit vectors and their categories. Categories 2k and 2k + 1 look alike."""
    rng, labels = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    centres = rng.normal(size=(len(sizes), 48))
    centres = centres[np.arange(len(sizes)) // 2] + 0.35 * rng.normal(size=centres.shape)
    vectors = centres[labels] + noise * rng.normal(size=(len(labels), 48))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32), labels


def training_set(vectors, labels, classifier="cosine", groups=None):
    images, chosen = dataset(labels, groups), SETTINGS | {"classifier": classifier}
    return kind_of(classifier).from_vectors(images, vectors, chosen, np.random.default_rng(0))


def audited(*arguments, **keywords):
    training = training_set(*arguments, **keywords)
    return audit(training, held_out_scores(training))


@pytest.mark.parametrize("classifier", ["cosine", "svm", "lda"])
def test_wrong_labels_come_first_with_their_true_category(classifier):
    vectors, truth = blobs([20] * 40)
    labels = truth.copy()
    labels[::80] = (truth[::80] + 10) % 40
    labels[45::80] ^= 1
    found, wrong = audited(vectors, labels, classifier), labels != truth
    assert average_precision_score(wrong, found.probability) > 0.9
    assert (found.suggested[wrong] == truth[wrong]).mean() >= 0.9
    assert found.summary()["estimated_wrong"] == pytest.approx(20, abs=4)
    rows = list(found.label_rows())
    assert sorted(row["path"] for row in rows) == sorted(found.images.paths)
    assert [row["suspect"] for row in rows] == sorted((r["suspect"] for r in rows), reverse=True)


@pytest.mark.parametrize("noise", [0.3, 1.5, 3])
@pytest.mark.parametrize("sizes", [[20] * 40, [60, 60], [40, 25, 12, 6, 3, 2, 1, 1] * 3])
def test_clean_labels_raise_no_alarm_however_weak_the_features(sizes, noise):
    summary = audited(*blobs(sizes, noise)).summary()
    for key in ("estimated_wrong", "suspects", "outliers"):
        assert summary[key] <= 3 + 0.01 * sum(sizes), key  # a few look misfiled by chance


def test_halves_of_a_category_are_the_same_and_look_alikes_are_not():
    vectors, labels = blobs([40] * 10, noise=1)
    labels[:40:2] = 10
    found = audited(vectors, labels)
    same, *others = found.pairs
    assert (same["category_a"], same["category_b"], same["verdict"]) == ("c00000", "c00010", "same")
    assert others
    assert {pair["verdict"] for pair in others} == {"look-alike"}
    assert found.summary()["suspects"] <= 2


def test_one_stranger_is_an_outlier_and_a_misfiled_image_is_not():
    vectors, labels = blobs([30] * 12)
    vectors[7], labels[100] = blobs([1], seed=1)[0][0], 9
    found = audited(vectors, labels)
    assert [(r["path"], r["familiarity"]) for r in found.outlier_rows()] == [("7.jpg", "0.0000")]
    assert set(np.argsort(-found.probability)[:2]) == {7, 100}


def test_a_category_of_one_image_is_suspect_only_if_it_belongs_to_another():
    vectors, labels = blobs([20] * 10 + [1])
    labels[0] = 11
    found = audited(vectors, labels)
    assert found.probability[0] > 10 * found.probability[-1]
    assert found.suggested[0] == 0
    assert not found.is_outlier.any()


def test_twins_do_not_vouch_for_each_other():
    vectors, labels = blobs([20] * 10)
    vectors[:4], labels[:4] = vectors[0], 6
    groups = np.maximum(np.arange(200), 3)
    assert audited(vectors, labels, "svm", groups).probability[:4].min() > 0.9


@pytest.mark.parametrize("classifier", ["cosine", "svm"])
def test_similarities_are_those_of_a_direct_formula(classifier):
    vectors, labels = blobs([6] * 40)
    groups = np.arange(240) // 2
    training = training_set(vectors, labels, classifier, groups)
    evidence = Evidence.gather(training, held_out_scores(training))
    centred = vectors - vectors.mean(axis=0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    for row in (0, 111):
        others = (
            centred[(labels == k) & (groups != groups[row])] for k in evidence.categories[row]
        )
        expected = [np.sort(own @ centred[row])[-3:].mean() for own in others]
        np.testing.assert_allclose(evidence.similarities[row], expected, atol=1e-5)
    assert (evidence.counts.sum(axis=1) == 40).all()


@settings(max_examples=30, deadline=None)
@given(st.lists(st.integers(1, 7), min_size=2, max_size=6), st.integers(1, 4), st.booleans())
def test_any_small_collection_gets_a_row_for_each_image(sizes, group_size, all_alike):
    vectors, labels = blobs(sizes)
    vectors[:] = vectors[0] if all_alike else vectors
    found = audited(vectors, labels, groups=np.arange(len(labels)) // group_size)
    assert len(list(found.label_rows())) == len(labels)
    assert ((found.probability >= 0) & (found.probability <= 1)).all()
    assert (found.suggested != labels).all()


def test_separation_is_the_area_under_the_roc_curve():
    first, second = np.random.default_rng(0).integers(5, size=(2, 30))
    expected = roc_auc_score([1] * 30 + [0] * 20, [*first, *second[:20]])
    assert _share_above(first, second[:20]) == pytest.approx(expected)


def test_twins_and_identical_files_under_two_labels_are_listed():
    files = [
        ("a.jpg", "salt and pepper", "train", "1"),
        ("copy of a.jpg", "pepper, black and white", "test", "1"),
        ("a again.jpg", "salt and pepper", "train", "1"),
        ("b.jpg", "x", "train", "2"),
        ("b.jpg", "y", "train", "2"),
        ("c.jpg", "y", "train", "3"),
    ]
    keys = ("path", "category", "role", "digest")
    screened = [dict(zip(keys, file, strict=True), group="", reason="") for file in files]
    used, skipped = settle(screened)
    used = [row | {"twin_of": "b.jpg" * (row["path"] != "a.jpg")} for row in used]
    assert [tuple(row.values()) for row in twin_rows(used, skipped)] == [
        ("c.jpg", "y", "b.jpg", "x"),
        ("b.jpg", "y", "b.jpg", "x"),
        ("copy of a.jpg", "pepper, black and white", "a.jpg", "salt and pepper"),
    ]


@pytest.mark.parametrize("classifier", ["cosine", "svm"])
def test_one_wrong_label_does_not_join_two_categories(classifier):
    vectors, labels = blobs([8] * 16, noise=0.4)

    def affinities():
        training = training_set(vectors, labels, classifier)
        trials = [run_trial(training, 2, None, np.random.default_rng(k)) for k in range(10)]
        return [from_trials(trials, 16, kind).toarray() for kind in ("confusion", "rank")]

    _, before = affinities()
    labels[0] = 10
    confusion, after = affinities()
    assert confusion[10, 0] == 0
    assert after[0, 10] + after[10, 0] < before[0, 10] + before[10, 0] + 0.05


def test_confusion_counts_an_image_once_and_a_pair_on_one_image_comes_last():
    labels, answers = np.array([0, 0, 1, 1, 1, 1, 1, 1, 2]), np.array([2, 0, 2, 2, 1, 1, 1, 1, 2])
    held = np.arange(9), np.array([0]), np.array([0, 2])
    trials = [Trial(k, labels[k], answers[k, None], np.zeros((len(k), 1))) for k in held]
    pairs = most_confused_in_trials(trials, "abc", [0, 1, 2])
    assert [(p["category_a"], p["a_as_b"], p["images"], p["images_b_as_a"]) for p in pairs] == [
        ("b", pytest.approx(1 / 3, abs=1e-6), 2, 0),
        ("a", 0.5, 1, 0),
    ]


def vector_file(folder, **more):
    vectors, labels = blobs([12] * 6)
    labels[11] = 4
    np.savez(folder / "v.npz", vectors=vectors, labels=[f"c{k}" for k in labels], **more)
    return {"vectors": folder / "v.npz", "features": "precomputed", "ntest": None}


@pytest.mark.slow
def test_beside_a_model_of_every_image_the_audit_is_one_more_job(tmp_path):
    config = vector_file(tmp_path) | {"ntrain": "all"}
    model = planned_jobs(tmp_path, "results/model.vistax", **config)
    both = planned_jobs(tmp_path, "results/model.vistax", "results/audit/labels.tsv", **config)
    assert both - model == {"audit"}
    assert planned(tmp_path, "results/audit/labels.tsv", **config)["blend"] == 1


@pytest.mark.slow
def test_the_workflow_audits_the_test_part_of_a_given_split(tmp_path):
    config = vector_file(tmp_path, split=np.where(np.arange(72) % 12 < 8, "train", "test"))
    snakemake(tmp_path, "results/audit/labels.tsv", **config)
    images, rows = result(tmp_path, "images.tsv"), result(tmp_path, "audit/labels.tsv")
    role = {row["path"]: row["role"] for row in images}
    assert sorted(row["path"] for row in rows) == sorted(role)
    assert (role[rows[0]["path"]], rows[0]["category"], rows[0]["suggested"]) == (
        "test",
        "c4",
        "c0",
    )
    assert result(tmp_path, "audit/summary.tsv")[0]["estimated_wrong"] == "1"
