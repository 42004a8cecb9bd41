"""The kernels beside intersection, and the setting that chooses one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import histograms
from scipy.spatial.distance import cdist
from scipy.stats import wasserstein_distance_nd
from sklearn.metrics.pairwise import additive_chi2_kernel
from workflows import planned, result, snakemake

from vistax.classify.model import Model
from vistax.classify.training_set import make_engine
from vistax.errors import UserError
from vistax.features.combination import join_vectors, parts_of
from vistax.features.methods import FEATURES
from vistax.features.transformer import ImageFeatures
from vistax.match.choice import CHOICES, chosen_parts
from vistax.match.earth_mover import SCALE
from vistax.match.methods import METRICS, SET_METRICS, match_function
from vistax.settings.check import check_settings

FOR_HISTOGRAMS = [name for name in CHOICES if name not in ("auto", "linear", "emd")]
A, B = histograms(2, 4, length=40, count=30)[0], histograms(2, 150, 1, length=40, count=30)[0]


def kernel(name, a, b):
    return match_function([(name, None)])(a, b)


@given(st.sampled_from([1, 255, 257]), st.sampled_from([1, 256, 300]), st.floats(0, 1))
def test_chi_squared_is_scikit_learns(columns, length, zeros):
    rng = np.random.default_rng(length)
    a, b = (np.maximum(rng.random((n, length)) - zeros, 0) for n in (3, columns))
    expected = (a.sum(axis=1)[:, None] + b.sum(axis=1) + additive_chi2_kernel(a, b)) / 2
    np.testing.assert_allclose(kernel("chi_squared", a, b), expected, rtol=1e-5, atol=1e-9)


def test_bhattacharyya_is_the_sum_of_roots():
    expected = np.sqrt(A[:, None] * B).sum(axis=2)
    np.testing.assert_allclose(kernel("bhattacharyya", A, B), expected, atol=1e-6)


@pytest.mark.parametrize("name", [*METRICS, *SET_METRICS, "jensenshannon"])
def test_a_metrics_kernel_follows_scipys_distance(name):
    order = {"euclidean": 2, "sqeuclidean": 2, "chebyshev": np.inf}.get(name, 1)
    a, b = (x / np.linalg.norm(x, order, axis=1, keepdims=True) for x in (A, B))
    distances = cdist(a > 0, b > 0, name) if name in SET_METRICS else cdist(a, b, name)
    distances /= 40 if name == "canberra" else 1
    expected = 1 - distances if name in ("cosine", "correlation") else np.exp(-distances)
    np.testing.assert_allclose(kernel(name, A, B), expected, atol=1e-5)


@pytest.mark.parametrize("name", FOR_HISTOGRAMS)
def test_every_kernel_is_symmetric_finite_and_1_on_its_diagonal(name):
    rows = np.vstack([A, np.zeros((1, 40), np.float32)])
    found = kernel(name, rows, rows)
    assert found.dtype == np.float32 and np.isfinite(found).all()
    np.testing.assert_allclose(found, found.T, atol=1e-6)
    np.testing.assert_allclose(found.diagonal()[:-1], 1, atol=1e-5)


@pytest.mark.parametrize("name", ["bhattacharyya", "chi_squared", "cityblock"])
def test_an_svm_scores_by_its_kernel(name):
    coef = np.random.default_rng(0).normal(size=(100, 3)).astype(np.float32)
    model = Model(np.arange(0, 300, 3), coef, np.ones(3, np.float32))
    engine = make_engine(B, {"classifier": "svm", "match": [(name, None)], "exact": False})
    found = engine.compile(model).scores(engine.encode(A), np.arange(len(A)))
    np.testing.assert_allclose(found, kernel(name, A, B[::3]) @ coef + 1, atol=1e-4)


def signatures(count):
    rng = np.random.default_rng(count)
    shares = np.pad(rng.dirichlet(np.ones(4), count), [(0, 0), (0, 1)])  # the last is unused
    return np.dstack([shares, rng.uniform(-50, 50, (count, 5, 3))]).astype(np.float32)


def test_the_earth_movers_distance_is_scipys():
    a, b = signatures(2), signatures(3)
    work = [[wasserstein_distance_nd(x[:, 1:], y[:, 1:], x[:, 0], y[:, 0]) for y in b] for x in a]
    found = kernel("emd", a.reshape(2, -1), b.reshape(3, -1))
    np.testing.assert_allclose(-SCALE * np.log(found), work, rtol=1e-4)


def test_the_earth_mover_sees_that_neighbouring_bins_are_alike():
    plain = np.array([(247, 7, 7), (231, 7, 7), (7, 7, 247)], np.uint8)[:, None, None]
    bins = ImageFeatures("colour_histogram").fit_transform(plain)
    assert kernel("intersection", bins[:1], bins).tolist() == [[1, 0, 0]]
    found = match_function(chosen_parts("colour_histogram", [("intersection", None)], "emd"))
    colours = ImageFeatures("dominant_colour").fit_transform(plain)
    np.testing.assert_allclose(found(bins, bins), kernel("emd", colours, colours), atol=0.02)
    assert found(bins, bins)[0, 1] > 0.7 > 0.01 > found(bins, bins)[0, 2]


def test_a_sum_weights_the_chosen_kernel_and_the_earth_movers():
    name, colours = "dominant_colour@0.25+spm@0.75", signatures(8).reshape(8, -1)
    joined = join_vectors(FEATURES[name], [colours, A])
    own = parts_of(FEATURES[name], {"colours": 5, "words": 40, "levels": 0})
    found = match_function(chosen_parts(name, own, "chi_squared"))(joined, joined)
    expected = 0.25 * kernel("emd", colours, colours) + 0.75 * kernel("chi_squared", A, A)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"match": "chisquared"}, "Did you mean 'chi_squared'"),
        ({"match": "mahalanobis"}, "classifier=lda"),
        ({"match": "emd"}, "for colour_histogram and dominant_colour"),
        ({"match": "linear"}, "Use cosine"),
        ({"match": "chi_squared", "features": "dinov2"}, "is for histograms"),
        ({"match": "jaccard", "features": "./my/encoder"}, "is for histograms"),
        ({"match": "bhattacharyya", "compare": "spm,vlad"}, "does not suit vlad"),
        ({"match": "cityblock", "features": "dominant_colour"}, "only be matched by emd"),
        ({"match": "cityblock", "features": "spm+census"}, "a sum takes"),
        ({"match": "chi_squared", "features": "vlad+dinov2"}, "a sum takes"),
        ({"match": "chi_squared", "classifier": "lda"}, "lda uses none"),
        ({"features": "spm+dominant_colour", "classifier": "lda"}, "needs a vector"),
        ({"compare": "dominant_colour", "compare_classifiers": "svm,lda"}, "needs a vector"),
    ],
)
def test_a_combination_without_sense_is_refused_as_the_config_is_read(config, message):
    with pytest.raises(UserError, match=message):
        check_settings(config)


@pytest.mark.slow
def test_colours_in_the_workflow_and_another_match_keeps_the_vectors(small_images, tmp_path):
    config = {"images": small_images, "features": "census+dominant_colour", "levels": 0}
    config |= {"classifier": "svm"}
    target, first = "results/flat_accuracy.tsv", tmp_path / "images"
    snakemake(first, target, "results/vectors.npz", **config)
    assert set(planned(first, target, **config, match="chi_squared")) == {
        *("match_block", "match", "flat", "flat_test", "flat_accuracy")
    }
    exported = {"features": "precomputed", "vectors": first / "results/vectors.npz"}
    snakemake(tmp_path, target, classifier="svm", **exported)
    before, after = (result(f, "flat_accuracy.tsv")[0]["accuracy"] for f in (first, tmp_path))
    assert before == after and float(before) > 0.3
