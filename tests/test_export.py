"""An exported model answers as vistax does. Nothing here is downloaded."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import onnx
import pytest
from exporting import (
    NAMES,
    SHAPES,
    clusters,
    exported,
    model_of_pictures,
    new_pictures,
    saved_as_files,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from test_dinov2 import cached  # noqa: F401
from test_released_dinov2 import RELEASED, tinted
from workflows import ROOT

from vistax.classify.methods import CLASSIFIERS
from vistax.cli.main import main
from vistax.encoders import views
from vistax.encoders.onnx_graph import declared
from vistax.encoders.onnx_pictures import from_bytes
from vistax.encoders.onnx_session import open_session
from vistax.encoders.standard_graph import StandardGraph
from vistax.encoders.views import FRAMINGS, Decoded, View, seen_in_graph
from vistax.errors import UserError
from vistax.estimators import TaxonomyClassifier
from vistax.features.extract import extract
from vistax.features.network import DECODED_SIDE
from vistax.features.own_vectors.scaling import learn_scaling
from vistax.features.pictures import from_pictures
from vistax.model.export import export_onnx, whole
from vistax.model.file import read_model, write_model
from vistax.search.predictor import Predictor

VIEWS = [
    View(framing, side, turns)
    for framing in FRAMINGS
    for side, turns in [(224, 0), (224, 1), (84, 2), (308, 3)]
]


@pytest.fixture(scope="module")
def framing_session():
    graph = StandardGraph()
    squares = seen_in_graph(graph, from_bytes(graph, "image", DECODED_SIDE), VIEWS)
    for view, square in zip(VIEWS, squares, strict=True):
        graph.name(square, str(view))
    image = declared("image", np.uint8, ["height", "width", 3])
    outputs = [declared(str(view), np.float32) for view in VIEWS]
    return open_session(graph.model([image], outputs).SerializeToString())


def check_framing(session, height, width):
    """Noise shows a shift of a fraction of a pixel, or another kernel. It stays clear of black
    and white, where clipping would make the order of the two passes matter."""
    picture = np.random.default_rng([height, width]).integers(50, 205, (height, width, 3), np.uint8)
    decoded = next(from_pictures(Decoded, [picture], DECODED_SIDE, True, 1, None))
    for view, square in zip(VIEWS, session.run(None, {"image": picture}), strict=True):
        apart = np.abs(square.transpose(1, 2, 0) - decoded.seen(view))
        assert apart.max() <= 3 and apart.mean() < 1, (view, apart.max(), apart.mean())


@pytest.mark.parametrize("shape", [*SHAPES, (1024, 1025), (2048, 3), (5, 2048)], ids=str)
def test_a_picture_of_an_odd_shape_is_framed_as_pillow_frames_it(framing_session, shape):
    check_framing(framing_session, *shape)


@settings(max_examples=15)
@given(st.integers(1, 400), st.integers(1, 400))
def test_any_picture_is_framed_as_pillow_frames_it(framing_session, height, width):
    check_framing(framing_session, height, width)


def check_against(answers, names, found, tolerance):
    """The answers list every category."""
    expected = [dict(zip(a.categories, a.probabilities, strict=True)) for a in answers]
    expected = [[each[name] for name in names] for each in expected]
    np.testing.assert_allclose(found["probabilities"], expected, atol=tolerance)
    np.testing.assert_allclose(found["probabilities"].sum(axis=1), 1, atol=1e-5)
    # It is a rank, in which rounding may swap neighbours.
    apart = np.abs(found["familiarity"] - [answer.familiarity for answer in answers])
    assert apart.max() < 0.05 + tolerance and np.median(apart) < tolerance


@pytest.mark.usefixtures("cached")
@pytest.mark.parametrize(
    ("classifier", "features", "tolerance"),
    [
        (
            "blend",
            {"views": ["pad224", "pad224@90"], "layers": True, "precision": "float32"},
            0.005,
        ),
        ("blend", {"views": ["crop84", "crop308"], "layers": True}, 0.08),  # in 8 bits
        ("cosine", {"precision": "float32"}, 0.005),
    ],
)
def test_a_model_of_pictures_answers_as_vistax_does(classifier, features, tolerance, tmp_path):
    model, pictures = model_of_pictures(tmp_path, classifier, **features), new_pictures()
    predictor = Predictor.load(model, keep=1)
    answers = list(predictor.predict(saved_as_files(pictures, tmp_path), top=len(NAMES)))
    found = exported(model, tmp_path, pictures)
    check_against(answers, predictor.names, found, tolerance)
    assert list(found) == ["probabilities", "familiarity"]

    facts = json.loads((tmp_path / "model.onnx.json").read_text())
    inside = {each.key: each.value for each in onnx.load(tmp_path / "model.onnx").metadata_props}
    assert json.loads(inside["names"]) == facts["names"] == list(predictor.names)
    assert float(inside["unknown_below"]) == facts["unknown_below"]
    assert "Apache" in inside["licence"] and facts["input"] == "image: uint8 (height, width, 3)"
    is_unfamiliar = [answer.reason == "unfamiliar" for answer in answers]
    assert (found["familiarity"] < facts["unknown_below"]).tolist() == is_unfamiliar
    assert 0 < sum(is_unfamiliar) < len(answers)


@pytest.mark.usefixtures("cached")
@pytest.mark.parametrize("name", ["format3_sizes", "format3_gate"])
def test_a_released_model_gives_the_answers_that_its_release_gave(name, tmp_path):
    recorded = map(json.loads, (RELEASED / f"{name}.jsonl").read_text().splitlines())
    rows = [row for row in recorded if row["keep"] == 1 or "gate" in name]
    found = exported(RELEASED / f"{name}.vistax", tmp_path, [tinted(r["picture"]) for r in rows])
    facts = json.loads((tmp_path / "model.onnx.json").read_text())
    assert rows and facts["unknown_below"] == pytest.approx(0.05, abs=1e-5)
    for k, answer in enumerate(row["answer"] for row in rows):
        if "gate" in name:
            assert (found["interest"][k] < 0) == answer["is_clutter"]
        if answer["is_clutter"]:
            assert found["familiarity"][k] == 0
            assert -found["interest"][k] == pytest.approx(answer["scores"][0], abs=0.01)
        else:
            probabilities = found["probabilities"][k]
            assert facts["names"][probabilities.argmax()] == answer["categories"][0]
            assert probabilities.max() == pytest.approx(answer["probabilities"][0], abs=0.005)
            assert found["familiarity"][k] == pytest.approx(answer["familiarity"], abs=0.02)


@pytest.mark.parametrize("format", [2, 3, 4])
def test_a_released_classifier_and_its_calibration_export(format, small_images, tmp_path):
    """These are models of spm, made here into models of its vectors."""
    saved = read_model(RELEASED / f"format{format}.vistax")
    paths = list(map(str, sorted(small_images.glob("*/*"))[::6]))
    new = np.array(list(extract("spm", saved.settings, saved.vocabulary, paths)))
    scaling = learn_scaling(lambda: [new], saved.settings["match"], "whole", False)
    settings = saved.settings | {"features": "precomputed", "exact": True}
    write_model(saved._replace(settings=settings, vocabulary=scaling), tmp_path / "model.vistax")
    check_model_of_vectors(tmp_path, new)


def check_vectors(folder, training, labels, new, *classifier, mix="equal", **options):
    TaxonomyClassifier(*classifier, **options).fit(training, labels).save(folder / "model.vistax")
    check_model_of_vectors(folder, new, mix)


def check_model_of_vectors(folder, new, mix="equal"):
    np.save(folder / "new.npy", new)
    predictor = Predictor.load(folder / "model.vistax", keep=1, mix=mix)
    answers = list(predictor.predict_vectors(folder / "new.npy", top=len(predictor.names)))
    found = exported(folder / "model.vistax", folder, new, mix=mix)
    check_against(answers, predictor.names, found, 0.002)
    assert [predictor.names[k] for k in found["probabilities"].argmax(axis=1)] == [
        answer.categories[0] for answer in answers
    ]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_every_classifier_exports_with_a_vector_as_its_input(classifier, tmp_path):
    check_vectors(tmp_path, *clusters(), classifier, settings={"boost_rounds": 10})


@pytest.mark.parametrize(
    ("classifier", "match"),
    [("svm", "intersection"), ("svm", "chi_squared"), ("svm", "bhattacharyya"), ("lda", "auto")],
)
def test_histograms_export(classifier, match, tmp_path):
    data = clusters(histograms=True)
    check_vectors(tmp_path, *data, classifier, match=match, settings={"exact": True})


@pytest.mark.parametrize("normalise", ["rows", "whole", "columns"])
def test_vectors_are_scaled_inside(normalise, tmp_path):
    training, labels, new = clusters()
    new[0] = 0
    check_vectors(tmp_path, 50 * training + 7, labels, 50 * new, "lda", normalise=normalise)


def test_a_column_that_float32_cannot_hold_is_taken_in_float64(tmp_path):
    training, labels, new = clusters()
    offset = 1.7e9 * (np.arange(12) == 3)
    check_vectors(tmp_path, training + offset, labels, new + offset, "lda", normalise="columns")
    assert "float64" in json.loads((tmp_path / "model.onnx.json").read_text())["input"]


@pytest.mark.parametrize("mix", ["equal", "collection"])
@pytest.mark.parametrize("categories", [2, 30])  # more than an image has candidates
def test_the_mix_and_the_categories_beyond_the_candidates(mix, categories, tmp_path):
    check_vectors(tmp_path, *clusters(categories), "lda", mix=mix)


def test_a_classifier_that_reduces_to_axes_first(tmp_path):
    training, labels, new = clusters()
    TaxonomyClassifier("lda").fit(training, labels).save(tmp_path / "model.vistax")
    saved = read_model(tmp_path / "model.vistax")
    reduction, coef = np.linalg.qr(saved.stages[0].flat.coef)
    stage = saved.stages[0]._replace(
        flat=saved.stages[0].flat._replace(coef=coef, reduction=reduction)
    )
    write_model(saved._replace(stages=[stage]), tmp_path / "reduced.vistax")
    plain, reduced = (
        exported(tmp_path / f"{n}.vistax", tmp_path, new) for n in ("model", "reduced")
    )
    np.testing.assert_allclose(reduced["probabilities"], plain["probabilities"], atol=1e-4)


@pytest.fixture(scope="module")
def of_vectors(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "model.vistax"
    TaxonomyClassifier("lda").fit(*clusters()[:2]).save(path)
    return path


def test_a_vector_that_is_not_a_number_is_unfamiliar(of_vectors, tmp_path):
    broken = [np.full(12, value, np.float32) for value in (np.nan, np.inf)]
    assert exported(of_vectors, tmp_path, broken)["familiarity"].tolist() == [0, 0]


def refusal(capsys, *arguments):
    assert main(["export", *map(str, arguments)]) == 2
    return capsys.readouterr().err


@pytest.mark.parametrize("format", [1, 2, 3, 4])
def test_spm_is_refused_with_the_way_round_it(format, tmp_path, capsys):
    said = refusal(capsys, RELEASED / f"format{format}.vistax", tmp_path / "new/model.onnx")
    assert "spm cannot be exported, because" in said and "--features dinov2" in said
    assert not list(tmp_path.iterdir())


def test_what_else_cannot_be_exported_is_refused(of_vectors, tmp_path, capsys, monkeypatch):
    model, out = tmp_path / "model.vistax", tmp_path / "model.onnx"
    assert "one image at a time" in refusal(capsys, of_vectors, out, "--mix", "batch")
    assert "ends in .onnx" in refusal(capsys, out, of_vectors)
    assert "Cannot read the model" in refusal(capsys, model, out)
    assert "Cannot write" in refusal(capsys, of_vectors, of_vectors / "model.onnx")
    write_model(read_model(of_vectors)._replace(calibrations=[]), model)
    assert "no probabilities: train it again" in refusal(capsys, model, out)
    write_model(read_model(of_vectors)._replace(category_sizes=None), model)
    assert "use the mix equal" in refusal(capsys, model, out, "--mix", "collection")
    TaxonomyClassifier("svm", match="cityblock").fit(*clusters()[:2]).save(model)
    assert re.search("cityblock cannot be exported.*match=auto", refusal(capsys, model, out))
    monkeypatch.setattr(whole, "LARGEST", 100)
    assert "holds 2 GB" in refusal(capsys, of_vectors, out)
    assert list(tmp_path.iterdir()) == [model]


@pytest.mark.usefixtures("cached")
def test_a_framing_that_has_no_graph_is_refused(tmp_path, monkeypatch):
    monkeypatch.setitem(views.FRAMINGS, "crop", FRAMINGS["crop"]._replace(square_in_graph=None))
    with pytest.raises(UserError, match="framing crop cannot be exported"):
        export_onnx(RELEASED / "format3_sizes.vistax", tmp_path / "model.onnx")


@pytest.mark.parametrize("name", ["model.onnx", "model.onnx.json"])
def test_only_an_untouched_export_is_replaced(name, of_vectors, tmp_path, capsys):
    out, file = tmp_path / "model.onnx", tmp_path / name

    def contents():
        return {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    export_onnx(of_vectors, out)
    first = contents()
    export_onnx(of_vectors, out, "collection")
    assert contents()[name] != first[name]
    export_onnx(of_vectors, out)
    assert contents() == first and len(first) == 2
    for others in (first[name].replace(b"equal", b"Equal"), b"someone else's", b""):
        file.write_bytes(others)
        assert "move it away" in refusal(capsys, of_vectors, out)
        assert contents() == first | {name: others}
    file.unlink()
    file.symlink_to(tmp_path / "nowhere")
    assert "move it away" in refusal(capsys, of_vectors, out)


@pytest.mark.usefixtures("cached")
def test_the_command_says_how_deep_pictures_were_scaled(tmp_path, capsys):
    saved = read_model(RELEASED / "format3_sizes.vistax")
    vocabulary = saved.vocabulary | {"pixel_scale": np.array([0.0, 4095.0])}
    write_model(saved._replace(vocabulary=vocabulary), tmp_path / "model.vistax")
    assert main(["export", str(tmp_path / "model.vistax"), str(tmp_path / "model.onnx")]) == 0
    said = capsys.readouterr().out
    assert "last stage alone" in said and "4095 is 255" in said
    assert json.loads((tmp_path / "model.onnx.json").read_text())["pixel_scale"] == [0, 4095]


@pytest.mark.usefixtures("cached")
def test_the_caller_in_the_docs_runs_without_vistax(tmp_path):
    [caller] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/export.md").read_text(), re.DOTALL)
    assert len(caller.splitlines()) <= 10
    model = RELEASED / "format3_sizes.vistax"
    export_onnx(model, tmp_path / "model.onnx")
    sideways, tags = Image.fromarray(np.rot90(tinted(1001))), Image.Exif()
    tags[0x0112] = 6  # to be turned clockwise
    sideways.save(tmp_path / "sideways.png", exif=tags)
    Image.new("L", (1, 1)).save(tmp_path / "black.png")
    files = [tmp_path / "sideways.png", tmp_path / "black.png"]
    without_vistax = "import sys; sys.modules['vistax'] = sys.modules['onnx'] = None\n"
    command = [sys.executable, "-I", "-c", without_vistax + caller, *files]
    offline = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
    said = subprocess.check_output(command, cwd=tmp_path, env=offline, text=True).splitlines()
    known, unknown = Predictor.load(model, keep=1).predict(files)
    assert unknown.reason == "unfamiliar" and said[1].split()[-2] == "unknown"
    assert said[0].split()[-2] == known.categories[0]
    assert float(said[0].split()[-1]) == pytest.approx(known.probabilities[0], abs=0.002)
