"""The search against direct formulas, on planted clusters."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax, softmax

from vistax.classify.flat import Flat
from vistax.classify.model import Model
from vistax.classify.scoring.panels import Panels
from vistax.classify.training_set import kind_of
from vistax.dataset.draws import NEVER
from vistax.dataset.labelled import Dataset
from vistax.indexes.building import _whitened
from vistax.indexes.cost import Tally
from vistax.indexes.designs import Builder, Design
from vistax.indexes.folds import Folds
from vistax.indexes.guided import Search
from vistax.indexes.options import Option, SearchOptions, pareto_front
from vistax.indexes.tuning import tune
from vistax.settings.model import Settings
from vistax.taxonomy.kmeans import kmeans_tree

NAMES = [str(k) for k in range(64)]
DESIGNS = {
    "linear": [Design("wide", 4), Design("embedded_tree", 4, 16)],
    "intersection": [Design("wide", 4), Design("shortlist", None, 16, True)],
}
CASES = [(kind, design) for kind, designs in DESIGNS.items() for design in designs]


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
    builder = Builder(Folds(training, model), frozenset(), engine, train, 0)
    test, truth, labels, flat = vectors[640:], labels[640:], labels[:640], Flat(engine, model)
    return SimpleNamespace(**locals())


def by_hand(index, guide_scores, scores, least):
    """One image's answer, its classifiers at nodes and at leaves, and each category's chance."""
    routes = index.routes
    point = guide_scores[index.mixture.categories] @ index.mixture.weights + index.mixture.offset
    odds = point @ index.weights + index.bias
    reached, asked, waiting = {}, 0, [(0, 0.0, True)]
    for node, chance, greedy in waiting:
        if node < 0:
            members = routes.categories[routes.leaf_edges[~node] : routes.leaf_edges[~node + 1]]
            reached |= dict.fromkeys(members, np.exp(chance) / len(members))
            continue
        own = log_softmax([*odds[routes.edges[node] : routes.edges[node + 1]], 0])
        asked += len(own) - 1
        for k, child in enumerate(routes.children[routes.firsts[node] : routes.firsts[node + 1]]):
            leads = greedy and k == own.argmax()
            if leads or chance + own[k] >= least:
                waiting.append((child, chance + own[k], leads))
    return max(reached, key=scores.__getitem__), asked, reached


@pytest.mark.parametrize("design", DESIGNS["linear"], ids=str)
@pytest.mark.parametrize("least", [0.9, 0.02])
def test_answers_and_work_are_those_of_one_image_at_a_time(design, least):
    p = problem("linear")
    index, vectors, tally = p.builder.index(design), p.test[:200], Tally(p.engine, 64)
    found = Search(p.flat, index).classify(vectors, least, tally)
    scores = vectors @ p.model.coef + p.model.bias
    answers, asked, reached = zip(
        *(by_hand(index, s, s, np.log(least)) for s in scores), strict=True
    )
    assert (found.best == answers).mean() >= 0.995  # the compiled softmax is within 1%
    np.testing.assert_allclose(found.scores[:, 0], scores[np.arange(200), found.best], atol=1e-3)
    routing = 16 + np.mean(asked) * 16 / 48 if design.rank else np.mean(asked)
    assert tally.classifiers == pytest.approx(routing + np.mean(list(map(len, reached))), rel=0.005)


@pytest.mark.parametrize(("kind", "design"), CASES, ids=str)
def test_following_every_branch_is_flat_and_few_branches_keep_its_accuracy(kind, design):
    p = problem(kind)
    search, flat = Search(p.flat, p.builder.index(design)), p.flat.classify(p.test)
    assert 0.4 < (flat.best == p.truth).mean() < 0.9
    assert (search.classify(p.test, 1e-300).best == flat.best).all()
    tally = Tally(p.engine, 64)
    answers = search.classify(p.test, 0.01, tally).best
    assert (answers == p.truth).mean() > 0.95 * (flat.best == p.truth).mean()
    assert tally.classifiers < 50


@pytest.mark.parametrize(("kind", "design"), CASES, ids=str)
def test_an_answer_does_not_depend_on_its_batch(kind, design):
    p = problem(kind)
    search = Search(p.flat, p.builder.index(design))
    together, scores = search.classify(p.test, 0.02), p.flat.scores(p.test[:999])
    for image in range(0, 999, 37):
        alone = search.classify(p.test[image : image + 1], 0.02)
        assert all((one[0] == many[image]).all() for one, many in zip(alone, together, strict=True))
        assert (p.flat.scores(p.test[image : image + 1]) == scores[image]).all()


@pytest.mark.parametrize(("kind", "design"), CASES, ids=str)
def test_the_candidates_of_a_whole_search_are_the_best_of_all_categories(kind, design):
    p = problem(kind)
    found = Search(p.flat, p.builder.index(design)).classify(p.test[:99], 1e-300, top=5)
    expected = np.argsort(-p.flat.scores(p.test[:99]), axis=1, kind="stable")[:, :5]
    assert (found.categories == expected).all()
    assert (p.flat.classify(p.test[:99], 5).categories == expected).all()


def test_probabilities_are_calibrated_on_new_images():
    p = problem("linear")
    index = p.builder.index(Design("shortlist", None, 16))
    chances = [by_hand(index, s, s, -np.inf)[2] for s in p.flat.scores(p.test[:600])]
    likeliest = [max(each, key=each.get) for each in chances]
    promised = np.mean([max(each.values()) for each in chances])
    assert promised == pytest.approx((likeliest == p.truth[:600]).mean(), abs=0.1)


@pytest.mark.slow
def test_validation_foretells_the_test_and_is_repeatable():
    p = problem("linear")
    tuned = tune(p.training, p.train, p.model)
    assert {o.strategy for o in tuned.options} == {
        "flat",
        "wide",
        "shortlist",
        "embedded_tree",
    }
    again = SearchOptions.from_arrays(dict(tune(p.training, p.train, p.model).arrays()))
    assert again.options == tuned.options
    right = (p.flat.classify(p.test).best == p.truth).sum()
    for option in tuned.options[1::5]:
        found = Search(p.flat, again.indexes[option.index_number]).classify(
            p.test, option.min_probability
        )
        share = (found.best == p.truth).sum() / right
        assert share > option.share - 4 * option.error - 0.02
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
    options += [Option("wide", "", 0, 0.1, share, 0.01, 9, speed) for share, speed in points]
    best = max([1, *(speed for share, speed in points if share - 0.01 >= keep and keep < 0.999999)])
    assert (
        SearchOptions(options, {}, {}).choose(keep).speed
        == SearchOptions(pareto_front(options), {}, {}).choose(keep).speed
        == best
    )


@given(st.integers(2, 300), st.integers(2, 16), st.booleans())
def test_a_kmeans_tree_has_each_category_once_and_no_crowded_node(count, fan, coincide):
    points = rng(count).normal(size=(count, 3)) * (not coincide)
    tree = kmeans_tree(points, list(map(str, range(count))), max(fan, count // 30), rng())
    assert sorted(tree.order) == list(range(count))
    assert max(map(len, tree.children)) <= 2 * max(fan, count // 30)


@pytest.mark.parametrize("count", [3, 30])
def test_whitening_is_the_direct_inverse(count):
    centres, spread = rng().normal(size=(4, 9)), rng(1).normal(size=(count, 9))
    direct = centres @ np.linalg.inv(np.eye(9) + spread.T @ spread)
    np.testing.assert_allclose(_whitened(centres, spread), direct, atol=1e-10)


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
