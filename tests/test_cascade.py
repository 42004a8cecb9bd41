from functools import cache
from itertools import count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import SVM, histograms, intersections

from vistax.cascade.branch import decide, fit_branch
from vistax.cascade.descent import Cascade, thresholds
from vistax.cascade.first_split import FirstSplit
from vistax.cascade.leakage import leakage_curve
from vistax.cascade.levels import Level, fit_level, sides_of
from vistax.classify.flat import Flat
from vistax.classify.model import Model
from vistax.classify.scoring.panels import Panels
from vistax.classify.svm import Svm
from vistax.classify.training_set import make_engine
from vistax.match.intersection import match
from vistax.taxonomy.tree import Tree

TRAIN, LABELS = histograms(8, 40)
TEST, TRUTH = histograms(8, 140, draw=1)
ROWS = np.arange(len(TRAIN))
TEST_KERNEL = intersections(TEST, TRAIN)
SHAPES = {
    "balanced": (((0, 1), (2, 3)), ((4, 5), (6, 7))),
    "unbalanced": (7, (6, ((5, 4), (3, (2, (0, 1)))))),
    "k-way": ((3, 0, 2, 1), (5, 4), 6, 7),
}
each_shape = pytest.mark.parametrize("shape", SHAPES)


def tree_of(nested):
    links, keys = {}, count(100)

    def key_of(part):
        if isinstance(part, int):
            return part
        links[key := next(keys)] = [key_of(child) for child in part]
        return key

    root = key_of(nested)
    leaves = {key: key for below in links.values() for key in below if key < 100}
    return Tree.from_links([f"c{k}" for k in range(len(leaves))], root, links, leaves)


def engine_of(training, kind="intersection"):
    return make_engine(training, {"classifier": "svm", "match": [(kind, None)], "exact": False})


def train(tree, vectors, labels, depth):
    learner, rng = Svm(match(vectors, vectors), SVM), np.random.default_rng(0)
    levels = []
    for k in range(depth):
        level = fit_level(learner, labels, tree, k + 1, levels[-1] if k else None, rng)
        levels.append(Level.from_arrays(dict(level.arrays())))
    flat = learner.fit(np.arange(len(labels)), labels, rng)
    return Cascade(engine_of(vectors), tree, flat, levels), levels, flat


@cache
def trained(shape):
    return train(tree_of(SHAPES[shape]), TRAIN, LABELS, depth=3)


def walk(tree, levels, flat, needed, matches):
    """One image's category, and the models that were asked, by the rule in docs/method.md."""

    def ask(model):
        asked.append(model)
        return matches[model.terms] @ model.coef + model.bias

    node, model, asked = tree.root, flat, []
    for level in levels:
        if node not in needed:
            break
        scores = ask(level.branches[node])
        scores = np.array([0, scores[0]]) if len(scores) == 1 else scores
        if np.diff(np.sort(scores))[-1] < needed[node]:
            break
        node = tree.children[node][scores.argmax()]
        if not tree.children[node]:
            return node, asked
        model = level.classifiers[node]
    return sorted(tree.leaves(node))[ask(model).argmax()], asked


@each_shape
@pytest.mark.parametrize(("depth", "leakage"), [(1, 0.5), (2, 1), (3, 0.3), (3, 0.8), (3, 1)])
def test_answers_and_costs_are_those_of_one_image_at_a_time(shape, depth, leakage):
    cascade, levels, flat = trained(shape)
    needed = thresholds(cascade.tree, levels[:depth], leakage)
    answers = cascade.classify(TEST[::8], needed)
    walks = [walk(cascade.tree, levels, flat, needed, matches) for matches in TEST_KERNEL[::8]]
    assert list(answers.categories) == [category for category, _ in walks]
    cost = cascade.cost(answers, needed)
    classifiers = [sum(len(model.bias) for model in asked) for _, asked in walks]
    terms = [len({term for model in asked for term in model.terms}) for _, asked in walks]
    assert cost["classifiers_per_image"] == pytest.approx(np.mean(classifiers))
    assert cost["terms_per_image"] == pytest.approx(np.mean(terms))


