"""A collection's choice of views. The network is simulated, or a tiny one with random weights."""

import json
import os

import numpy as np
import pytest
from PIL import Image
from test_dinov2 import blotches, cached  # noqa: F401
from workflows import result, snakemake

from vistax.collection.dataset.labelled import Dataset
from vistax.estimators import TaxonomyClassifier
from vistax.model.choices import in_words
from vistax.model.view_choice import choose_views, sample_of
from vistax.search.predictor import Predictor

FREE = {
    "framing": "auto",
    "orientations": "auto",
    "picture_side": "auto",
    "layers": False,
    "seed": 0,
}


def dataset(labels):
    return Dataset.of([{"path": str(k), "category": f"c{n:03}"} for k, n in enumerate(labels)])


def choice(own_noise, shared_noise, shorter_side=100, images=2000, **pins):
    """Each view adds noise of its own, by its name, to what all views of an image share."""
    rng, labels, asked = np.random.default_rng(0), np.arange(300) % 10, set()
    shared = rng.normal(size=(10, 30))[labels] + shared_noise * rng.normal(size=(300, 30))

    def vectors_of(views):
        asked.update(map(str, views))
        noises = (
            own_noise.get(str(view), 0 if view.framing in ("crop", "pad") else 9)
            * np.random.default_rng(list(str(view).encode())).normal(size=shared.shape)
            for view in views
        )
        return (shared + sum(noises) / len(views)).astype("f4")

    views, rows = choose_views(
        dataset(labels), vectors_of, lambda: shorter_side, images, FREE | pins
    )
    return list(map(str, views)), rows, asked


def test_views_that_gain_nothing_are_not_taken():
    assert choice({}, 2, shorter_side=500)[0] == ["crop224"]


def test_the_better_framing_and_a_useful_second_orientation_are_taken():
    views, rows, asked = choice({"crop224": 4, "pad224": 2, "pad224@90": 2}, 1)
    assert views == ["pad224", "pad224@90"] and "pad280" not in asked
    assert [row.chosen for row in rows] == ["whole pictures", "whole pictures, in two orientations"]
    assert all(row.accuracy > row.accuracy_instead + 0.05 for row in rows)


def test_a_larger_view_is_for_pictures_with_detail_and_collections_with_early_stages():
    noise = {"crop224": 2, "pad224": 4, "crop224@90": 4, "crop280": 1}
    assert choice(noise, 1, shorter_side=300)[0] == ["crop224", "crop280"]
    assert (
        choice(noise, 1, shorter_side=200)[0] == choice(noise, 1, 300, images=250)[0] == ["crop224"]
    )


def test_what_is_pinned_is_not_tried():
    views, rows, asked = choice({"pad336": 9}, 1, framing="pad", orientations=2, picture_side=336)
    assert views == ["pad336", "pad336@90"] and not rows and not asked


def test_a_few_more_images_leave_most_of_the_sample():
    rng = np.random.default_rng(0)
    labels, digests = rng.zipf(1.3, 4200) % 120, [rng.bytes(16).hex() for _ in range(4200)]
    before, after = (sample_of(dataset(labels[:n]), digests[:n]) for n in (4000, 4200))
    assert 580 < len(before) <= 600 and np.isin(after, before).mean() > 0.85


def write_long_pictures(folder, numbers):
    """Only the ends, which a crop cuts off, have the category's colour."""
    for number in numbers:
        pixels = blotches(30, 150, number) // 4 + 96
        pixels[:, :45] = pixels[:, -45:] = pixels[:, :45] + 70 * (np.arange(3) == number % 3)
        (own := folder / f"ends{number % 3}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(own / f"{number}.png")


@pytest.mark.slow
def test_the_workflow_chooses_remembers_and_saves_what_it_measured(cached, tmp_path):  # noqa: F811
    work, images, offline = (
        tmp_path / "work",
        tmp_path / "images",
        os.environ | {"HF_HUB_OFFLINE": "1"},
    )
    config = {"images": images, "features": "dinov2", "duplicate_match": 1, "shards": 1}
    config |= {"ntrain": "all", "ntest": "auto"}
    write_long_pictures(images, range(303))
    snakemake(work, "results/model_accuracy.tsv", env=offline, **config)
    assert float(result(work, "model_accuracy.tsv")[0]["low_accuracy"]) > 0.9
    framing = result(work, "model_choices.tsv")[0]
    assert framing["chosen"] == "whole pictures" and float(framing["accuracy_instead"]) < 0.6

    described = work / "results/descriptors/dinov2~chosen"
    chosen = json.loads((described / "views.json").read_text())
    write_long_pictures(images, range(303, 318))
    snakemake(work, "results/model.vistax", "results/vectors.npz", env=offline, **config)
    assert json.loads((described / "views.json").read_text()) == chosen
    assert "reused 303 of 318" in (work / "logs/descriptors/dinov2~chosen/shard0.log").read_text()

    write_long_pictures(tmp_path / "new", range(1000, 1030))
    paths, model = (
        sorted((tmp_path / "new").glob("*/*")),
        Predictor.load(work / "results/model.vistax"),
    )
    assert in_words(model.saved.stages[-1].views).startswith("whole pictures")
    assert (
        np.mean(
            [
                a.categories[0] == p.parent.name
                for a, p in zip(model.predict(paths), paths, strict=True)
            ]
        )
        > 0.9
    )
    loaded, exported = (
        TaxonomyClassifier.load(work / "results/model.vistax"),
        np.load(work / "results/vectors.npz"),
    )
    np.testing.assert_array_equal(
        loaded.image_features().transform(exported["names"][::40]), exported["vectors"][::40]
    )
