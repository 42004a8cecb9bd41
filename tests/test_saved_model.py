"""`model.vistax` and `vistax predict`."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from workflows import FIT, planned, result, snakemake

from vistax.cli import workers
from vistax.cli.main import main
from vistax.errors import UserError
from vistax.estimators import ImageFeatures, TaxonomyClassifier
from vistax.evaluation.summary import closing_lines, why_untested
from vistax.model.file import read_model
from vistax.search.predictor import Predictor
from vistax.tables import read_table


@pytest.fixture(scope="module")
def model(tmp_path_factory, small_images):
    """A model whose first category has a name that needs quoting."""
    paths = sorted(small_images.glob("*/*"))
    labels = ['a\t"b"' if p.parent == paths[0].parent else p.parent.name for p in paths]
    features = ImageFeatures(step=8, words=16).fit(paths)
    fitted = TaxonomyClassifier(settings={"trials": 1}).fit(features.transform(paths), labels)
    fitted.save(path := tmp_path_factory.mktemp("model") / "model.vistax", features)
    return path


@pytest.fixture
def predict(capfdbinary, tmp_path):
    def call(*arguments):
        status = main(["predict", *map(str, arguments)])
        out, err = capfdbinary.readouterr()
        (tmp_path / "out").write_bytes(out)
        return (
            status,
            json.loads(out) if "--json" in arguments else read_table(tmp_path / "out"),
            err.decode(),
        )

    return call


def test_an_answer_is_the_same_alone_in_a_batch_and_as_json(model, small_images, predict):
    status, rows, _ = predict(model, small_images)
    assert status == 0
    assert list(rows[0]) == [
        "path",
        "category",
        "score",
        "probability",
        "familiarity",
        "answer",
        "kind",
        "reason",
    ]
    assert rows[0]["category"] == 'a\t"b"'
    assert np.mean([row["category"] == Path(row["path"]).parent.name for row in rows[12:]]) > 0.9
    assert predict(model, rows[50]["path"])[1] == [rows[50]]
    listed = predict(model, small_images, "--json", "-j", 1)[1]
    assert [
        {key: "" if row[key] is None else str(row[key]) for key in rows[0]} for row in listed
    ] == rows
    for row in listed:
        assert (
            len(row["members"])
            in {"category": [1], "group": range(2, 8), "unknown": [0]}[row["kind"]]
        )


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, threads do the work")
def test_processes_answer_as_one_thread_does(model, small_images, predict, monkeypatch, tmp_path):
    monkeypatch.setattr(workers, "PART", 7)
    arguments = model, small_images, tmp_path / "missing.png", small_images, "--json", "--top", 2
    alone = predict(*arguments, "-j", 1)
    assert "missing file" in alone[2]
    assert predict(*arguments, "-j", 3) == alone

    parent, answers = os.getpid(), Predictor.find
    monkeypatch.setattr(
        Predictor,
        "find",
        lambda *given: answers(*given) if os.getpid() == parent else os._exit(9),
    )
    status, _, said = predict(model, small_images, "-j", 2)
    assert status == 2
    assert "A worker was killed" in said


def test_blank_pictures_and_noise_are_unknown(model, predict, tmp_path):
    noise = np.random.default_rng(5).integers(256, size=(90, 120), dtype=np.uint8)
    for name, pixels in {"blank": np.full_like(noise, 200), "noise": noise}.items():
        Image.fromarray(pixels).save(tmp_path / f"{name}.png")
        assert predict(model, tmp_path / f"{name}.png")[1][0]["kind"] == "unknown"


def test_a_confidence_that_cannot_be_promised_is_called_out(model, small_images, predict):
    image = next(small_images.glob("*/*"))
    assert "too few" in predict(model, image, "--confidence", 0.999)[2]
    assert "too few" not in predict(model, image, "--confidence", 0.9)[2]
    assert predict(model, image, "--confidence", 95)[0] == 2


def test_format_1_leaves_the_new_columns_empty(small_images, predict):
    released = Path(__file__).parent / "released" / "format1.vistax"
    (row,) = predict(released, next(small_images.glob("*/*")))[1]
    assert [row[key] for key in ("probability", "familiarity", "answer", "kind")] == [""] * 4


def test_top_k_and_the_path_down_the_taxonomy(model, small_images, predict):
    image = next(small_images.glob("*/*"))
    rows = predict(model, image, "--top", 99, "--taxonomy", "--json")[1]
    assert [row["rank"] for row in rows] == list(range(1, 9))
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    tree = read_model(model).taxonomy
    assert sorted(row["category"] for row in rows) == list(tree.names)
    for row in rows:
        assert row["taxonomy"][-1] == row["category"]
        assert tree.names.index(row["category"]) in tree.level(len(row["taxonomy"]))


def test_an_unreadable_image_is_reported_and_stops_nothing(model, small_images, predict, tmp_path):
    (tmp_path / "bad.jpg").write_text("no picture")
    good = next(small_images.glob("*/*"))
    status, rows, messages = predict(model, tmp_path / "bad.jpg", "missing.png", good)
    assert (status, [row["path"] for row in rows]) == (0, [str(good)])
    assert all(words in messages for words in ("bad.jpg", "missing file", "2 of 3"))
    assert predict(model, tmp_path / "bad.jpg")[0] == 2


def test_damage_anywhere_gives_a_message_or_changes_nothing(model, tmp_path):
    whole, rng, path = model.read_bytes(), np.random.default_rng(0), tmp_path / "model.vistax"
    for content in (b"", b"text", whole[:-30], whole[: len(whole) // 2]):
        path.write_bytes(content)
        with pytest.raises(UserError, match="damaged"):
            read_model(path)
    original = read_model(model)
    for place in [
        *rng.integers(len(whole), size=60),
        *(len(whole) - 1 - rng.integers(700, size=60)),
    ]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            np.testing.assert_equal(read_model(path)[:5], original[:5])
        except UserError as error:
            assert "damaged" in str(error)


def test_a_newer_format_and_a_pickle_are_refused(model, tmp_path):
    arrays = dict(np.load(model))  # which would refuse a pickle
    manifest = json.loads(str(arrays["manifest"])) | {"format": 99, "vistax": "9.0"}
    np.savez(tmp_path / "new.npz", **arrays | {"manifest": json.dumps(manifest)})
    with pytest.raises(UserError, match=r"from vistax 9\.0.*upgrade"):
        read_model(tmp_path / "new.npz")
    manifest |= {"format": 2, "settings": manifest["settings"] | {"features": "gist"}}
    np.savez(tmp_path / "other.npz", **arrays | {"manifest": json.dumps(manifest)})
    with pytest.raises(UserError, match="the feature 'gist'"):
        read_model(tmp_path / "other.npz")
    np.savez(tmp_path / "pickled.npz", **arrays | {"stage0_scoring": np.array([print], object)})
    with pytest.raises(UserError, match="not a vistax model"):
        read_model(tmp_path / "pickled.npz")


@pytest.mark.slow
def test_the_workflows_model_gives_the_answers_that_it_scored(tmp_path, small_images, predict):
    targets = "results/model_accuracy.tsv", f"results/{FIT}/flat_predictions.tsv"
    snakemake(tmp_path, *targets, "results/search_curve.pdf", images=small_images)
    scored = result(tmp_path, f"{FIT}/flat_predictions.tsv")
    rows = predict(tmp_path / "results/model.vistax", *(row["path"] for row in scored))[1]
    assert [row["category"] for row in rows] == [row["predicted"] for row in scored]
    assert [r["score"] for r in rows] == [
        r["score"] for r in result(tmp_path, "model_predictions.tsv")
    ]
    assert set(planned(tmp_path, *targets, images=small_images, keep=0.9)) == {
        "model",
        "model_test",
    }


@pytest.mark.slow
def test_a_model_of_own_vectors_searches_as_its_curve_says(tmp_path, predict):
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(200), 14)
    means = np.repeat(rng.normal(size=(20, 400)), 10, axis=0) + 0.5 * rng.normal(size=(200, 400))
    vectors = means[labels] + 2 * rng.normal(size=(len(labels), 400))
    np.savez(tmp_path / "v.npz", vectors=vectors, labels=labels, names=np.arange(2800).astype(str))
    config = {"features": "precomputed", "vectors": tmp_path / "v.npz", "ntrain": 10, "keep": 0.95}
    config["classifier"] = "svm"
    snakemake(tmp_path, "results/model_accuracy.tsv", "results/search_curve.tsv", **config)
    (chosen,) = [row for row in result(tmp_path, "search_curve.tsv") if row["chosen"] == "1"]
    assert float(chosen["classifiers_per_image"]) < 100
    (figures,) = result(tmp_path, "model_accuracy.tsv")
    assert all(figures[key] == chosen[key] for key in ("strategy", "setting", "accuracy"))
    (usual,) = [r for r in result(tmp_path, "reliability.tsv") if r["confidence"] == "0.95"]
    assert float(usual["not_wrong"]) > 0.94
    model = tmp_path / "results/model.vistax"
    answers = {row["path"]: row["category"] for row in predict(model, tmp_path / "v.npz")[1]}
    assert all(
        answers[r["path"]] == r["predicted"] for r in result(tmp_path, "model_predictions.tsv")
    )
    assert "using the whole model" in predict(model, tmp_path / "v.npz", "--keep", 1)[2]


def test_the_workflow_and_the_estimator_fit_one_model_to_every_row(tmp_path):
    """The categories are uneven, down to one row, and the vectors have a large common offset."""
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.repeat(list("abcdefg"), [30, 14, 9, 5, 3, 2, 1]))
    means = dict(zip("abcdefg", rng.normal(size=(7, 130)), strict=True))
    vectors = 40 + np.array([means[label] for label in labels]) + 3 * rng.normal(size=(64, 130))
    np.savez(tmp_path / "v.npz", vectors=vectors, labels=labels)
    config = {"features": "precomputed", "vectors": tmp_path / "v.npz"}
    snakemake(tmp_path, "results/model_accuracy.tsv", ntrain=None, ntest="auto", **config)
    TaxonomyClassifier(settings={"trials": 1}).fit(vectors, labels).save(tmp_path / "own.vistax")
    ours, theirs = (dict(np.load(tmp_path / n)) for n in ("results/model.vistax", "own.vistax"))
    assert json.loads(str(ours.pop("manifest")))["settings"]["images"] == 64
    assert len(ours["trained_on"]) == 64
    for name, array in ours.items():
        if array.dtype.kind == "f":
            np.testing.assert_allclose(array, theirs[name], atol=1e-4, rtol=1e-4, err_msg=name)
        else:
            np.testing.assert_array_equal(array, theirs[name], err_msg=name)
    predictions = result(tmp_path, "model_predictions.tsv")
    recalls = [
        np.mean([r["predicted"] == k for r in predictions if r["category"] == k]) for k in "abcdef"
    ]
    assert float(result(tmp_path, "model_accuracy.tsv")[0]["accuracy"]) == pytest.approx(
        np.mean(recalls), abs=1e-6
    )
    assert len(predictions) == 63 and np.mean(recalls) < 1
    lines = " ".join(closing_lines(tmp_path / "results"))
    assert f"(normalise={ours['vocabulary_method']})" in lines
    assert "7 categories from 64 images" in lines
    assert "Could not be tested, for lack of distinct images: g." in lines


def test_the_summary_says_why_a_category_is_untested():
    images = [{"category": "a", "role": ""}, {"category": "b", "role": "confirmed"}]
    assert why_untested({"a", "b"}, images, {"measured_on": "test images"}) == [
        "Could not be tested, for lack of test images: a.",
        "Could not be tested, as images from vistax label are only learned from: b.",
    ]
