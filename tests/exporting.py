"""Small models to export, on the tiny random network of test_dinov2.py."""

import numpy as np
import onnx
from PIL import Image
from test_dinov2 import blotches
from test_released_dinov2 import tinted

from vistax.encoders.onnx_session import open_session
from vistax.estimators import ImageFeatures, TaxonomyClassifier
from vistax.model.export import export_onnx

NAMES = ["Ähre", 'a "quote"', "c,d", "海"]
SHAPES = [(1, 1), (1, 3000), (2500, 2), (7, 5), (224, 224), (301, 257), (1300, 1700)]


def model_of_pictures(folder, classifier="blend", **features):
    numbers = [number for number in range(96) if number % 8 < len(NAMES)]
    transformer = ImageFeatures("dinov2", **features)
    vectors = transformer.fit_transform(list(map(tinted, numbers)))
    fitted = TaxonomyClassifier(classifier, match=transformer.match_)
    fitted.fit(vectors, [NAMES[number % 8] for number in numbers])
    fitted.save(folder / "model.vistax", transformer)
    return folder / "model.vistax"


def new_pictures():
    """Some like the training pictures, some in other tints, a blank one, and odd shapes."""
    odd = [blotches(*shape, seed) for seed, shape in enumerate(SHAPES)]
    return [*map(tinted, range(1000, 1016)), np.full((224, 224, 3), 128, np.uint8), *odd]


def clusters(categories=4, histograms=False):
    """Training vectors with their labels, in uneven categories; and new ones, the last far out."""
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(categories), np.resize([20, 6, 10, 6], categories))
    centres = rng.normal(size=(categories, 12))
    rows = centres[np.append(labels, np.arange(20) % categories)]
    rows = rows + rng.normal(size=rows.shape)
    rows[-1] = 30 * rng.normal(size=12)
    if histograms:
        rows = np.maximum(rows, 0) + (np.arange(12) == 0)
        rows /= rows.sum(axis=1, keepdims=True)
    return rows[:-20].astype(np.float32), labels, rows[-20:].astype(np.float32)


def saved_as_files(pictures, folder):
    paths = [folder / f"{number}.png" for number in range(len(pictures))]
    for picture, path in zip(pictures, paths, strict=True):
        Image.fromarray(picture).save(path, compress_level=0)
    return paths


def exported(model, folder, inputs, **options):
    """Each output for all the inputs, by its name, once the file has passed ONNX's checks."""
    path, _ = export_onnx(model, folder / "model.onnx", **options)
    graph = onnx.load(path)
    onnx.checker.check_model(graph, full_check=True)
    domains = {each.domain for each in (*graph.opset_import, *graph.graph.node)}
    assert domains == {""}
    session = open_session(path.read_bytes())
    rows = [session.run(None, {session.get_inputs()[0].name: each}) for each in inputs]
    names = [each.name for each in session.get_outputs()]
    return dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))
