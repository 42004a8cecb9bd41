"""The census transforms, colour histograms, dominant colours and LDA-SIFT, against formulas."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.ndimage import generic_filter
from sklearn.cluster import KMeans

from vistax.features.baselines import census
from vistax.features.baselines.dominant_colour import signature
from vistax.features.methods import LDA_BINS
from vistax.features.transformer import ImageFeatures
from vistax.features.visual_words import lda_sift

pictures = arrays(np.uint8, st.tuples(st.integers(3, 7), st.integers(3, 7)))


def code(bits):
    return int("".join(str(int(bit)) for bit in bits), 2)


@given(pictures)
def test_census_codes_are_the_blocks_comparisons_in_row_order(picture):
    formulas = {
        census.transform: lambda block: code(np.delete(block, 4) > block[4]),
        census.modified_transform: lambda block: code(block > block.mean()),
    }
    for transform, formula in formulas.items():
        expected = generic_filter(picture.astype(float), formula, 3)[1:-1, 1:-1]
        np.testing.assert_array_equal(transform(picture), expected)


@pytest.mark.parametrize("name", ["census", "modified_census"])
def test_census_ignores_brightness_and_contrast(name):
    dim = np.random.default_rng(0).integers(0, 100, (30, 40), np.uint8)
    first, brighter, turned = ImageFeatures(name).fit_transform([dim, 2 * dim + 30, dim.T])
    assert np.array_equal(first, brighter) and not np.array_equal(first, turned)


@pytest.mark.parametrize("bins", [16, 8])
def test_the_colour_histogram_is_numpys(bins):
    picture = np.random.default_rng(0).integers(0, 256, (50, 60, 3), np.uint8)
    expected = np.histogramdd(picture.reshape(-1, 3), bins, [(0, 256)] * 3)[0] / 3000
    [found] = ImageFeatures("colour_histogram", colour_bins=bins).fit_transform([picture])
    np.testing.assert_allclose(found, expected.ravel(), rtol=1e-6)


def test_a_flags_dominant_colours_are_its_own_in_lab():
    flag = np.repeat([(255, 255, 255), (255, 0, 0), (0, 0, 255)], [20, 50, 30], axis=0)
    [found] = ImageFeatures("dominant_colour", colours=4).fit_transform([flag[None].repeat(9, 0)])
    expected = [(0.5, 53.24, 80.09, 67.20), (0.3, 32.30, 79.19, -107.86), (0.2, 100, 0, 0), [0] * 4]
    np.testing.assert_allclose(found.reshape(4, 4), expected, rtol=2e-3, atol=1e-4)


def test_splitting_and_refining_finds_the_clusters_that_k_means_does():
    rng = np.random.default_rng(0)
    points = rng.uniform(-80, 80, (6, 3)).repeat(50, axis=0) + rng.normal(0, 3, (300, 3))
    weights = rng.dirichlet(np.ones(300))
    peer = KMeans(6, n_init=5, random_state=0).fit(points, sample_weight=weights)
    shares = np.bincount(peer.labels_, weights)
    expected = np.column_stack([shares, peer.cluster_centers_])[np.argsort(-shares)]
    np.testing.assert_allclose(signature(points, weights, 6), expected, atol=1e-4)


def test_lda_sift_finds_the_one_entry_that_tells_categories_apart():
    rng, labels = np.random.default_rng(0), np.arange(40) % 2
    images = rng.integers(0, 200, (40, 200, 128), np.uint8)
    images[:, :, 7] = rng.integers(0, 40, (40, 200)) + 30 * labels[:, None]
    [axis] = lda_sift.learn(lambda k: [images[k]], labels, {"lda_axes": 8}, rng)["axes"].T
    assert abs(axis[7]) / np.linalg.norm(axis) > 0.99


@pytest.mark.parametrize(("categories", "axes"), [(3, 2), (150, 8)])
def test_lda_sift_has_bins_by_the_interquartile_rule_and_a_bounded_length(categories, axes):
    rng, settings = np.random.default_rng(0), {"lda_axes": 8}
    images = rng.integers(0, 256, (150, 64, 128), np.uint8)
    learned = lda_sift.learn(lambda k: [images[k]], np.arange(150) % categories, settings, rng)
    places = images.astype(np.float32) @ learned["axes"]
    lower, middle, upper = np.percentile(places, [25, 50, 75], axis=(0, 1))
    median, widths = learned["median"], learned["width"]
    # 4 is the cube root of an image's 64 keypoints.
    np.testing.assert_allclose(widths, 2 * (upper - lower) / 4, rtol=0.01)
    np.testing.assert_allclose(median, middle, atol=0.01 * widths.min())
    expected = np.zeros((8, LDA_BINS))
    for k in range(axes):
        edges = median[k] + widths[k] * np.arange(-LDA_BINS // 2, LDA_BINS // 2 + 1)
        expected[k] = np.histogram(places[0, :, k], edges)[0] / (64 * axes)
    found = lda_sift.encode([images[0]], learned, settings)
    np.testing.assert_allclose(found, expected.ravel(), atol=1e-7)


def test_lda_sift_asks_for_labels():
    with pytest.raises(ValueError, match="learns from labels"):
        ImageFeatures("lda_sift").fit(np.zeros((2, 20, 20)))