def test_costs_match_a_count_by_hand():
    """The tree is (a, (b, c)); the kernel is linear and training image k is unit vector k."""

    def model(terms, coef):
        coef = np.array(coef, np.float32)
        return Model(np.array(terms), coef, np.zeros(coef.shape[1], np.float32))

    tree, none = tree_of((0, (1, 2))), np.empty(0)
    pair, root = 3, 4
    flat = model([2, 3, 4], np.eye(3))
    levels = [
        Level({root: model([0], [[1]])}, {pair: model([3, 4], np.eye(2))}, none, none),
        Level({pair: model([0, 1], [[0], [1]])}, {}, none, none),
    ]
    cascade = Cascade(engine_of(np.eye(5, dtype=np.float32), "linear"), tree, flat, levels)
    images = [
        [0.5, 0, 0, 0, 1],  # stays at the root: 1 + 3 classifiers, terms 0 2 3 4
        [-2, 0, 0, 0, 1],  # to a: 1 classifier, term 0
        [2, 0.5, 9, 1, 0],  # stays at (b, c): 1 + 1 + 2 classifiers, terms 0 1 3 4
        [2, 2, 9, 1, 0],  # to c: 1 + 1 classifiers, terms 0 1
    ]
    needed = {root: 1.0, pair: 1.0}
    answers = cascade.classify(np.array(images, np.float32), needed)
    assert list(answers.categories) == [2, 0, 1, 2]
    assert cascade.cost(answers, needed) == {
        "realised_leakage": (3 + 1) / (4 + 2),
        "classifiers_per_image": (4 + 1 + 4 + 2) / 4,
        "terms_per_image": (4 + 1 + 4 + 2) / 4,
    }


@each_shape
def test_leakage_zero_is_the_flat_classifier_exactly(shape):
    cascade, levels, flat = trained(shape)
    rows, answers = leakage_curve(cascade, levels, [0, 1], TEST, TRUTH, kernel_terms=True)
    expected = Flat(engine_of(TRAIN), flat).classify(TEST).best
    assert [(row["depth"], row["leakage"]) for row in rows] == [
        (depth, leakage) for depth in (1, 2, 3) for leakage in (0, 1)
    ]
    for row, found in zip(rows, answers, strict=True):
        assert row["accuracy"] == pytest.approx(np.mean(found == TRUTH), abs=1e-6)
        assert row["realised_leakage"] == row["leakage"]
        if row["leakage"] == 0:
            np.testing.assert_array_equal(found, expected)
            assert (row["classifiers_per_image"], row["kernels_per_image"]) == (8, len(flat.terms))


def test_the_planted_tree_keeps_accuracy_and_a_wrong_one_loses_it():
    def accuracy(cascade, levels, leakage):
        needed = thresholds(cascade.tree, levels, leakage)
        return np.mean(cascade.classify(TEST, needed).categories == TRUTH)

    right = trained("balanced")[:2]
    wrong = train(tree_of((((0, 7), (3, 4)), ((1, 6), (2, 5)))), TRAIN, LABELS, 3)[:2]
    assert accuracy(*right, 1) > accuracy(*right, 0) - 0.02
    assert accuracy(*right, 1) > accuracy(*wrong, 1) + 0.05


@given(st.sampled_from(list(SHAPES)), st.floats(0, 1), st.lists(st.integers(0, 1119), min_size=1))
def test_an_answer_does_not_depend_on_the_rest_of_the_batch(shape, leakage, images):
    cascade, levels, _ = trained(shape)
    needed = thresholds(cascade.tree, levels, leakage)
    together, apart = cascade.classify(TEST, needed), cascade.classify(TEST[images], needed)
    np.testing.assert_array_equal(apart.categories, together.categories[images])
    np.testing.assert_array_equal(apart.nodes, together.nodes[images])


@each_shape
@pytest.mark.parametrize("leakage", [0.2, 0.5, 0.8])
def test_thresholds_from_training_images_realise_the_leakage_on_new_ones(shape, leakage):
    cascade, levels, _ = trained(shape)
    needed = thresholds(cascade.tree, levels, leakage)
    cost = cascade.cost(cascade.classify(TEST, needed), needed)
    assert cost["realised_leakage"] == pytest.approx(leakage, abs=0.13)


def test_a_threshold_is_a_quantile_of_the_images_that_arrive():
    tree, confidence = tree_of((0, (1, 2))), np.arange(101.0)
    pair, root = 3, 4
    levels = [
        Level({root: None}, {}, np.where(confidence <= 90, pair, 0), confidence),
        Level({pair: None}, {}, np.ones(101, int), 1000 + confidence),
    ]
    assert thresholds(tree, levels, 0.5) == {root: 50, pair: 1070}  # the middle of 50 to 90
    assert thresholds(tree, levels, 0.25) == {root: 75, pair: 1067.5}  # 16 arrive: of 0 to 90


def test_branch_scores_are_held_out():
    """An SVM separates its own training images under any labels, and held-out ones not at all."""
    learner, rng = Svm(match(TRAIN, TRAIN), SVM | {"branch_c": 100}), np.random.default_rng(0)
    labels = rng.permutation(LABELS)
    branch = fit_branch(learner, ROWS, labels, labels % 2, rng)
    assert np.mean(decide(learner.scores(branch.model, ROWS))[0] == labels % 2) > 0.9
    assert np.mean(decide(branch.scores)[0] == labels % 2) == pytest.approx(0.5, abs=0.1)


