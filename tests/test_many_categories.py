"""Thousands of categories: scoring in two steps, the inverted file, and the tree in blocks."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import dataset
from scipy import sparse
from scipy.spatial.distance import cdist

from vistax.classify import lda
from vistax.classify.flat import Candidates, Flat, best_categories
from vistax.classify.held_out import CrossValidation, held_out_scores
from vistax.classify.moments import Moments
from vistax.classify.scoring.best import merge_columns
from vistax.classify.training_set import OnBasis, make_engine
from vistax.estimators import TaxonomyClassifier
from vistax.evaluation.accuracy import Evaluation
from vistax.indexes.guided import Search
from vistax.indexes.inverted_file import LISTED, CellFinder, build_inverted_file
from vistax.indexes.tuning import tune
from vistax.model.familiarity import Region
from vistax.model.fold_trees import FoldTrees, half_affinities
from vistax.model.promise import contains
from vistax.search.predictor import Predictor
from vistax.settings.model import Settings
from vistax.taxonomy import blocks, methods
from vistax.taxonomy.agreement import triplet_agreement
from vistax.taxonomy.methods import build_tree

COUNT = 2100


def planted(count, each, draw):
    """Families of 30 categories, in 40 dimensions."""
    fixed, rng = np.random.default_rng(0), np.random.default_rng(draw)
    means = np.repeat(fixed.normal(size=(count // 30, 40)), 30, axis=0)
    means += 0.6 * fixed.normal(size=means.shape)
    labels = np.repeat(np.arange(count), each)
    return (means[labels] + 0.9 * rng.normal(size=(len(labels), 40))).astype(np.float32), labels


@cache
def problem(classifier, match="linear"):
    (train, labels), (test, truth) = planted(COUNT, 5, 1), planted(COUNT, 2, 2)
    if match != "linear":
        train, test = (np.maximum(each, 0) ** 2 for each in (train, test))
    settings = Settings().model_dump() | {"classifier": classifier, "match": [(match, None)]}
    training = OnBasis.from_vectors(dataset(labels), train, settings, np.random.default_rng(0))
    model = training.fit(training.rng("flat"))
    return SimpleNamespace(flat=Flat(training.engine(), model), **locals())


@pytest.mark.parametrize("case", [("lda",), ("cosine",), ("lda", "intersection")])
def test_two_steps_give_the_scores_of_one_product(case):
    p, rows = problem(*case), np.arange(0, 4000, 9)
    coordinates = np.sqrt(p.train[rows]) if len(case) == 2 else p.train[rows]
    direct = coordinates @ (p.model.reduction @ p.model.coef) + p.model.bias
    scoring, detached = p.training.detached(p.model)
    for flat in (p.flat, Flat(make_engine(scoring, p.settings), detached)):
        np.testing.assert_allclose(flat.scores(p.train[rows]), direct, atol=2e-3)
    folded = p.training.engine().compile(p.model)  # as the cascade's leaves have it
    codes = p.training.engine().encode(p.train[rows])
    np.testing.assert_allclose(folded.scores(codes, np.arange(len(rows))), direct, atol=2e-3)
    for found in (
        p.flat.classify(p.train[rows], 5),
        best_categories(p.training.learner, p.model, rows, 5),
    ):
        np.testing.assert_allclose(found.scores, -np.sort(-direct)[:, :5], atol=2e-3)
        assert (found.best == direct.argmax(axis=1)).mean() > 0.99


def test_lda_of_many_classes_is_about_as_good_as_the_nearest_mean_on_round_clusters():
    p = problem("lda")
    nearest = cdist(p.test, p.train.reshape(COUNT, 5, -1).mean(axis=1)).argmin(axis=1)
    assert 0.4 < (nearest == p.truth).mean() < 0.9
    assert (p.flat.classify(p.test).best == p.truth).mean() > (nearest == p.truth).mean() - 0.01


@given(st.lists(st.integers(1, 59), max_size=4), st.sampled_from([float, np.float32]))
def test_moments_in_any_batches_are_those_of_the_whole(cuts, dtype):
    rng = np.random.default_rng(len(cuts))
    points, labels = (1000 + rng.normal(size=(60, 3))).astype(np.float32), np.arange(60) % 7
    moments = Moments(7, 3, dtype)
    for part in np.split(np.arange(60), sorted(set(cuts))):
        moments.add(points[part], labels[part])
    means = np.array([points[labels == k].mean(axis=0, dtype=float) for k in range(7)])
    np.testing.assert_allclose(moments.means, means, atol=1e-5)
    apart = points - means[labels]
    np.testing.assert_allclose(moments.scatter, apart.T @ apart, atol=1e-3)


@given(st.integers(1, 300), st.integers(1, 9), st.integers(1, 150))
def test_merged_columns_give_the_best_with_ties_to_the_lowest(width, top, step):
    scores = np.random.default_rng(width).integers(20, size=(3, width)).astype(np.float32)
    found = Candidates.none(3, min(top, width))
    for first in range(0, width, step):
        merge_columns(scores[:, first : first + step].copy(), first, *found)
    assert (found.categories == np.argsort(-scores, kind="stable")[:, :top]).all()


@pytest.mark.parametrize("cells", [1, 3, 1000])
def test_an_inverted_file_lists_the_nearest_means_in_the_nearest_cells(cells):
    rng = np.random.default_rng(0)
    centre, axes, vectors = rng.normal(size=9), rng.normal(size=(9, 5)), rng.normal(size=(203, 9))
    index = build_inverted_file(centre, axes, 3 * rng.normal(size=(500, 5)), 0)
    finder, points, means = CellFinder(index), (vectors - centre) @ axes, index.means.astype(float)
    images, listed = finder.pairs(finder.locate(vectors.astype("f4"), 203, []), cells, None)
    centres = [means[index.cells == cell].mean(axis=0) for cell in range(index.cells.max() + 1)]
    for image, (to_cells, to_means) in enumerate(
        zip(cdist(points, centres), cdist(points, means), strict=True)
    ):
        met = np.flatnonzero(np.isin(index.cells, np.argsort(to_cells)[:cells]))
        assert set(listed[images == image]) == set(met[np.argsort(to_means[met])[:LISTED]])


@pytest.mark.parametrize("classifier", ["lda", "cosine"])
def test_the_chosen_search_keeps_its_promise_in_any_batch(classifier):
    p = problem(classifier)
    tuned = tune(p.training, p.train, p.model)
    option = tuned.choose(0.99)
    assert option.strategy == "inverted_file"
    assert option.classifiers < COUNT / 4
    search = Search(p.flat, tuned.indexes[option.index_number])
    found = search.classify(p.test, option.limit, top=3)
    assert (found.best == p.truth).sum() >= 0.99 * (p.flat.classify(p.test).best == p.truth).sum()
    for image in range(0, len(p.test), 211):
        alone = search.classify(p.test[image : image + 1], option.limit, top=3)
        assert all((one[0] == many[image]).all() for one, many in zip(alone, found, strict=True))


def families(count, rng):
    """Affinities among two halves, each made of families of ten."""
    own = np.repeat(np.arange(count), 12)
    near = own // 10 * 10 + rng.integers(10, size=len(own))
    far = own // (count // 2) * (count // 2) + rng.integers(count // 2, size=len(own))
    others = np.where(np.arange(len(own)) % 3, near, far)
    return sparse.csr_array((np.ones(len(own)), (own, others)), (count, count))


@pytest.mark.parametrize("is_empty", [False, True])
def test_upgma_in_blocks_finds_a_planted_tree_with_level_leaves(monkeypatch, is_empty):
    monkeypatch.setattr(methods, "MAX_DENSE", 500)
    monkeypatch.setattr(blocks, "BLOCK", 450)
    rng, names = np.random.default_rng(0), [f"c{k}" for k in range(800)]
    tree = build_tree("upgma", families(800, rng) * (not is_empty), names, rng, {})
    depths = np.zeros(len(tree.children))
    for node in range(tree.root - 1, -1, -1):
        depths[node] = depths[tree.parents[node]] + tree.lengths[node]
    assert sorted(tree.order) == list(range(800))
    assert tree.lengths.min() >= -1e-12
    assert np.ptp(depths[:800]) < 1e-6
    for size in (10, 400):
        agreement = triplet_agreement(tree, {name: k // size for k, name in enumerate(names)})
        assert agreement < 0.4 if is_empty else agreement > 0.99


def test_no_image_has_a_say_in_the_tree_that_judges_it():
    training = problem("lda").training
    held_out = held_out_scores(training)
    found = half_affinities(training, held_out)
    changed = held_out.categories.copy()
    changed[found["folds"][held_out.rows] == 0] += 1
    other = half_affinities(training, held_out._replace(categories=changed % COUNT))
    first_half = slice(found["rows"][COUNT])
    assert (found["indices"][first_half] == other["indices"][first_half]).all()
    assert not np.array_equal(found["indices"], other["indices"])


@pytest.mark.slow
def test_a_model_of_many_categories_keeps_its_promises_on_new_images(tmp_path):
    (train, labels), (test, truth) = planted(5100, 8, 1), planted(5100, 2, 2)
    TaxonomyClassifier("lda").fit(train, labels).save(tmp_path / "model.vistax")
    fitted = TaxonomyClassifier.load(tmp_path / "model.vistax")
    model, [vectors] = fitted.predictor_, [np.vstack([*fitted._vectors(test)])]
    assert model.option.strategy == "inverted_file"
    assert len(model.saved.searches.indexes) <= 3
    found = model.last_stage.find(vectors)
    right, by_flat = (
        found.candidates.best == truth,
        Predictor(model.saved, 1).last_stage.classify(vectors).best == truth,
    )
    assert right.sum() >= 0.99 * by_flat.sum()
    probabilities, _, _, nodes = model.judge(found)
    assert probabilities.listed[:, 0].mean() == pytest.approx(right.mean(), abs=0.04)
    assert contains(fitted.tree_, nodes, truth).mean() >= 0.95
    assert (fitted.tree_.sizes[nodes] <= 30).mean() > 0.85
    assert triplet_agreement(fitted.tree_, {str(k): k // 30 for k in range(5100)}) > 0.95


def test_where_a_search_met_only_a_sample_every_image_is_still_judged():
    p = problem("lda")
    by_flat = held_out_scores(p.training)
    tree = build_tree(
        "random",
        sparse.csr_array((COUNT,) * 2),
        p.training.images.names,
        np.random.default_rng(0),
        {},
    )
    linear = [("linear", None)]
    model = SimpleNamespace(
        option=SimpleNamespace(share=0.9),
        last_stage=SimpleNamespace(stage=SimpleNamespace(region=Region.of(p.train, linear))),
        saved=SimpleNamespace(settings={"match": linear}),
    )
    trees = FoldTrees(np.arange(len(p.train)) % 2, [tree] * 2)
    sample = by_flat.only(np.arange(0, len(p.train), 5))
    both = map(CrossValidation.of_random_folds, (sample, by_flat))
    found = Evaluation.by_cross_validation(model, p.training.images, p.train, *both, trees)
    assert found.accuracy()["tested_images"] == len(p.train)
    expected = 0.9 * (by_flat.candidates.best == p.labels).mean()
    assert found.accuracy()["accuracy"] == pytest.approx(expected, abs=1e-6)


def test_a_fold_of_many_classes_makes_the_choice_of_the_whole_set(monkeypatch):
    training, rng = replace(problem("lda").training), np.random.default_rng(0)
    choices = iter([lda.Choice(0.2, 8), lda.Choice(0.2, 16)])
    monkeypatch.setattr(lda, "_choice_for_many", lambda *_: next(choices))
    fits = training.fit(rng, np.flatnonzero(np.arange(5 * COUNT) % 5)), training.fit(rng)
    assert [len(model.coef) for model in fits] == [8, 8]
