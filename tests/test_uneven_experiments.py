"""The experiments and analyses at ntrain=all: categories are uneven, and some have one training
image or no test image."""

import numpy as np
import pandas as pd
import pytest
from planted import SVM, histograms, intersections
from scipy import sparse
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.svm import SVC

from vistax.classify.gate import Gate
from vistax.classify.training_set import kind_of
from vistax.collection.dataset.labelled import Dataset
from vistax.errors import UserError
from vistax.model.gate import fit_gate
from vistax.settings.check import check_settings
from vistax.studies.analyses import roc
from vistax.studies.analyses.clusters import cluster_table
from vistax.studies.analyses.tree_scores import tree_scores
from vistax.studies.experiments import accuracies, interest, interest_tables, sweep
from vistax.studies.experiments.category_count import draw_rows
from vistax.studies.experiments.pairwise import Pairwise
from vistax.studies.experiments.plots import ntrain_curve
from vistax.studies.experiments.tradeoffs import tradeoff_rows
from vistax.tables import write_table
from vistax.taxonomy.affinity import from_trials
from vistax.taxonomy.confusion import run_trial
from vistax.taxonomy.distances import to_distances
from vistax.taxonomy.methods import build_tree

NAMES = tuple("abcdefgh")
TRAINING_SIZES = np.array([1, 24, 2, 9, 1, 14, 5, 1])
TEST_SIZES = np.array([0, 20, 0, 12, 3, 15, 8, 0])
TESTED = [name for name, size in zip(NAMES, TEST_SIZES, strict=True) if size]


def ragged(sizes, draw):
    vectors, labels = histograms(len(sizes), sizes.max(), draw)
    kept = np.tile(np.arange(sizes.max()), len(sizes)) < sizes[labels]
    return vectors[kept], labels[kept]


VECTORS, LABELS = ragged(TRAINING_SIZES, 0)
TEST, TRUTH = ragged(TEST_SIZES, 1)
KERNEL = intersections(VECTORS, VECTORS).astype(np.float32)
MATCHES = intersections(TEST, VECTORS).astype(np.float32)
IMAGES = Dataset.of([{"path": str(k), "category": NAMES[label]} for k, label in enumerate(LABELS)])


def rng(seed=0):
    return np.random.default_rng(seed)


def training_set(classifier="svm", **config):
    settings = check_settings({"trials": 2, "depth": 2, "exact": True, **config}).model_dump()
    settings |= {"classifier": classifier, "match": [("intersection", None)]}
    return kind_of(classifier).from_vectors(IMAGES, VECTORS, settings, rng())


def predictions(answers):
    pairs = zip(TRUTH, answers, strict=True)
    return [{"category": NAMES[truth], "predicted": NAMES[answer]} for truth, answer in pairs]


def test_pairwise_svms_answer_as_libsvm_does():
    peer = SVC(kernel="precomputed", C=SVM["svm_c"], decision_function_shape="ovo")
    peer.fit(KERNEL, LABELS)
    ours = Pairwise.fit(KERNEL, LABELS, SVM["svm_c"])
    assert (ours.vote(MATCHES) == peer.predict(MATCHES)).mean() > 0.96
    margins = np.zeros((len(TEST), len(NAMES), len(NAMES)))
    margins[:, *np.triu_indices(len(NAMES), 1)] = peer.decision_function(MATCHES)
    expected = []
    for margin in margins:
        left = list(range(len(NAMES)))
        while len(left) > 1:
            left.pop(-1 if margin[left[0], left[-1]] > 0 else 0)
        expected += left
    assert (ours.descend(MATCHES) == expected).mean() > 0.96

    rows = list(tradeoff_rows(KERNEL, LABELS, MATCHES, TRUTH, SVM["svm_c"], 0))
    voted = next(row for row in rows if row["setting"] == "one_vs_one")
    recall = recall_score(TRUTH, ours.vote(MATCHES), labels=np.unique(TRUTH), average="macro")
    assert voted["accuracy"] == pytest.approx(recall, abs=1e-6)
    assert voted["kernels_per_image"] == pytest.approx(len(peer.support_), abs=2)


def test_roc_curves_are_averaged_over_the_splits_that_test_a_category():
    scores, without_e = rng().normal(size=(len(NAMES), len(TRUTH))), NAMES.index("e") != TRUTH
    splits = [roc.curves(scores, TRUTH), roc.curves(scores[:, without_e], TRUTH[without_e])]
    areas = {row["category"]: row for row in roc.auc_table(NAMES, splits)}
    assert {name: row["splits"] for name, row in areas.items()} == dict.fromkeys(TESTED, 2) | {
        "e": 1
    }
    assert areas["e"]["auc"] == pytest.approx(roc_auc_score(~without_e, scores[4]), abs=1e-6)
    table = pd.DataFrame(roc.curve_table(NAMES, splits))
    assert list(table["category"].unique()) == TESTED and table.notna().all(axis=None)
    with pytest.raises(UserError, match="two categories"):
        roc.curves(scores[:, :5], TRUTH[:5])


def test_per_category_ranks_the_tested_categories():
    answers = np.where(np.arange(len(TRUTH)) % 3, TRUTH, 0)
    rows = accuracies.per_category([predictions(answers)])
    recalls = recall_score(TRUTH, answers, labels=np.unique(TRUTH), average=None)
    expected = dict(zip(TESTED, recalls, strict=True))
    assert {row["category"]: row["accuracy"] for row in rows} == pytest.approx(expected, abs=1e-6)
    assert {row["most_taken_for"] for row in rows} == {"a"}


