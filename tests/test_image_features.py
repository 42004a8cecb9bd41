"""Colour pyramids, VLAD, `extract`, the transformer, and all of them in the workflow."""

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from workflows import planned, result, snakemake

from vistax.arrays import read_archive
from vistax.collection.dataset.splits import FITTED
from vistax.collection.decoding.decode import UnreadableImage
from vistax.features.extract import extract
from vistax.features.methods import FEATURES
from vistax.features.options import OPTIONS
from vistax.features.transformer import ImageFeatures
from vistax.features.visual_words import vlad
from vistax.match.methods import match_function
from vistax.settings.model import Settings

SMALL = {"words": 24, "step": 8, "vlad_words": 8, "vlad_dimensions": 12}
SMALL |= {"fragment_count": 20, "fragment_candidates": 100}
FROM_PIXELS = [name for name in FEATURES if name not in ("dinov2", "precomputed")]
SUM = "lab_spm@0.25+vlad@0.75"


@pytest.fixture(scope="module")
def paths(small_images):
    return sorted(map(str, small_images.glob("*/*")))


@pytest.fixture(scope="module", params=[*FROM_PIXELS, SUM, "census+dominant_colour+vlad"])
def fitted(request, paths):
    return ImageFeatures(request.param, **SMALL).fit(paths[::8], np.arange(12) // 3)


def test_an_image_matches_itself_by_one(fitted, paths):
    vectors = fitted.transform(paths[:4])
    assert vectors.dtype == np.float32
    assert vectors.shape == (4, FEATURES[fitted.features_].length(fitted.settings_))
    assert len(fitted.get_feature_names_out()) == vectors.shape[1]
    kernel = match_function(fitted.match_)(vectors, vectors)
    np.testing.assert_allclose(kernel.diagonal(), 1, atol=1e-5)


def test_a_vector_is_the_same_in_any_company(fitted, paths, tmp_path):
    (tmp_path / "bad.jpg").write_text("no picture")
    model = fitted.features_, fitted.settings_, fitted.vocabulary_
    first, bad, last = extract(*model, iter([paths[0], str(tmp_path / "bad.jpg"), paths[1]]), 2)
    assert isinstance(bad, UnreadableImage)
    np.testing.assert_array_equal([first, last], [*extract(*model, paths[1::-1])][::-1])
    with pytest.raises(ValueError, match=r"bad\.jpg"):
        fitted.transform([tmp_path / "bad.jpg"])


def test_pixels_give_what_their_file_gives(fitted, paths):
    with Image.open(paths[0]) as image:
        pixels = np.array(image)
        found = fitted.transform([paths[0], image, pixels, pixels / 255, pixels.astype(int)])
    assert (found == found[0]).all()


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (40, 40, 3)])
def test_blank_and_thin_pictures_get_vectors(fitted, shape):
    blank = np.zeros(shape, np.uint8)
    assert np.isfinite(fitted.transform([blank])).all()
    assert np.isfinite(clone(fitted).fit_transform([blank, blank], [0, 1])).all()


def test_only_the_colour_pyramid_sees_stripes_of_equal_lightness():
    lab = np.full((64, 64, 3), (60, 0, 0), np.float32)
    lab[:, :, 1] = 25 * np.sin(np.arange(64) / 2)
    upright = cv2.cvtColor(lab, cv2.COLOR_Lab2RGB).clip(0, 1)
    stripes = [upright, upright.transpose(1, 0, 2)]
    vectors = ImageFeatures("lab_spm", words=8, levels=0).fit_transform(stripes).reshape(2, 3, -1)
    assert np.minimum(*vectors[:, 1]).sum() == 0
    np.testing.assert_allclose(vectors.sum(axis=2), [[0.5, 0.25, 0.25]] * 2, atol=1e-6)


def test_vlad_is_the_normalised_sum_of_residuals():
    rng = np.random.default_rng(0)
    points, words = rng.normal(size=(200, 6)).astype("f"), rng.normal(size=(5, 6)).astype("f")
    words[4] = 100  # no point is near it
    nearest, expected = cdist(points, words).argmin(axis=1), np.zeros((5, 6))
    for k in range(4):
        total = (points[nearest == k] - words[k]).sum(axis=0)
        expected[k] = total / np.linalg.norm(total) / 2
    np.testing.assert_allclose(vlad.aggregate(points, words), expected.ravel(), atol=1e-4)


