"""The deep pictures of a collection share one scale, which a model keeps for new pictures."""

import json

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image
from workflows import planned, snakemake

from vistax.collection.decoding.decode import read_picture
from vistax.collection.decoding.deep_files import has_deep_pictures
from vistax.collection.decoding.shared_scale import scale_for, scale_of_list, shared_scale
from vistax.features.extract import extract
from vistax.features.transformer import ImageFeatures
from vistax.model.file import read_model

RAMP = np.linspace(0, 1, 40 * 48).reshape(40, 48)


def save(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".tif":
        tifffile.imwrite(path, samples)
    else:
        cv2.imwrite(str(path), samples)
    return str(path)


def peaking_at(peak, kind="u2"):
    return (RAMP * peak).astype(kind)


@pytest.mark.parametrize(
    ("suffix", "bands", "kind"),
    [
        *((suffix, bands, "u2") for suffix in ("png", "tif", "pnm") for bands in (1, 3)),
        *(("tif", 1, kind) for kind in ("i2", "u4", "i4", "f4", "f8")),
    ],
)
def test_equal_values_are_equally_bright_whatever_the_peak(tmp_path, suffix, bands, kind):
    peaks = (200, 1000, 4000, 5300)
    stored = [np.dstack([peaking_at(peak, kind)] * bands).squeeze() for peak in peaks]
    paths = [save(tmp_path / f"{k}.{suffix}", samples) for k, samples in enumerate(stored)]
    assert (scale := scale_of_list(paths)) == [0, 8191]
    for path, peak in zip(paths, peaks, strict=True):
        assert np.abs(read_picture(path, 48, scale=scale) - RAMP * peak / 8191 * 255).max() < 0.6


@pytest.mark.parametrize(
    ("ranges", "scale"),
    [
        ([(0, 4095), (90, 300)], [0, 4095]),
        ([(0, 4000), (0, 4096)], [0, 8191]),
        ([(0, 65535)], [0, 65535]),
        ([(0, 90)], [0, 255]),
        ([(-0.02, 1.03), (0, 0.4)], [0, 1]),
        ([(0, 0.9), (0, 1.7)], [0, 2]),
        ([(0, 0.003)], [0, 2**-8]),
        ([(-1.5, 257.5)], [0, 255]),
        ([(0, 0)], [0, 1]),
        ([(-1024, 3000), (-1000, 80)], [-1280, 3328]),
        ([(29000, 30500), (29500, 31000)], [28800, 31232]),
        ([(0, 4000)] * 199 + [(0, 65535)], [0, 4095]),
        ([(0, 4000)] * 199 + [(0, 4300)], [0, 8191]),
    ],
)
def test_the_scale_holds_the_pictures_and_wastes_few_levels(ranges, scale):
    assert scale_for(ranges) == scale


def test_a_hot_pixel_darkens_nothing_and_widened_pictures_keep_their_brightness():
    samples = peaking_at(4000)
    samples[7, 7] = 65535
    assert shared_scale([Image.fromarray(samples)]) == [0, 4095]
    assert shared_scale([Image.fromarray(peaking_at(20) * 257)]) == [0, 65535]


def test_pictures_that_the_scale_is_not_meant_for(tmp_path):
    def error(samples, scale):
        picture = read_picture(save(tmp_path / "a.tif", samples), 48, scale=scale)
        return np.abs(picture - 255 * RAMP).max()

    assert error(peaking_at(255, "u1"), [0, 8191]) < 1
    assert error(peaking_at(1, "f4"), [0, 8191]) < 1
    assert error(peaking_at(4095), [0, 1]) < 1


def test_a_model_without_a_scale_reads_as_ever_and_a_thumbnail_is_not_dark(tmp_path):
    path = save(tmp_path / "a.png", peaking_at(4300))
    assert read_picture(path, 48, scale=None).max() == round(4300 / 257)
    assert read_picture(path, 48).max() == round(4300 / 8191 * 255)


def test_eight_bits_and_damaged_files_need_no_scale(tmp_path):
    suffixes = ("png", "tif", "pgm", "jpg")
    paths = [save(tmp_path / f"a.{suffix}", peaking_at(255, "u1")) for suffix in suffixes]
    (tmp_path / "cut.tif").write_bytes(b"II*\0")
    paths += [str(tmp_path / "cut.tif"), str(tmp_path / "missing.png"), str(tmp_path)]
    assert not has_deep_pictures(paths)
    assert has_deep_pictures([*paths * 300, save(tmp_path / "b.ppm", np.ones((4, 4, 3), "u2"))])


@pytest.mark.parametrize("features", ["colour_histogram", "census+colour_histogram", "wavelets"])
def test_the_transformer_keeps_the_scale_of_its_training_images(tmp_path, features):
    noise = np.random.default_rng(0).random((5, 40, 48))
    stored = [
        (each * peak).astype("u2") for each, peak in zip(noise, (4300, 900) * 3, strict=False)
    ]
    paths = [save(tmp_path / f"{k}.png", samples) for k, samples in enumerate(stored)]
    fitted = ImageFeatures(features, fragment_count=8).fit(paths[:4], [0, 1, 0, 1])
    shown = [np.rint(samples / 8191 * 255).astype("u1") for samples in stored]
    assert np.array_equal(fitted.transform(paths[3:]), fitted.transform(shown[3:]))


@pytest.mark.slow
def test_a_run_shares_the_scale_saves_it_and_describes_anew_when_it_changes(tmp_path):
    rng, images, work = np.random.default_rng(0), tmp_path / "images", tmp_path / "work"
    stored = {
        str(images / name / f"{k}.png"): rng.integers(0, peak, (32, 32)).astype("u2")
        for name, peak in (("dim", 1000), ("bright", 4000))
        for k in range(8)
    }
    for path, samples in stored.items():
        save(images / path, samples)
    config = {"images": images, "features": "colour_histogram", "ntest": 2}

    def assert_scaled_by(white, *targets):
        snakemake(work, "results/vectors.npz", *targets, **config)
        assert json.loads((work / "results/pixel_scale.json").read_text()) == [0, white]
        with np.load(work / "results/vectors.npz") as file:
            paths, vectors = [str(images / name) for name in file["names"]], file["vectors"]
        shown = [np.rint(stored[path] / white * 255).astype("u1") for path in paths]
        assert np.allclose(vectors, ImageFeatures("colour_histogram").fit_transform(shown))
        return paths, vectors

    assert_scaled_by(4095)
    brighter = rng.integers(0, 4300, (32, 32)).astype("u2")
    stored[save(images / "bright/new.png", brighter)] = brighter
    paths, vectors = assert_scaled_by(8191, "results/model.vistax")
    model = read_model(work / "results/model.vistax")
    again = extract("colour_histogram", model.settings, model.vocabulary, paths)
    assert np.allclose(list(again), vectors)


@pytest.mark.slow
def test_an_eight_bit_collection_has_no_job_for_the_scale(tmp_path, small_images):
    jobs = planned(tmp_path, "results/vectors.npz", images=small_images)
    assert "descriptors" in jobs and "pixel_scale" not in jobs
