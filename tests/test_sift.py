"""Dense SIFT, words and pyramids against the formulas of docs/method.md, written out directly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist

from vistax.features.visual_words.pyramid import pyramid_histogram
from vistax.features.visual_words.sift import (
    Grid,
    _from_float16,
    _to_float16,
    descriptors,
    pool_gradients,
)
from vistax.features.visual_words.vocabulary import learn_words, nearest_words


def sift(picture, step=4, patch=16):
    grid = Grid(step, patch)
    return descriptors(pool_gradients(picture, grid), grid)


def texture(height, width, contrast=600):
    noise = gaussian_filter(np.random.default_rng(0).standard_normal((height, width)), 1.5)
    return np.clip(128 + contrast * noise, 0, 255).astype(np.uint8)


def direct_sift(picture, step, patch):
    cell = patch / 4
    smooth = np.pad(gaussian_filter(picture.astype(float), cell / 6, mode="mirror"), 1, "edge")
    dx, dy = (smooth[1:-1, 2:] - smooth[1:-1, :-2]) / 2, (smooth[2:, 1:-1] - smooth[:-2, 1:-1]) / 2
    turns = np.arctan2(dy, dx)[..., None] / (np.pi / 4) - np.arange(8)
    maps = np.hypot(dx, dy)[..., None] * np.maximum(0, 1 - np.abs((turns + 4) % 8 - 4))

    def windows(pixels):
        corners = np.arange((pixels - patch) % step // 2, pixels - patch + 1, step)
        centres = corners[:, None] + (np.arange(4) + 0.5) * cell - 0.5
        return np.maximum(0, 1 - np.abs(centres[..., None] - np.arange(pixels)) / cell) / cell

    down, across = map(windows, picture.shape)
    raw = np.einsum("riy,cjx,yxo->rcijo", down, across, maps, optimize=True)
    raw = raw.reshape(len(down), len(across), 128)
    norm = np.linalg.norm(raw, axis=2, keepdims=True)
    clipped = np.minimum(raw, 0.2 * norm)
    return np.sqrt(clipped / clipped.sum(axis=2, keepdims=True)) * np.minimum(1, norm / 4)


@pytest.mark.parametrize("contrast", [600, 15], ids=["strong", "faint"])
@pytest.mark.parametrize(("step", "patch"), [(4, 16), (8, 16), (3, 16), (5, 12), (4, 24), (9, 4)])
def test_sift_is_the_direct_formula(step, patch, contrast):
    picture = texture(47, 62, contrast)
    found, expected = sift(picture, step, patch), direct_sift(picture, step, patch)
    assert found.shape == expected.shape
    # Squares, since the root would magnify rounding near zero.
    np.testing.assert_allclose(found**2, expected**2, atol=2e-3 * (expected**2).max())


@pytest.mark.parametrize(
    ("dx", "dy", "orientation"), [(1, 0, 0), (0, 1, 2), (-1, 0, 4), (1, -1, 7)]
)
def test_a_ramp_fills_one_orientation(dx, dy, orientation):
    y, x = np.mgrid[-20:20, -20:20]
    inner = sift((128 + 3 * (dx * x + dy * y)).astype(np.uint8))[3, 3].reshape(16, 8) ** 2
    np.testing.assert_allclose(inner[:, orientation], 1 / 16, rtol=0.01)


def test_a_quarter_turn_turns_the_grid_the_cells_and_the_orientations():
    picture = texture(40, 56)
    before = sift(picture).reshape(7, 11, 4, 4, 8)
    expected = np.roll(np.rot90(np.rot90(before, axes=(0, 1)), axes=(2, 3)), -2, axis=4)
    found = sift(np.rot90(picture)).reshape(expected.shape)
    np.testing.assert_allclose(found**2, expected**2, atol=1e-4)


def test_contrast_and_brightness_do_not_matter_above_the_floor():
    picture = texture(40, 40) // 2
    np.testing.assert_allclose(sift(picture + 90) ** 2, sift(2 * picture) ** 2, atol=1e-4)


def test_flat_patches_are_not_blown_up():
    assert not sift(np.full((30, 30), 77, np.uint8)).any()
    assert np.linalg.norm(sift(texture(30, 30, contrast=3)), axis=2).max() < 0.2


@given(arrays(np.uint8, st.tuples(st.integers(1, 40), st.integers(1, 40))), st.integers(1, 9))
def test_any_picture_has_descriptors_of_at_most_unit_length(picture, step):
    found = sift(picture, step)
    assert found.shape == (*(max(side - 16, 0) // step + 1 for side in picture.shape), 128)
    assert (found >= 0).all() and np.linalg.norm(found, axis=2).max() < 1.0001


def test_words_are_the_nearest_centres():
    rng = np.random.default_rng(0)
    points, centres = rng.random((9, 11, 128), np.float32), rng.random((30, 128), np.float32)
    expected = cdist(points.reshape(-1, 128), centres).argmin(axis=1).reshape(9, 11)
    np.testing.assert_array_equal(nearest_words(points, centres), expected)


def assert_nearest(points, centres):
    distances = cdist(points, centres, "sqeuclidean")
    found = distances[np.arange(len(points)), nearest_words(points, centres)]
    rounding = 1e-6 * (centres**2).sum(axis=1).max()
    np.testing.assert_allclose(found, distances.min(axis=1), rtol=1e-6, atol=rounding)


@pytest.mark.parametrize("words", [2, 15, 16, 17, 64, 65, 200, 700])
def test_the_search_rules_out_no_nearest_word_of_real_descriptors(words):
    """Unlike noise, they lie near a few axes, so most words are never measured."""
    fading = texture(160, 160) * np.linspace(0, 1, 160) ** 2
    points = np.random.default_rng(0).permutation(sift(fading).reshape(-1, 128))
    assert_nearest(points, (points[:words] + points[-words:]) / 2)


@given(
    st.integers(0, 40),
    st.integers(1, 80),
    st.sampled_from([1, 15, 16, 30, 128]),
    st.sampled_from([1e-3, 1, 255]),
    st.sampled_from([0, 3]),
)
def test_the_search_is_exact_at_any_size_rank_and_scale(count, words, rank, scale, shift):
    rng = np.random.default_rng(count + 100 * words)
    spread = rng.standard_normal((count + words, rank)) @ rng.standard_normal((rank, 128))
    both = np.float32(scale * (spread + shift))
    assert_nearest(both[:count], both[count:])


def test_of_equal_words_the_first_is_chosen():
    centres = np.random.default_rng(0).random((40, 128), np.float32)
    np.testing.assert_array_equal(nearest_words(centres, np.tile(centres, (3, 1))), np.arange(40))
    assert not nearest_words(centres, np.zeros((20, 128))).any()


def test_words_that_are_changed_in_place_are_searched_as_they_are_now():
    points = np.random.default_rng(0).random((20, 128), np.float32)
    centres = points.copy()
    nearest_words(points, centres)
    centres[[18, 19]] = centres[[19, 18]]
    assert nearest_words(points, centres)[-2:].tolist() == [19, 18]


def test_cells_are_rounded_to_float16_as_numpy_does():
    bits = np.arange(0x7C00, dtype=np.uint16)  # every finite float16 from 0 up
    exact = bits.view(np.float16).astype(np.float32)
    np.testing.assert_array_equal([_from_float16(each) for each in bits], exact)
    halfway = (exact[1:] + exact[:-1]) / 2
    values = np.concatenate([exact, halfway, *(np.nextafter(halfway, end) for end in (0, np.inf))])
    expected = values.astype(np.float16).view(np.uint16)
    np.testing.assert_array_equal([_to_float16(value) for value in values], expected)


def test_the_vocabulary_finds_planted_centres():
    rng = np.random.default_rng(0)
    centres = rng.random((6, 128), np.float32)
    samples = np.repeat(centres, 100, axis=0) + 0.01 * rng.standard_normal((600, 128), np.float32)
    assert cdist(centres, learn_words(samples, 6, rng)).min(axis=1).max() < 0.03


WORD_MAPS = arrays(
    int, st.tuples(st.integers(1, 13), st.integers(1, 13)), elements=st.integers(0, 4)
)


@given(st.lists(WORD_MAPS, min_size=1, max_size=2), st.integers(0, 3))
def test_the_pyramid_is_a_weighted_count_of_each_cell(word_maps, levels):
    weights = {0: [1], 1: [1 / 2, 1 / 2], 2: [1 / 4, 1 / 4, 1 / 2], 3: [1 / 8, 1 / 8, 1 / 4, 1 / 2]}
    expected = []
    for level, weight in enumerate(weights[levels]):
        counts = np.zeros((2**level, 2**level, 5))
        for word_map in word_maps:
            for place, word in np.ndenumerate(word_map):
                row, column = ((np.array(place) + 0.5) * 2**level // word_map.shape).astype(int)
                counts[row, column, word] += 1
        expected += list(weight * counts.ravel() / counts.sum())
    found = pyramid_histogram(word_maps, 5, levels)
    np.testing.assert_allclose(found, expected, atol=1e-7)
    assert found.sum() == pytest.approx(1)
