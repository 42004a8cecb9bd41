"""The scikit-learn estimators."""

import pickle

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from vistax.errors import UserError
from vistax.estimators import ImageFeatures, TaxonomyClassifier
from vistax.settings.check import check_settings

QUICK = {"trials": 1}


@parametrize_with_checks([TaxonomyClassifier(name, settings=QUICK) for name in ("auto", "lda")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-6, 0), (1e3, 1e9)])
def test_it_is_a_one_vs_all_svm_in_any_units(scale, shift):
    X, y = load_digits(return_X_y=True)
    train, test = X[:400], X[400:900]
    ours = TaxonomyClassifier("svm", normalise=False, settings=QUICK)
    ours.fit(train * scale + shift, y[:400])
    size = np.sqrt(train.var(axis=0).sum())
    theirs = OneVsRestClassifier(SVC(kernel="linear", C=10)).fit(train / size, y[:400])
    margins = ours.decision_function(test * scale + shift)
    np.testing.assert_allclose(margins, theirs.decision_function(test / size), atol=0.03)


@pytest.mark.slow
def test_many_classes_are_searched_and_survive_a_pickle():
    rng, y = np.random.default_rng(0), np.tile(np.arange(300), 14)
    means = np.repeat(rng.normal(size=(20, 400)), 15, axis=0) + 0.5 * rng.normal(size=(300, 400))
    X = means[y] + 2 * rng.normal(size=(len(y), 400))
    names = np.array([f"class {k}" for k in y])
    fitted = TaxonomyClassifier("lda", keep=0.95, settings=QUICK).fit(X[:3000], names[:3000])
    assert fitted.search_.strategy != "flat"
    assert fitted.tree_.names == tuple(fitted.classes_)
    answers = pickle.loads(pickle.dumps(fitted)).predict(X[3000:])
    assert (answers == fitted.predict(X[3000:])).all()
    flat = fitted.classes_[fitted.decision_function(X[3000:]).argmax(axis=1)]
    assert (answers == names[3000:]).mean() > 0.93 * (flat == names[3000:]).mean() > 0.5

    stated = fitted.predict_proba(X[3000:]).max(axis=1)
    # The folds that calibrate it learn from 8 rows of 10, so it errs on the modest side.
    assert -0.1 < stated.mean() - (answers == names[3000:]).mean() < 0.02
    found = fitted.predictor_.answers(names[3000:4000], next(fitted._vectors(X[3000:4000])))
    assert np.mean([not a.members or a.path in a.members for a in found]) >= 0.95