def test_the_transformer_works_in_a_grid_search(paths):
    chosen = paths[:12] + paths[-12:]
    pipeline = make_pipeline(ImageFeatures(**SMALL), SVC(kernel="linear", C=1000))
    search = GridSearchCV(pipeline, {"imagefeatures__features": ["spm", "vlad"]}, cv=2)
    assert search.fit(chosen, np.repeat(["first", "last"], 12)).best_score_ > 0.9
    assert list(search.predict([paths[0], paths[-1]])) == ["first", "last"]


def test_the_transformer_has_the_workflows_defaults():
    own, theirs = ImageFeatures().get_params(), Settings().model_dump()
    assert set(own) - set(theirs) == {"views", "random_state", "n_jobs"}
    for key in ("features", "precision", *OPTIONS):
        assert np.array_equal(own[key], theirs[key])


@pytest.mark.parametrize(
    ("parameters", "images", "message"),
    [
        ({"features": "vald"}, ["a.jpg"], "Did you mean 'vlad'"),
        ({"features": "precomputed"}, ["a.jpg"], "no transformer"),
        ({"patch": 10}, ["a.jpg"], "multiple of 4"),
        ({"words": 1.5}, ["a.jpg"], "whole number"),
        ({}, "a.jpg", "a list"),
        ({}, [], "empty"),
        ({}, np.zeros((5, 64)), "shape"),
        ({}, np.zeros((308, 200, 3), np.uint8), r"a single image.*\[X\]"),
        ({}, np.zeros((2, 3, 20, 20)), "Image 0 has shape"),
        ({}, np.full((2, 20, 20), 200.0), "outside 0 to 1"),
    ],
)
def test_the_transformer_explains_mistakes(parameters, images, message):
    with pytest.raises(ValueError, match=message):
        ImageFeatures(**parameters).fit(images)
    with pytest.raises(NotFittedError):
        ImageFeatures(**parameters).transform(images)


@pytest.mark.slow
def test_a_sum_in_the_workflow_its_export_and_switching(small_images, tmp_path):
    config = {
        "images": small_images,
        "features": "vlad@3+lab_spm",
        "compare": [SUM, "vlad"],
        "classifier": "svm",
    } | SMALL
    targets = "results/leakage_curve.tsv", "results/feature_comparison.tsv"
    first, second = tmp_path / "images", tmp_path / "vectors"
    snakemake(first, *targets, "results/vectors.npz", **config)

    compared = result(first, "feature_comparison.tsv")
    assert [row["features"] for row in compared] == [SUM, "vlad"]
    assert int(compared[1]["vector_bytes_per_image"]) == 4 * 8 * (12 + vlad.PLACE)
    assert all(float(row["accuracy"]) > 0.4 for row in compared)

    run = first / f"results/runs/{SUM}/split0/ntrain6"
    tested = [row["path"] for row in result(first, "splits/split0/test.tsv")]
    found = extract(
        SUM, Settings(**SMALL).model_dump(), read_archive(run / "vocabulary.npz"), tested
    )
    np.testing.assert_array_equal(list(found), np.load(run / "vectors/test.npy"))

    assert not planned(first, *targets, **config)
    others = planned(first, targets[0], **config | {"features": "vlad+lab_spm"})
    assert others["combined_vectors"] == 2
    assert not {"descriptors", "vocabulary", "vectors"} & set(others)

    own = {"features": "precomputed", "vectors": first / "results/vectors.npz"}
    assert "screen" not in planned(first, targets[0], **config | own)
    snakemake(second, targets[0], classifier="svm", **own)
    fitted = {row["path"] for row in result(first, "splits/split0/train6.tsv")}
    assert result(second, "images.tsv") == [
        row | {"role": FITTED * (row["path"] in fitted)} for row in result(first, "images.tsv")
    ]
    for name in ("splits/split0/test.tsv", "leakage_curve.tsv"):
        before, after = (
            [{k: v for k, v in row.items() if "second" not in k} for row in result(folder, name)]
            for folder in (first, second)
        )
        assert before == after