def test_look_alikes_without_test_images_are_named_and_left_out(caplog):
    splits = [predictions(np.where(TRUTH == 1, 0, TRUTH))]  # b is always taken for a
    confusion = sparse.csr_array(([0.9, 0.2], ([1, 3], [0, 5])), (8, 8))
    assert accuracies.tested_look_alikes(splits, confusion, NAMES) == ["d", "f"]
    rows = accuracies.generality(splits, ["a", "b", "d"], NAMES)
    assert [row["rate"] for row in rows] == [0, 0, 1, 0, 1, 0]
    assert "left out of look_alikes: a." in caplog.text
    with pytest.raises(UserError, match="has a test image"):
        list(accuracies.generality(splits, ["a", "c"], NAMES))


def test_the_curve_of_ntrain_ends_at_the_largest_category(tmp_path):
    run = {"features": "spm", "classifier": "svm", "split": 0}
    rows = [run | {"ntrain": size, "accuracy": 0.5} for size in ("2", "10", "all")]
    write_table(tmp_path / "curve.tsv", accuracies.with_largest_category(rows, TRAINING_SIZES))
    figure = ntrain_curve.draw(str(tmp_path / "curve.tsv"), "title")
    assert list(figure.axes[0].lines[0].get_xdata()) == [2, 10, 24]


@pytest.mark.parametrize("classifier", ["svm", "lda"])
@pytest.mark.slow
def test_any_subset_of_the_categories_gives_a_point_if_it_has_test_images(classifier):
    training = training_set(classifier, ncat=[2, 3, 8])
    for seed in range(12):  # among them, subsets whose categories all have one training image
        rows = list(draw_rows(training, TEST, TRUTH, training.settings, rng(seed)))
        ranks = rng(seed).permutation(len(NAMES))
        assert [row["ncat"] for row in rows] == [
            n for n in (2, 3, 8) if TEST_SIZES[ranks < n].any()
        ]
        assert np.isfinite([list(row.values()) for row in rows]).all()
        assert rows[-1]["accuracy"] > 2 / len(NAMES)


def test_the_sweep_trains_no_category_on_more_images_than_a_row_says(monkeypatch):
    training, largest = training_set(), set()
    fit = type(training).fit

    def watched(self, rng, rows=None):
        largest.add(np.bincount(LABELS[rows]).max())
        return fit(self, rng, rows)

    monkeypatch.setattr(type(training), "fit", watched)
    table = pd.DataFrame(sweep.sweep_rows(training, TEST, TRUTH, training.settings, 0))
    assert largest == set(table["trained_on"])
    assert table.notna().all(axis=None) and table["accuracy_of_all"].mean() > 0.6


def test_the_sweep_keeps_an_image_to_train_on_whatever_nskip_is():
    settings = training_set().settings | {"nskip": 12}
    assert min(kept for _, (_, _, kept) in sweep.points(9, settings)) == 1


@pytest.mark.parametrize("classifier", ["svm", "lda"])
def test_the_detectors_tell_uneven_objects_from_clutter(classifier):
    objects = training_set(classifier)
    shares = rng(5).dirichlet(np.full(VECTORS.shape[1], 2.0))
    noise = (rng().multinomial(120, shares, 60) / 120).astype(np.float32)
    clutter = interest.Clutter([{"path": f"clutter{k}"} for k in range(30)], noise[:30])
    gate = Gate(fit_gate(objects, clutter, objects.settings, rng()))
    vectors = np.vstack([TEST, noise[30:]])
    scores, costs = interest.compare_detectors(objects, clutter, gate, vectors, rng())
    is_object = np.arange(len(vectors)) < len(TEST)
    assert all(roc_auc_score(is_object, own) > 0.9 for own in scores.values())
    assert [row["clutter_trained_on"] for row in costs] == [30, 3, 30]


def test_splits_may_test_different_numbers_of_clutter_images():
    # In both splits, the first half of the clutter outscores one of the two objects.
    splits = [
        pd.DataFrame({"is_clutter": [0, 0] + [1] * 2 * n, "gate": [9, 1] + [5] * n + [0] * n})
        for n in (1, 2)
    ]
    cost = {"detector": "gate", "split": 0, "relative_time": 1, "classifiers_per_image": 1}
    rates = [next(interest_tables.rate_rows(split, pd.DataFrame([cost]))) for split in splits]
    rows = interest_tables.roc_rows(splits, pd.DataFrame(rates))
    corners = [(row["false_positive_rate"], row["true_positive_rate"]) for row in rows]
    assert corners == [(0, 0), (0, 0.5), (0.5, 0.5), (0.5, 1), (1, 1)]


def test_trees_and_clusters_cover_the_categories_that_hold_no_image_out():
    training = training_set()
    trials = [run_trial(training, 2, None, rng(seed)) for seed in range(3)]
    affinity = from_trials(trials, len(NAMES), "rank").toarray()
    tree = build_tree("upgma", affinity, NAMES, rng(), {})
    scores = tree_scores(tree, to_distances(affinity), 2)
    assert np.isfinite([list(row.values()) for row in scores]).all()
    rows = cluster_table(IMAGES.rows, KERNEL, 4, rng())
    assert sorted(row["path"] for row in rows) == sorted(IMAGES.paths)