def test_a_saved_classifier_loads_with_its_classes_and_draws_its_tree(tmp_path):
    X, y = load_digits(return_X_y=True)
    fitted = TaxonomyClassifier("lda", settings=QUICK).fit(X[:300], 5 * y[:300])
    fitted.save(tmp_path / "model.vistax")
    loaded = TaxonomyClassifier.load(tmp_path / "model.vistax")
    np.testing.assert_array_equal(loaded.predict(X), fitted.predict(X))
    np.testing.assert_array_equal(loaded.predict_proba(X), fitted.predict_proba(X))
    loaded.draw_tree(tmp_path / "tree.pdf")
    assert (tmp_path / "tree.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("match", ["auto", "linear"])
@pytest.mark.parametrize("normalise", ["auto", True, False])
@pytest.mark.parametrize("between", ["nothing", "copy", "rotation", "clip"])
def test_a_saved_pipeline_answers_the_same_or_is_refused(
    small_images, tmp_path, between, normalise, match
):
    paths = sorted(small_images.glob("*/*"))[::2]
    steps = {
        "nothing": [],
        "copy": [FunctionTransformer(np.float64)],
        "rotation": [PCA(), Normalizer()],
        "clip": [FunctionTransformer(lambda X: X.clip(0, X.max() / 2))],
    }[between]
    features = ImageFeatures("colour_histogram", colour_bins=3)
    classifier = TaxonomyClassifier(match=match, normalise=normalise, settings=QUICK)
    pipeline = make_pipeline(features, *steps, classifier)
    pipeline = pipeline.fit(paths, [path.parent.name for path in paths])
    if between in ("rotation", "clip") or match == "linear":  # which rescales a histogram
        with pytest.raises(UserError, match="would answer differently"):
            classifier.save(tmp_path / "model.vistax", features)
        assert not list(tmp_path.iterdir())
    else:
        classifier.save(tmp_path / "model.vistax", pickle.loads(pickle.dumps(features)))
        loaded = TaxonomyClassifier.load(tmp_path / "model.vistax")
        found = loaded.decision_function(features.transform(paths))
        np.testing.assert_allclose(found, pipeline.decision_function(paths), atol=1e-4)


def test_other_features_of_the_same_length_are_refused(small_images, tmp_path):
    paths = sorted(small_images.glob("*/*"))[::4]
    own, other = (ImageFeatures("colour_histogram", colour_bins=3, max_side=n) for n in (16, 64))
    fitted = TaxonomyClassifier(settings=QUICK)
    fitted.fit(own.fit_transform(paths), [path.parent.name for path in paths])
    other.fit_transform(paths)
    for features, words in ((other, "differently"), (make_pipeline(own), "is a Pipeline")):
        with pytest.raises(UserError, match=words):
            fitted.save(tmp_path / "model.vistax", features)


def test_the_reports_taxonomy_does_not_change_the_model():
    X, y = (array[:200] for array in load_digits(return_X_y=True))
    usual, other = (
        TaxonomyClassifier("lda", settings=QUICK | more).fit(X, y).tree_.children
        for more in ({}, {"report_taxonomy": "random"})
    )
    assert usual == other
    assert check_settings({"report_taxonomy": "nj", "given_tree": "t.nwk"}).model_tree() == "given"


def test_settings_are_heeded_unless_given_twice():
    X, y = (array[:200] for array in load_digits(return_X_y=True))

    def scores(**parameters):
        return TaxonomyClassifier(**parameters).fit(X, y).decision_function(X)

    by_settings = scores(settings=QUICK | {"match": "intersection", "svm_c": 0.5})
    np.testing.assert_array_equal(by_settings, scores(match="intersection", C=0.5, settings=QUICK))
    assert not np.allclose(by_settings, scores(C=0.5, settings=QUICK))
    with pytest.raises(UserError, match="svm_c is given twice"):
        scores(C=1, settings={"svm_c": 2})
    spectral = {"search_tree": "spectral", "settings": QUICK | {"reestimate": True}}
    afresh = TaxonomyClassifier(**spectral).fit(X, y).tree_
    assert (
        afresh.children
        != TaxonomyClassifier(search_tree="spectral", settings=QUICK).fit(X, y).tree_.children
    )


def test_features_that_learned_from_the_labels_promise_nothing(small_images):
    paths = sorted(small_images.glob("*/*"))
    features = ImageFeatures("fragments", fragment_count=20, fragment_candidates=100)
    pipeline = make_pipeline(features, TaxonomyClassifier(settings=QUICK))
    pipeline.fit(paths, [path.parent.name for path in paths])
    with pytest.warns(UserWarning, match="not calibrated"):
        pipeline.predict_proba(paths[:2])


def test_a_grid_search_over_a_pipeline_from_paths(small_images):
    paths = sorted(small_images.glob("*/*"))
    labels = [path.parent.name for path in paths]
    steps = ImageFeatures(step=8, words=16), TaxonomyClassifier(settings=QUICK)
    grid = GridSearchCV(make_pipeline(*steps), {"imagefeatures__levels": [0, 1]}, cv=2)
    assert grid.fit(paths, labels).best_score_ > 0.4  # chance is 0.125
    assert grid.best_estimator_[1].predictor_.saved.settings["match"] == [("intersection", None)]
