"""The search against direct formulas, on planted clusters."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from vistax.classify.flat import Flat
from vistax.classify.model import Model
from vistax.classify.scoring.panels import Panels
from vistax.classify.training_set import kind_of
from vistax.collection.dataset.draws import NEVER
from vistax.collection.dataset.labelled import Dataset
from vistax.indexes.cost import Tally
from vistax.indexes.designs import Design, build_indexes
from vistax.indexes.folds import Folds
from vistax.indexes.guided import Search
from vistax.indexes.options import KEEPS, Option, SearchOptions, pareto_front
from vistax.indexes.tuning import tune
from vistax.settings.model import Settings

NAMES = [str(k) for k in range(64)]
PLAIN = Design("shortlist", 16)
CASES = [
    ("linear", PLAIN),
    ("intersection", PLAIN),
    ("intersection", Design("shortlist", 16, True)),
]


def rng(seed=0):
    return np.random.default_rng(seed)


def training_set(classifier, vectors, labels, match="linear"):
    images = Dataset([{"category": NAMES[k]} for k in labels], tuple(NAMES[: max(labels) + 1]))
    settings = Settings().model_dump() | {"classifier": classifier, "match": [(match, None)]}
    return kind_of(classifier).from_vectors(images, vectors, settings, rng())


@cache
def problem(kind):
    """64 categories in 8 families: 10 training and 20 test images of each."""
    draw = rng()
    means = np.repeat(draw.normal(size=(8, 48)), 8, axis=0) + 0.6 * draw.normal(size=(64, 48))
    labels = np.tile(np.arange(64), 30)
    vectors = means[labels] + 1.3 * draw.normal(size=(len(labels), 48))
    if kind == "intersection":
        vectors = draw.multinomial(200, softmax(0.5 * vectors, axis=1)) / 200
    vectors = vectors.astype(np.float32)
    train = vectors[:640]
    training = training_set("lda" if kind == "linear" else "svm", train, labels[:640], kind)
    engine, model = training.engine(), training.fit(draw)
    test, truth, labels, flat = vectors[640:], labels[640:], labels[:640], Flat(engine, model)
    return SimpleNamespace(**locals())


def index_of(p, design):
    return build_indexes([design], Folds(p.training, p.model), frozenset(), p.train, 0)[0]


def chances(index, scores):
    """(images, categories) from the flat scores."""
    points = scores[:, index.mixture_categories] @ index.mixture_weights + index.mixture_offset
    return softmax(points @ index.weights + index.bias, axis=1)


@pytest.mark.parametrize("least", [0.9, 0.02])
def test_answers_and_work_are_those_of_the_direct_formula(least):
    p = problem("linear")
    index, vectors, tally = index_of(p, PLAIN), p.test[:200], Tally(p.engine, 64)
    found = Search(p.flat, index).classify(vectors, least, tally)
    scores = vectors @ p.model.coef + p.model.bias
    likely = chances(index, scores)
    listed = likely >= np.minimum(least, likely.max(axis=1, keepdims=True))
    answers = np.where(listed, scores, -np.inf).argmax(axis=1)
    assert (found.best == answers).mean() >= 0.995  # the compiled softmax is within 1%
    np.testing.assert_allclose(found.scores[:, 0], scores[np.arange(200), found.best], atol=1e-3)
    assert tally.classifiers == pytest.approx(16 + 64 * 16 / 48 + listed.sum() / 200, rel=0.005)


@pytest.mark.parametrize(("kind", "design"), CASES, ids=str)
def test_following_every_branch_is_flat_and_few_branches_keep_its_accuracy(kind, design):
    p = problem(kind)
    search, flat = Search(p.flat, index_of(p, design)), p.flat.classify(p.test)
    assert 0.4 < (flat.best == p.truth).mean() < 0.9
    assert (search.classify(p.test, 1e-300).best == flat.best).all()
    tally = Tally(p.engine, 64)
    answers = search.classify(p.test, 0.01, tally).best
    assert (answers == p.truth).mean() > 0.95 * (flat.best == p.truth).mean()
    assert tally.classifiers < 50


@pytest.mark.parametrize(("kind", "design"), CASES, ids=str)
def test_an_answer_does_not_depend_on_its_batch(kind, design):
    p = problem(kind)
    search = Search(p.flat, index_of(p, design))
    together, scores = search.classify(p.test, 0.02), p.flat.scores(p.test[:999])
    for image in range(0, 999, 37):
        alone = search.classify(p.test[image : image + 1], 0.02)
        assert all((one[0] == many[image]).all() for one, many in zip(alone, together, strict=True))
        assert (p.flat.scores(p.test[image : image + 1]) == scores[image]).all()


@pytest.mark.parametrize(("kind", "design"), CASES, ids=str)
def test_the_candidates_of_a_whole_search_are_the_best_of_all_categories(kind, design):
    p = problem(kind)
    found = Search(p.flat, index_of(p, design)).classify(p.test[:99], 1e-300, top=5)
    expected = np.argsort(-p.flat.scores(p.test[:99]), axis=1, kind="stable")[:, :5]
    assert (found.categories == expected).all()
    assert (p.flat.classify(p.test[:99], 5).categories == expected).all()


def test_probabilities_are_calibrated_on_new_images():
    p = problem("linear")
    likely = chances(index_of(p, PLAIN), p.flat.scores(p.test[:600]))
    right = likely.argmax(axis=1) == p.truth[:600]
    assert likely.max(axis=1).mean() == pytest.approx(right.mean(), abs=0.1)


def test_validation_foretells_the_test_and_is_repeatable():
    p = problem("linear")
    tuned = tune(p.training, p.train, p.model)
    assert {o.strategy for o in tuned.options} == {"flat", "shortlist"}
    again = SearchOptions.from_arrays(dict(tune(p.training, p.train, p.model).arrays()))
    assert again.options == tuned.options
    right = (p.flat.classify(p.test).best == p.truth).sum()
    for option in tuned.options[1::5]:
        found = Search(p.flat, again.indexes[option.index_number]).classify(p.test, option.limit)
        share = (found.best == p.truth).sum() / right
        assert share > option.share - 2 * option.error - 0.02
    assert tuned.choose(1).strategy == "flat"


def test_shuffled_labels_leave_nothing_to_find():
    p = problem("linear")
    training = training_set("lda", p.train, rng().permutation(p.labels))
    tuned = tune(training, p.train, training.fit(rng()))
    assert all(option.error > 0.03 for option in tuned.options[1:])


def test_no_fold_is_scored_by_a_model_that_saw_it():
    labels = np.repeat(np.arange(5), [1, 2, 3, 7, 12])
    training = training_set("lda", np.zeros((25, 2), np.float32), labels)
    recorder = SimpleNamespace(fit=lambda _, rows: Model(rows, None, None), learner=None)
    recorder.images, recorder.rng = training.images, training.rng
    folds = Folds(recorder, Model(np.arange(25), None, None))
    assert ((folds.folds == NEVER) == (labels < 2)).all()
    for rows, model in folds.held_out(frozenset([3])):
        assert set(labels[model.terms]) == set(range(5))
        assert 3 not in folds.folds[[*rows, *model.terms]]
        assert folds.folds[rows[0]] == NEVER or not set(rows) & set(model.terms)


@given(st.lists(st.tuples(st.floats(0.5, 1.1), st.floats(0.1, 50))), st.floats(0.5, 1))
def test_the_pareto_front_holds_the_choice_for_any_keep(points, keep):
    options = [Option("flat", "", -1, 0, 1, 0, 64, 1)]
    options += [Option("shortlist", "", 0, 0.1, share, 0.01, 9, speed) for share, speed in points]
    best = max([1, *(speed for share, speed in points if share - 0.01 >= keep and keep < 0.999999)])
    assert (
        SearchOptions(options, {}, {}).choose(keep).speed
        == SearchOptions(pareto_front(options), {}, {}).choose(keep).speed
        == best
    )
    searches = SearchOptions(options, {}, {})
    stored = SearchOptions(searches.for_keeps(keep), {}, {})
    assert all(stored.choose(each).speed == searches.choose(each).speed for each in (keep, *KEEPS))


@given(
    st.lists(st.integers(1, 150), min_size=1, max_size=4), st.integers(1, 40), st.integers(0, 23)
)
def test_any_group_of_columns_is_its_part_of_the_product(widths, length, pairs):
    draw, edges = rng(pairs), np.cumsum([0, *widths])
    table, vectors = (draw.normal(size=s).astype("f4") for s in ((length, edges[-1]), (7, length)))
    images, groups = draw.integers(7, size=pairs), draw.integers(len(widths), size=pairs)
    found = Panels.of(table, table[0], edges).group_scores(vectors, images, groups)
    for row, image, group in zip(found, images, groups, strict=True):
        direct = (vectors[image] @ table + table[0])[edges[group] : edges[group + 1]]
        np.testing.assert_allclose(row[: len(direct)], direct, atol=1e-4)
