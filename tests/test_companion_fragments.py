"""Fragments, wavelets, and their choice by mutual information."""

import cv2
import numpy as np
import pytest
from planted import SVM
from sklearn.metrics import mutual_info_score

from vistax.errors import UserError
from vistax.features.baselines import fragments, information, miniature, wavelets
from vistax.studies.analyses.fragment_study import compare, divide

SETTINGS = {"fragment_count": 12, "fragment_reach": 2, "fragment_candidates": 1500}


def bits(labels, *features):
    return mutual_info_score(labels, sum(2**k * f for k, f in enumerate(features))) / np.log(2)


def planted_pictures(rng, count):
    """Noise. Every other picture has one motif near (9, 14), in any brightness and contrast."""
    pictures, labels = rng.integers(256, size=(count, 32, 32)), np.arange(count) % 2
    motif = np.random.default_rng(7).random((8, 8))
    for picture in pictures[1::2]:
        top, left = rng.integers(2, size=2) + np.array([9, 14])
        picture[top : top + 8, left : left + 8] = rng.integers(50) + rng.integers(150, 200) * motif
    return pictures.astype(np.uint8), labels


@pytest.mark.parametrize("reach", [0, 2, 4])
def test_correlations_are_opencvs(reach):
    rng = np.random.default_rng(reach)
    pictures = rng.integers(256, size=(2, 20, 20), dtype=np.uint8)
    boxes = np.array([[0, 0, 4, 9], [5, 11, 15, 9], [0, 0, 20, 20], [7, 3, 3, 3]])
    templates = fragments.cut(pictures, np.zeros(4, int), boxes)
    padded = np.pad(pictures[1], reach, mode="edge")
    expected = [
        cv2.matchTemplate(
            padded[y : y + h + 2 * reach, x : x + w + 2 * reach],
            pictures[0, y : y + h, x : x + w],
            cv2.TM_CCOEFF_NORMED,
        ).max()
        for y, x, h, w in boxes
    ]
    found = [fragments.correlations(each, boxes, templates, reach) for each in pictures]
    assert found[0] == pytest.approx(1, abs=1e-5)
    assert found[1] == pytest.approx(expected, abs=1e-4)
    assert not fragments.correlations(np.full((20, 20), 9, np.uint8), boxes, templates, reach).any()


@pytest.mark.parametrize(("seed", "classes"), [(0, 2), (1, 3), (2, 5)])
def test_thresholds_and_the_greedy_choice_are_those_of_a_full_search(seed, classes):
    rng = np.random.default_rng(seed)
    labels = rng.integers(classes, size=50)
    responses = rng.integers(4, size=(9, 50)) + rng.integers(2, size=(9, classes))[:, labels]
    responses[4] = 3
    choice = information.choose([responses[:5], responses[5:]], labels, 20)
    assert sorted(choice.candidate) == list(range(9))
    present = responses[choice.candidate] > choice.threshold[:, None]
    best = [max(bits(labels, row > cut) for cut in set(row)) for row in responses[choice.candidate]]
    assert choice.information == pytest.approx(best)
    assert [bits(labels, row) for row in present] == pytest.approx(best)
    assert best[0] == pytest.approx(max(best))
    gains = np.array([[bits(labels, a, b) for b in present] for a in present]) - best
    for step in range(1, 9):
        least = gains[step:, :step].min(axis=1)
        assert [least[0], choice.gain[step]] == pytest.approx([least.max()] * 2, abs=1e-8)


def test_a_large_training_set_is_sampled_with_enough_of_each_class():
    rng = np.random.default_rng(0)
    for classes, each, expected in [(2, 9000, {2000}), (1000, 30, {20}), (50, 30, {30})]:
        labels = np.repeat(np.arange(classes), each)
        rows = information.sample(labels, rng)
        assert len(set(rows)) == len(rows) <= information.MAX_IMAGES
        assert set(np.bincount(labels[rows])) - {0} == expected


def test_wavelets_are_haar_coefficients_whatever_the_contrast():
    picture = np.random.default_rng(0).integers(100, size=(32, 32), dtype=np.uint8)
    found = wavelets.responses(picture, {"fragment_reach": 0}).reshape(-1, 3, 32, 32)
    for maps, half in zip(found, wavelets.SCALES, strict=True):
        block = picture[12 - half : 12 + half, 9 - half : 9 + half] / picture.std()
        (a, b), (c, d) = block.reshape(2, half, 2, half).sum(axis=(1, 3))
        expected = np.abs([a - b + c - d, a + b - c - d, a - b - c + d]) / (2 * half)
        assert maps[:, 12, 9] == pytest.approx(expected, abs=1e-5)
    near = wavelets.responses(2 * picture + 30, {"fragment_reach": 2}).reshape(found.shape)
    assert near[..., 12, 9] == pytest.approx(found[..., 10:15, 7:12].max(axis=(2, 3)), abs=1e-5)


@pytest.mark.parametrize("feature", [fragments, wavelets])
def test_any_picture_becomes_a_unit_vector_of_signs(feature):
    rng = np.random.default_rng(0)
    shapes = [(1, 1), (300, 2), (40, 90, 3), (50, 50)]
    pictures = [rng.integers(256, size=shape, dtype=np.uint8) for shape in shapes]
    described = list(miniature.describe(pictures, {"fragment_side": 12}, 1))
    vocabulary = feature.learn(described.__getitem__, np.array([0, 0, 1, 1]), SETTINGS, rng)
    vectors = np.array([feature.encode(each, vocabulary, SETTINGS) for each in described])
    assert np.abs(vectors) == pytest.approx(np.full((4, 12), 12**-0.5))
    assert vectors[0, 0] == vectors[1, 0] == -vectors[2, 0]


def test_the_first_fragment_lies_on_a_planted_motif_and_test_pictures_have_no_say():
    pictures, labels = planted_pictures(np.random.default_rng(0), 120)
    rows, chosen = compare(pictures, labels, 60, SETTINGS | SVM, np.random.default_rng(0))
    top, left, height, width = chosen["box"][0]
    assert top < 13 < top + height
    assert left < 18 < left + width
    assert labels[chosen["source"]].all()
    scores = {(row["features"], row["classifier"], row["count"]): row["accuracy"] for row in rows}
    assert set(scores) == {
        (feature, classifier, count)
        for feature in ("fragments", "wavelets")
        for classifier in ("svm", "tan")
        for count in (1, 2, 4, 8, 12)
    }
    assert min(scores["fragments", name, 12] for name in ("svm", "tan")) > 0.9
    pictures[60:] = 0
    rows, again = compare(pictures, labels, 60, SETTINGS | SVM, np.random.default_rng(0))
    assert all(np.array_equal(chosen[key], again[key]) for key in chosen)
    assert {row["accuracy"] for row in rows} == {0.5}


def test_both_classes_train_on_half_of_the_smaller():
    rows = [{"path": f"{k}.png", "category": "ab"[k >= 9], "role": ""} for k in range(40)]
    train, test = divide(rows, 0, "0")
    assert [row["category"] for row in train] == list("aaaabbbb")
    assert sorted(row["path"] for row in train + test) == sorted(row["path"] for row in rows)
    with pytest.raises(UserError, match="a training and a test image"):
        divide(rows[8:], 0, "0")
