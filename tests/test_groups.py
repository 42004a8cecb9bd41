"""Confusion trials, affinities and the divisive methods, on planted structure."""

from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from planted import SVM, dataset, histograms
from scipy import sparse

from vistax.classify.svm import Svm
from vistax.classify.training_set import OnMatch
from vistax.match.intersection import match
from vistax.taxonomy.affinity import VOTES, from_kernel, from_trials
from vistax.taxonomy.confusion import Trial, run_trial
from vistax.taxonomy.learning import group_categories
from vistax.taxonomy.methods import build_tree

VECTORS, LABELS = histograms(8, 10, count=300)
KERNEL = match(VECTORS, VECTORS)
TRAINING = OnMatch(dataset(LABELS), KERNEL, VECTORS, SVM | {"classifier": "svm"})
HALVES = {frozenset(range(4)), frozenset(range(4, 8))}
each_learner = pytest.mark.parametrize("method", ["montecarlo", "spectral"])


def build(method, affinity, seed=0, branches=2):
    names = [f"c{k}" for k in range(len(affinity))]
    rng, affinity = np.random.default_rng(seed), sparse.csr_array(affinity)
    return build_tree(method, affinity, names, rng, {"branches": branches})


def groups(tree, depth=1):
    return {frozenset(tree.leaves(node).tolist()) for node in tree.level(depth)}


def partition(group_of):
    return {frozenset(np.flatnonzero(group_of == g).tolist()) for g in np.unique(group_of)}


def noisy_blocks(sizes):
    rng = np.random.default_rng(0)
    group_of = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return (group_of[:, None] == group_of) + rng.random((len(group_of),) * 2), group_of


def trials(count, nver=2, nskip=None):
    rng = np.random.default_rng(0)
    return [run_trial(TRAINING, nver, nskip, rng) for _ in range(count)]


@each_learner
def test_a_planted_hierarchy_is_found_at_every_level(method):
    rng = np.random.default_rng(0)
    place = rng.permutation(32)
    affinity = sum((place[:, None] >> k == place >> k) * 1.0 for k in (2, 3, 4))
    tree = build(method, affinity + 0.5 * rng.random((32, 32)))
    for depth in (1, 2, 3):
        assert groups(tree, depth) == partition(place >> (5 - depth))


@pytest.mark.parametrize(
    ("method", "sizes", "branches"),
    [
        ("spectral", [10, 22], 2),
        ("spectral", [180, 240], 2),  # through the sparse eigensolver
        ("spectral", [8, 11, 14], 3),
        ("spectral", [9, 10, 11, 12], "auto"),
        ("montecarlo", [10, 10, 10], 3),
    ],
)
def test_unequal_and_many_groups_are_found(method, sizes, branches):
    affinity, group_of = noisy_blocks(sizes)
    assert groups(build(method, affinity, branches=branches)) == partition(group_of)


@each_learner
def test_the_diagonal_does_not_matter(method):
    affinity, _ = noisy_blocks([8, 8])
    heavy = affinity + np.diag(1000 * np.random.default_rng(1).random(16))
    assert build(method, heavy).children == build(method, affinity).children


@pytest.mark.parametrize("seed", range(5))
def test_monte_carlo_finds_the_best_of_all_equal_splits(seed):
    affinity = np.random.default_rng(seed).random((12, 12)) ** 4

    def across(side):
        inside = np.isin(np.arange(12), side)
        return affinity[inside[:, None] != inside].sum()

    assert frozenset(min(combinations(range(12), 6), key=across)) in groups(
        build("montecarlo", affinity)
    )


def test_random_groups_are_equal_and_follow_the_seed_alone():
    affinity, _ = noisy_blocks([10, 11])
    found = groups(build("random", affinity))
    assert sorted(map(len, found)) == [10, 11]
    assert found == groups(build("random", np.zeros((21, 21))))
    assert found != groups(build("random", affinity, seed=1))


@given(
    st.sampled_from(["random", "montecarlo", "spectral"]),
    st.integers(2, 14).flatmap(lambda n: arrays(float, (n, n), elements=st.integers(0, 3))),
    st.sampled_from([2, 3, 5, "auto"]),
)
def test_any_affinity_gives_a_whole_tree_and_the_same_one_again(method, affinity, branches):
    tree = build(method, affinity, branches=branches)
    assert sorted(tree.leaves(tree.root)) == list(range(len(affinity)))
    most = 8 if branches == "auto" else branches
    assert all(2 <= len(below) <= most for below in tree.children[len(affinity) :])
    assert tree.children == build(method, affinity, branches=branches).children


@pytest.mark.parametrize(("nver", "nskip", "trained"), [(2, None, 5), (3, 0, 7), (1, 6, 3)])
def test_a_trial_never_trains_on_what_it_holds_out(nver, nskip, trained):
    with patch.object(Svm, "fit", autospec=True, side_effect=Svm.fit) as fit:
        [trial] = trials(1, nver, nskip)
    rows = fit.call_args.args[1]  # an earlier fit only checks the labels of these
    assert not set(trial.rows) & set(rows)
    assert list(np.bincount(LABELS[rows])) == [trained] * 8
    assert list(np.bincount(LABELS[trial.rows])) == [nver] * 8


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("confusion", [[0.5, 0, 0.5], [1, 0, 0], [0, 0, 0]]),
        ("guess", [[0, 0.5, 0.5], [1, 0, 0], [0, 0, 0]]),
        ("rank", [[0, 0.75, 0.75], [1, 0, 0.5], [0, 0, 0]]),
    ],
)
def test_confusion_matches_a_count_by_hand(kind, expected):
    guesses, scores = np.array([[0, 1, 2], [2, 0, 1], [0, 2, 1]]), np.tile([1.0, 0, -1], (3, 1))
    trial = Trial(np.arange(3), np.array([0, 0, 1]), guesses, scores)
    np.testing.assert_allclose(from_trials([trial, trial], 3, kind).toarray(), expected)


@each_learner
@pytest.mark.parametrize("kind", [kind for kind in VOTES if kind != "confusion"])
def test_trials_reveal_the_planted_halves(method, kind):
    assert groups(build(method, from_trials(trials(10), 8, kind).toarray())) == HALVES


def test_the_kernel_reveals_the_planted_halves():
    affinity = from_kernel(KERNEL, np.arange(80).reshape(8, 10), 75).toarray()
    assert groups(build("spectral", affinity)) == HALVES


@each_learner
def test_new_trials_at_each_node_find_what_the_first_matrix_lacks(method):
    halves = sparse.csr_array(np.kron(np.eye(2), np.ones((4, 4))))
    settings = {"branches": 2, "nver": 2, "nskip": None, "trials": 10, "affinity": "guess"}
    rng = np.random.default_rng(0)
    tree = group_categories(TRAINING, method, halves, rng, settings | {"reestimate": True})
    assert groups(tree, 2) == partition(np.arange(8) // 2)
