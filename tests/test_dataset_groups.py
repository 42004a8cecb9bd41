"""No split, fold or confusion trial parts a group: twins, or the images of one patient."""

from collections import Counter
from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from planted import dataset

from vistax.classify.nearest_mean import NearestMean
from vistax.classify.training_set import TrainingSet
from vistax.collection.dataset.draws import FOLDS, NEVER, hold_out
from vistax.collection.dataset.labelled import Dataset
from vistax.collection.dataset.splits import FITTED, FITTED_TO_LABELS, Split, remarks_on_test
from vistax.collection.duplicates.grouping import with_groups
from vistax.errors import UserError
from vistax.tables import write_table
from vistax.taxonomy.confusion import run_trial

SEEDS = st.integers(0, 999)
thorough = settings(max_examples=100)


@st.composite
def collections(draw, smallest=1):
    """Uneven categories. The groups are drawn with no regard to them, so many span several."""
    sizes = draw(st.lists(st.integers(smallest, 20), min_size=2, max_size=5))
    labels, rng = np.repeat(np.arange(len(sizes)), sizes), np.random.default_rng(draw(SEEDS))
    groups = rng.integers(draw(st.integers(1, 2 * len(labels))), size=len(labels))
    return dataset(labels, groups).with_role("")


def column(rows, name):
    return [row[name] for row in rows]


def groups_of(rows):
    return set(column(rows, "group"))


@thorough
@given(collections(smallest=4), SEEDS)
def test_a_fixed_ntrain_tests_on_just_the_groups_that_it_does_not_train_on(images, seed):
    split = Split(3, seed, 0)
    small, large = (split.training(images.rows, ntrain) for ntrain in (1, 3))
    assert Counter(column(large, "category")) == dict.fromkeys(images.names, 3)
    assert set(column(small, "path")) < set(column(large, "path"))
    if unseen := [row for row in images.rows if row["group"] not in groups_of(large)]:
        test = split.test(images.rows, None)
        assert sorted(column(test, "path")) == sorted(column(unseen, "path"))
        assert not groups_of(split.test(images.rows, 2)) & groups_of(large)
    else:
        with pytest.raises(UserError, match="No image is left to test on"):
            split.test(images.rows, None)


@thorough
@given(collections(), SEEDS)
def test_all_puts_each_group_on_one_side_and_trains_on_every_category(images, seed):
    split = Split("all", seed, 0)
    train = split.training(images.rows, "all")
    assert set(column(train, "category")) == set(images.names)
    assert set(column(split.training(images.rows, 2), "path")) <= set(column(train, "path"))
    if len(train) < len(images):
        test = split.test(images.rows, None)
        assert not groups_of(train) & groups_of(test)
        assert sorted(column(train + test, "path")) == sorted(images.paths)


@pytest.mark.parametrize(("copies", "tested"), [(1, [0, 0, 1, 2, 20]), (2, [0, 2, 2, 4, 40])])
def test_all_tests_on_about_a_fifth_of_each_category(copies, tested):
    labels = np.repeat(range(5), [1, 2, 5, 10, 100])
    images = dataset(labels.repeat(copies), np.arange(len(labels)).repeat(copies)).with_role("")
    test = Dataset(Split("all", 0, 0).test(images.rows, None), images.names)
    assert list(test.sizes) == tested


@thorough
@given(collections(), SEEDS, st.sampled_from([1, 2]))
def test_a_group_has_one_fold_and_no_category_vanishes_with_any_folds(images, seed, left_out):
    folds = images.folds(np.random.default_rng(seed), left_out)
    assert len(set(zip(images.groups, folds, strict=True))) == len(groups_of(images.rows))
    for held in combinations(range(FOLDS), left_out):
        assert set(images.labels[~np.isin(folds, held)]) == set(images.labels)