def test_unequal_groups_get_their_true_shares():
    cascade, levels, _ = trained("unbalanced")
    root = FirstSplit(cascade.engine, cascade.tree, levels[0], TEST, TRUTH)
    assert np.mean(levels[0].reached == 7) == 1 / 8
    assert np.mean(root.sides == 0) == pytest.approx(1 / 8, abs=0.06)


@each_shape
def test_the_first_split_is_scored_on_the_images_that_the_cascade_passes_down(shape):
    cascade, levels, _ = trained(shape)
    tree = cascade.tree
    root = FirstSplit(cascade.engine, tree, levels[0], TEST, TRUTH)
    rows = list(root.accuracies([0, 0.5, 1]))
    assert [row["leakage"] for row in rows] == [0.5, 1]
    for row in rows:
        nodes = cascade.classify(TEST, thresholds(tree, levels[:1], row["leakage"])).nodes
        right = [k in tree.leaves(n) for n, k in zip(nodes, TRUTH, strict=True) if n != tree.root]
        assert row["accuracy"] == pytest.approx(np.mean(right), abs=1e-6)
        assert row["realised_leakage"] == pytest.approx(len(right) / len(TEST), abs=1e-6)
    bins = list(root.histogram())
    totals = np.bincount([row["group"] - 1 for row in bins], [row["images"] for row in bins])
    np.testing.assert_array_equal(totals, np.bincount(sides_of(tree, tree.root)[TRUTH]))


@each_shape
@pytest.mark.parametrize("ntrain", [1, 2])
def test_tiny_training_sets_and_levels_below_the_leaves_work(shape, ntrain):
    vectors, labels = histograms(8, ntrain, count=10**6)
    cascade, levels, _ = train(tree_of(SHAPES[shape]), vectors, labels, depth=8)
    for leakage in (0.5, 1):
        needed = thresholds(cascade.tree, levels, leakage)
        answers = cascade.classify(vectors, needed)
        assert np.mean(answers.categories == labels) > 0.7
    assert (answers.nodes == answers.categories).all()


@given(st.sampled_from(list(SHAPES)), st.integers(1, 3), st.floats(0, 1))
def test_one_trace_gives_the_answers_at_any_depth_and_leakage(shape, depth, leakage):
    cascade, levels, _ = trained(shape)
    needed = thresholds(cascade.tree, levels[:depth], leakage)
    traced, walked = cascade.trace(TEST[::4]).answers(needed), cascade.classify(TEST[::4], needed)
    np.testing.assert_array_equal(traced, walked)


def test_images_in_several_batches_keep_their_order(monkeypatch):
    cascade, levels, _ = trained("unbalanced")
    needed = thresholds(cascade.tree, levels, 0.7)
    together = cascade.classify(TEST, needed)
    monkeypatch.setattr(cascade, "batch_size", 500)
    assert list(map(len, cascade.batches(TEST))) == [374, 373, 373]
    np.testing.assert_array_equal(cascade.classify(TEST, needed), together)
    np.testing.assert_array_equal(cascade.trace(TEST).answers(needed), together)


@each_shape
def test_shared_timings_add_up_to_each_cascade_s_whole_work(shape, monkeypatch):
    """On a clock that ticks once for each classifier that is evaluated, and 5 times to encode."""
    cascade, levels, _ = trained(shape)
    ticks, scores, encode = [0], Panels.scores, cascade.engine.encode

    def counted_scores(panels, codes, images):
        ticks[0] += 1e-6 * len(images) * len(panels.bias)
        return scores(panels, codes, images)

    def counted_encode(vectors):
        ticks[0] += 1e-6 * len(vectors) * 5
        return encode(vectors)

    monkeypatch.setattr(Panels, "scores", counted_scores)
    monkeypatch.setattr(cascade.engine, "encode", counted_encode)
    monkeypatch.setattr(cascade, "batch_size", 500)
    monkeypatch.setattr("time.thread_time", lambda: ticks[0])
    rows, _ = leakage_curve(cascade, levels, [0, 0.4, 1], TEST, TRUTH, kernel_terms=True)
    for row in rows:
        expected = 5 + row["classifiers_per_image"]
        assert 1e6 / row["images_per_second"] == pytest.approx(expected, abs=1e-3)
        assert 1e6 / row["flat_images_per_second"] == pytest.approx(5 + 8, abs=1e-3)


def test_leakage_zero_alone_is_timed():
    cascade, levels, _ = trained("balanced")
    rows, _ = leakage_curve(cascade, levels, [0], TEST, TRUTH, kernel_terms=True)
    assert all(row["images_per_second"] == row["flat_images_per_second"] > 0 for row in rows)
