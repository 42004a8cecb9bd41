"""The curves and sweeps, against scikit-learn, direct counts and planted structure."""

import json

import numpy as np
import pytest
import yaml
from planted import SVM, dataset, histograms, intersections
from scipy import sparse
from sklearn.metrics import confusion_matrix, recall_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC
from workflows import ROOT

from vistax.classify.training_set import OnMatch
from vistax.errors import UserError
from vistax.pages.captions import CAPTIONS
from vistax.pages.catalogue import FIGURES
from vistax.settings.check import check_settings
from vistax.studies.experiments import accuracies
from vistax.studies.experiments.category_count import category_counts, draw_rows
from vistax.studies.experiments.pairwise import Pairwise
from vistax.studies.experiments.sweep import points, sweep_rows
from vistax.studies.experiments.tradeoffs import tradeoff_rows

CATEGORIES, EACH = 8, 10
VECTORS, LABELS = histograms(CATEGORIES, EACH)
TEST, TRUTH = histograms(CATEGORIES, 25, draw=1)
KERNEL = intersections(VECTORS, VECTORS).astype(np.float32)
MATCHES = intersections(TEST, VECTORS).astype(np.float32)
SETTINGS = check_settings({"trials": 3, "depth": 2, "exact": True}).model_dump()
SETTINGS |= {"classifier": "svm", "match": [("intersection", None)]}
TRAINING = OnMatch(dataset(LABELS), KERNEL, VECTORS, SETTINGS)


def libsvm():
    return SVC(kernel="precomputed", C=SVM["svm_c"], decision_function_shape="ovo")


def one_vs_all_accuracy(categories):
    rows, tested = np.isin(LABELS, categories), np.isin(TRUTH, categories)
    peer = OneVsRestClassifier(libsvm()).fit(KERNEL[rows][:, rows], LABELS[rows])
    return recall_score(TRUTH[tested], peer.predict(MATCHES[tested][:, rows]), average="macro")


def test_pairwise_svms_vote_as_libsvm_does_and_the_dag_follows_its_margins():
    peer, ours = libsvm().fit(KERNEL, LABELS), Pairwise.fit(KERNEL, LABELS, SVM["svm_c"])
    assert (ours.vote(MATCHES) == peer.predict(MATCHES)).mean() > 0.98
    margins = np.zeros((len(TEST), CATEGORIES, CATEGORIES))
    margins[:, *np.triu_indices(CATEGORIES, 1)] = peer.decision_function(MATCHES)
    expected = []
    for margin in margins:
        left = list(range(CATEGORIES))
        while len(left) > 1:
            left.pop(-1 if margin[left[0], left[-1]] > 0 else 0)
        expected += left
    assert (ours.descend(MATCHES) == expected).mean() > 0.98


def test_the_tradeoffs_start_from_plain_one_vs_all_and_count_what_they_drop():
    rows = tradeoff_rows(KERNEL, LABELS, MATCHES, TRUTH, SVM["svm_c"], 0)
    table = {(row["experiment"], row["setting"]): row for row in rows}
    for key in (("train_fraction", 1), ("strip", "none"), ("strip", 0), ("scheme", "one_vs_all")):
        assert table[key]["accuracy"] == pytest.approx(one_vs_all_accuracy(range(8)), abs=0.011)
    weights = [row["weights_per_image"] for key, row in table.items() if key[0] == "strip"]
    assert weights == sorted(weights, reverse=True) and weights[0] == 8 * 80 > 2 * weights[-1]
    assert table["train_fraction", 0.1]["weights_per_image"] <= 8 * (10 + 7)
    asked = [row["classifiers_per_image"] for key, row in table.items() if key[0] == "scheme"]
    assert asked == [8, 28, 7]


def test_a_draw_of_categories_is_classified_as_if_there_were_no_others():
    rows = draw_rows(
        TRAINING, TEST, TRUTH, SETTINGS | {"ncat": [2, 5, 8]}, np.random.default_rng(3)
    )
    order = np.argsort(np.random.default_rng(3).permutation(CATEGORIES))
    for count, row in zip([2, 5, 8], rows, strict=True):
        assert row["ncat"] == count
        assert row["accuracy"] == pytest.approx(one_vs_all_accuracy(order[:count]), abs=0.021)
    assert row["classifiers_per_image"] < 7 and row["cascade_accuracy"] > 0.8 * row["accuracy"]