def test_folds_are_even_and_spare_the_rows_whose_labels_the_features_saw():
    images, rng = dataset(np.arange(40) // 20, np.arange(40) // 2), np.random.default_rng(0)
    assert set(Counter(zip(images.labels, images.folds(rng), strict=True)).values()) == {4}
    seen = Dataset.of([{**images.rows[0], "role": FITTED_TO_LABELS}, *images.rows[1:]])
    assert list(np.flatnonzero(seen.folds(rng) == NEVER)) == [0, 1]


@thorough
@given(collections(), SEEDS, st.integers(1, 4))
def test_held_out_groups_are_not_trained_on_and_every_category_is(images, seed, wanted):
    labels, groups, rng = images.labels, images.groups, np.random.default_rng(seed)
    held, ranks = hold_out(labels, groups, np.full(len(images), wanted), rng)
    assert not set(groups[held]) & set(groups[ranks >= 0])
    for label in range(len(images.names)):
        own = sorted(ranks[(labels == label) & (ranks >= 0)])
        assert own and own == list(range(len(own)))
        assert held[labels == label].sum() <= wanted


@thorough
@given(collections(), SEEDS, st.sampled_from([None, 0, 2]))
def test_a_trial_shows_no_held_out_group_to_the_classifier_or_the_features(images, seed, nskip):
    rng, shown = np.random.default_rng(seed), []
    vectors = rng.random((len(images), 3), np.float32)

    def relearn(rows):
        shown.append(rows)
        return vectors

    training = TrainingSet(images, vectors, None, {"classifier": "nearest_mean"}, relearn=relearn)
    with patch.object(NearestMean, "fit", autospec=True, side_effect=NearestMean.fit) as fit:
        trial = run_trial(training, 2, nskip, rng)
    for rows in (shown[0], fit.call_args.args[1]):
        assert not set(images.groups[rows]) & set(images.groups[trial.rows])
        assert set(images.labels[rows]) == set(images.labels)


def test_twins_join_the_users_groups():
    rows = [{"path": path, "group": group} for path, group in zip("abcdef", "xxyy  ", strict=True)]
    rows = [row | {"group": row["group"].strip()} for row in rows]
    marked = with_groups(rows, np.array([[1, 2]]))
    assert column(marked, "group") == ["a", "a", "a", "a", "", ""]
    assert column(marked, "twin_of") == ["", "b", "b", "", "", ""]


def plain_rows():
    return [
        {"path": f"root/{name}/{n % 2}/{n // 2}.jpg", "category": name, "role": "", "group": ""}
        for name, size in {"a": 7, "b é": 9}.items()
        for n in range(size)
    ]


def with_given_split(rows):
    return [row | {"role": "train" if k % 3 else "test"} for k, row in enumerate(rows)]


# The rows that the first release chose, in its order.
@pytest.mark.parametrize(
    ("rows", "seed", "number", "ntest", "train", "test"),
    [
        (plain_rows(), 0, 0, 5, [0, 1, 4, 15, 9, 12], [2, 5, 6, 3, 11, 13, 14, 10, 7]),
        (plain_rows(), 0, 1, 5, [6, 5, 0, 10, 14, 9], [4, 3, 1, 2, 8, 12, 15, 13, 7]),
        (plain_rows(), 7, 0, 5, [2, 6, 1, 11, 10, 9], [3, 4, 0, 5, 7, 15, 13, 8, 12]),
        (with_given_split(plain_rows()), 0, 0, 2, [1, 4, 5, 10, 8, 7], [3, 6, 12, 9]),
    ],
)
def test_without_twins_the_splits_are_the_released_ones(rows, seed, number, ntest, train, test):
    split = Split(3, seed, number)
    assert split.training(rows, 3) == [rows[k] for k in train]
    assert split.test(rows, ntest) == [rows[k] for k in test]


@pytest.mark.parametrize("ntrain", [1, "all"])
def test_a_given_split_leaves_out_its_leaked_test_images_and_counts_them(ntrain):
    # 0 and 3 are twins of training images, and 9 and 12 only of each other.
    rows = with_groups(with_given_split(plain_rows()), np.array([[0, 1], [3, 8], [9, 12]]))
    split = Split(ntrain, 0, 0)
    test = split.test(rows, None)
    assert sorted(map(rows.index, test)) == [6, 9, 12, 15]
    assert len(split.training(rows, ntrain)) == {1: 2, "all": 10}[ntrain]
    [remark] = remarks_on_test(rows, test)
    assert remark.startswith("2 of the given test images have a twin")


@given(SEEDS, st.sampled_from([2, "all"]), st.sampled_from([FITTED, FITTED_TO_LABELS]))
def test_no_split_tests_on_a_row_that_features_were_fitted_to_or_its_twin(seed, ntrain, role):
    rows = [row | {"role": role * (k in (0, 1, 7, 8))} for k, row in enumerate(plain_rows())]
    rows = with_groups(rows, np.array([[0, 2]]))
    test = Split(ntrain, seed, 0).test(rows, None)
    assert test and not {0, 1, 2, 7, 8} & set(map(rows.index, test))


def test_a_category_with_no_test_image_keeps_its_number(tmp_path):
    images = dataset([0, 1, 1, 2])
    write_table(tmp_path / "test.tsv", images.rows[:0:-1])
    test = images.read_test(tmp_path / "test.tsv")
    assert (list(test.labels), list(test.sizes)) == ([2, 1, 1], [0, 2, 1])
