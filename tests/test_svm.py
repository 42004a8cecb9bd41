import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import SVM, histograms, intersections
from sklearn.metrics import balanced_accuracy_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from vistax.classify import dual
from vistax.classify.flat import Flat
from vistax.classify.metrics import accuracy
from vistax.classify.svm import Svm
from vistax.classify.training_set import make_engine
from vistax.match.intersection import match

TRAIN, LABELS = histograms(8, 12)
TEST, TRUTH = histograms(8, 21, draw=1)
KERNEL, TEST_KERNEL = match(TRAIN, TRAIN), intersections(TEST, TRAIN)
ROWS = np.arange(len(TRAIN))


def fit(rows=ROWS, threads=1, **settings):
    learner = Svm(KERNEL, SVM | settings, threads)
    return learner.fit(rows, LABELS[rows], np.random.default_rng(0))


def margins(model, kernel=TEST_KERNEL):
    return kernel[:, model.terms] @ model.coef + model.bias


def libsvm(penalty, **options):
    return SVC(kernel="precomputed", C=penalty, tol=1e-6, **options)


def engine_scores(training, model, vectors, exact=False, kind="intersection"):
    engine = make_engine(training, {"classifier": "svm", "match": [(kind, None)], "exact": exact})
    return engine.compile(model).scores(engine.encode(vectors), np.arange(len(vectors)))


@pytest.mark.parametrize("penalty", [0.01, 0.3, 10, 1000])
@pytest.mark.parametrize("rows", [ROWS, ROWS[::-1][::2].copy()], ids=["all", "some"])
def test_the_flat_svm_agrees_with_scikit_learn(penalty, rows):
    peer = OneVsRestClassifier(libsvm(penalty)).fit(KERNEL[np.ix_(rows, rows)], LABELS[rows])
    expected = peer.decision_function(TEST_KERNEL[:, rows])
    found = margins(fit(rows, svm_c=penalty))
    np.testing.assert_allclose(found, expected, atol=3e-3)
    assert np.mean(found.argmax(axis=1) == expected.argmax(axis=1)) > 0.98


@pytest.mark.parametrize("groups", [[0, 0, 0, 0, 0, 0, 1, 1], [0, 0, 0, 0, 1, 1, 1, 2]])
def test_a_branch_weighs_its_groups_as_scikit_learn_balances_classes(groups):
    sides = np.array(groups)[LABELS]
    model = Svm(KERNEL, SVM | {"branch_c": 1}).fit_branch(ROWS, sides, np.random.default_rng(0))
    peer = OneVsRestClassifier(libsvm(1, class_weight="balanced")).fit(KERNEL, sides)
    expected = peer.decision_function(TEST_KERNEL).reshape(len(TEST), -1)
    np.testing.assert_allclose(margins(model), expected, atol=3e-3)


@given(
    st.integers(0, 10**6), st.integers(2, 60), st.floats(0.01, 100), st.sampled_from([2, 5, 150])
)
def test_any_solution_meets_the_conditions_for_an_optimum(seed, count, penalty, length):
    """Short histograms repeat, so some equal images have opposite labels."""
    rng = np.random.default_rng(seed)
    vectors = histograms(1, count, seed, length, count=8)[0]
    signs = np.array([1, -1, *rng.choice([-1, 0, 1], count - 2)])
    kernel = intersections(vectors, vectors)
    coef, bias, found = dual.Solver(kernel).fit(penalty * signs)
    np.testing.assert_allclose(found, kernel @ coef + bias, atol=2e-3)
    alpha, slack = coef * signs, 1 - signs * found
    assert abs(coef.sum()) * kernel.mean() < 2e-3 and not coef[signs == 0].any()
    assert (alpha >= 0).all() and (alpha <= penalty).all()
    assert (slack[(alpha < penalty) & (signs != 0)] < 5e-3).all()
    assert (slack[alpha > 0] > -5e-3).all()


def test_an_svm_that_does_not_converge_says_so(monkeypatch, caplog):
    fit()
    assert not caplog.records
    monkeypatch.setattr(dual, "MAX_SWEEPS", 2)
    fit()
    assert "lower svm_c" in caplog.text