@pytest.mark.parametrize(
    ("asked", "categories", "counts"),
    [([], 2, [2]), ([], 101, [2, 5, 10, 20, 50, 101]), ([5, 50, 500], 32, [5, 32])],
)
def test_the_numbers_of_categories_end_at_those_that_exist(asked, categories, counts):
    assert category_counts(asked, categories) == counts


@pytest.mark.parametrize("ntrain", [2, 3, 7, 30])
def test_a_sweep_varies_one_setting_and_never_uses_more_images_than_there_are(ntrain):
    found = points(ntrain, SETTINGS)
    assert all(nver >= 1 and 1 <= kept <= ntrain - nver for _, (_, nver, kept) in found)
    assert len({point[1:] for varied, point in found if varied == "trials"}) == 1
    assert max(sum(point[1:]) for varied, point in found if varied == "nskip") == ntrain


def test_enough_trials_find_the_planted_halves_and_test_labels_shape_nothing():
    rows = list(sweep_rows(TRAINING, TEST, TRUTH, SETTINGS, 0))
    most = next(row for row in rows if row["trials"] == 30)
    peer = SVC(kernel="precomputed", C=SVM["branch_c"]).fit(KERNEL, LABELS // 4)
    assert most["accuracy_of_all"] == pytest.approx(peer.score(MATCHES, TRUTH // 4), abs=0.03)
    assert most["accuracy"] > 0.97 and most["largest_group"] == 0.5
    assert all(row["nver"] + row["nskip"] + row["trained_on"] == EACH for row in rows)
    blind = list(sweep_rows(TRAINING, TEST, TRUTH[::-1], SETTINGS, 0))
    assert [r["training_accuracy"] for r in blind] == [r["training_accuracy"] for r in rows]


def test_per_category_and_generality_are_parts_of_the_confusion_matrix():
    rng, names = np.random.default_rng(0), np.array(list("abcde"))
    truth = np.repeat(names, [9, 3, 5, 7, 4])
    answers = [np.where(rng.random(28) < 0.5, truth, rng.choice(names, 28)) for _ in range(3)]
    splits = [
        [{"category": a, "predicted": b} for a, b in zip(truth, own, strict=True)]
        for own in answers
    ]
    matrices = np.array([confusion_matrix(truth, own, normalize="true") for own in answers])
    rows = accuracies.per_category(splits)
    assert [r["accuracy"] for r in rows] == pytest.approx(
        sorted(matrices.mean(axis=0).diagonal(), reverse=True), abs=1e-6
    )
    assert {r["category"]: r["lowest"] for r in rows} == pytest.approx(
        dict(zip(names, matrices.min(axis=0).diagonal(), strict=True)), abs=1e-6
    )
    rates = np.reshape([r["rate"] for r in accuracies.generality(splits, ["d", "a"])], (2, 3))
    np.testing.assert_allclose(rates[:, :2], matrices.mean(axis=0)[[3, 0]][:, [3, 0]], atol=1e-6)
    np.testing.assert_allclose(rates.sum(axis=1), 1, atol=1e-5)
    with pytest.raises(UserError, match="look_alikes: 'z' is not"):
        list(accuracies.generality(splits, ["a", "z"]))


def test_the_default_look_alikes_are_the_worst_pairs_that_share_no_category():
    confusion = sparse.csr_array(([0.5, 0.4, 0.3], ([4, 1, 0], [1, 2, 3])), (5, 5))
    assert accuracies.most_confused_apart(confusion, "abcde") == ["b", "a", "e", "d"]
    assert accuracies.most_confused_apart(sparse.csr_array(np.eye(2)), "ab") == ["a", "b"]


def test_a_preset_marks_its_published_points_at_sizes_that_it_runs():
    for name, at_30 in (("caltech101", 0.676), ("caltech256", 0.342)):
        preset = check_settings(yaml.safe_load((ROOT / f"config/presets/{name}.yaml").read_text()))
        assert {size for own in preset.published.values() for size in own} == set(preset.ntrain)
        published = json.loads(json.dumps(preset.published))  # as a job is told it
        rows = accuracies.with_published([{"ntrain": "7"}, {"ntrain": "30"}], published)
        assert [row["published: Griffin et al. 2007"] for row in rows] == [None, at_30]


def test_every_figure_has_a_caption():
    assert CAPTIONS.keys() == FIGURES.keys()