def test_small_penalties_and_repeated_images_converge(caplog):
    for seed in range(500):
        rng = np.random.default_rng(seed)
        vectors = histograms(1, rng.integers(2, 80), seed, rng.choice([2, 150]), count=8)[0]
        signs = np.array([1, -1, *rng.choice([-1, -1, 0, 1], len(vectors) - 2)])
        dual.Solver(match(vectors, vectors)).fit(10.0 ** rng.integers(-3, 4) * signs)
    assert not caplog.records


def test_blank_images_give_a_finite_model(caplog):
    model = Svm(np.ones((96, 96), np.float32), SVM).fit(ROWS, LABELS, np.random.default_rng(0))
    assert np.isfinite(margins(model)).all() and not caplog.records


def test_threads_change_no_coefficient():
    for one, two in zip(fit(), fit(threads=2), strict=True):
        np.testing.assert_array_equal(one, two)


def test_train_fraction_shares_one_subset_of_negatives_and_keeps_all_positives():
    model = fit(train_fraction=1 / 3)
    negatives = model.terms[(model.coef < 0).any(axis=1)]
    assert np.bincount(LABELS[negatives]).max() == 4
    assert (model.coef > 0).sum(axis=0).min() > 4


def test_stripping_drops_small_weights_and_moves_margins_little():
    whole, stripped = fit(strip=0), fit(strip=0.02)
    assert np.count_nonzero(stripped.coef) < np.count_nonzero(whole.coef)
    np.testing.assert_allclose(margins(stripped), margins(whole), atol=0.04)


def test_the_exact_engine_is_the_kernel_sum():
    model = fit()
    np.testing.assert_allclose(engine_scores(TRAIN, model, TEST, True), margins(model), atol=1e-4)


@pytest.mark.parametrize("classifiers", [1, 2, 16, 17, 40, 64, 65, 130])
def test_tables_are_exact_for_counts_at_any_width(classifiers):
    """The test vectors have values between the knots and above them all."""
    rng = np.random.default_rng(0)
    coef = rng.standard_normal((len(TRAIN), classifiers), np.float32)
    model = fit()._replace(terms=ROWS, coef=coef, bias=rng.random(classifiers, np.float32))
    vectors = TEST * rng.uniform(0.5, 3, TEST.shape).astype(np.float32)
    expected = margins(model, intersections(vectors, TRAIN))
    np.testing.assert_allclose(engine_scores(TRAIN, model, vectors), expected, atol=2e-3)


def test_tables_are_close_where_values_outnumber_the_knots():
    training, labels = histograms(8, 60)
    training *= np.random.default_rng(0).uniform(0.7, 1.3, training.shape).astype(np.float32)
    learner = Svm(match(training, training), SVM)
    model = learner.fit(np.arange(len(labels)), labels, np.random.default_rng(0))
    found, expected = (engine_scores(training, model, TEST, exact) for exact in (False, True))
    assert np.std(found - expected) < 0.03 * np.std(expected)
    assert np.mean(found.argmax(axis=1) == expected.argmax(axis=1)) > 0.97


def test_the_linear_engine_is_the_kernel_sum():
    model = fit()
    found = engine_scores(TRAIN, model, TEST, kind="linear")
    np.testing.assert_allclose(found, margins(model, TEST @ TRAIN.T), atol=1e-4)


def test_predictions_run_across_batches():
    model, (vectors, _) = fit(), histograms(8, 140, draw=2)
    settings = {"classifier": "svm", "match": [("intersection", None)], "exact": False}
    engine = make_engine(TRAIN, settings)
    expected = margins(model, intersections(vectors, TRAIN)).argmax(axis=1)
    np.testing.assert_array_equal(Flat(engine, model).classify(vectors).best, expected)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1))
def test_accuracy_is_the_mean_recall(pairs):
    truth, answers = np.array(pairs).T
    assert accuracy(truth, answers) == pytest.approx(balanced_accuracy_score(truth, answers))
