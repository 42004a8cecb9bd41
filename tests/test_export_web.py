"""Exported models on a second runtime: onnxruntime-web, in Chromium.

Set ONNXRUNTIME_WEB to the folder `dist` of that npm package, as .ci/steps/tests.sh does.
"""

import json
import os
import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import numpy as np
import pytest
from browser import chromium  # noqa: F401
from exporting import clusters, exported, model_of_pictures, new_pictures, saved_as_files
from test_dinov2 import cached  # noqa: F401
from test_released_dinov2 import RELEASED
from workflows import ROOT

from vistax.estimators import TaxonomyClassifier

RUNTIME = os.environ.get("ONNXRUNTIME_WEB")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not RUNTIME, reason="ONNXRUNTIME_WEB is unset")]
PAGE = '<!doctype html><link rel="icon" href="data:,"><script src="ort/ort.wasm.min.js"></script>'
LOAD = """
const session = await ort.InferenceSession.create("model.onnx");
const facts = await (await fetch("model.onnx.json")).json();
const found = [];
"""
PICTURES = """
for (const name of inputs) {
  found.push(await classify(session, facts, await (await fetch(name)).blob()));
}
"""
VECTORS = """
for (const row of inputs) {
  const outputs = await session.run({ vector: new ort.Tensor(facts.input.split(" ")[1], row) });
  found.push([...outputs.probabilities.data, ...outputs.familiarity.data]);
}
"""


@pytest.fixture
def in_browser(chromium, tmp_path):  # noqa: F811
    """Runs a script on the model in the test's folder, and gives what it `found`."""
    (tmp_path / "ort").symlink_to(Path(RUNTIME).absolute())
    (tmp_path / "index.html").write_text(PAGE)

    def run(script, inputs):
        chromium.get(f"http://127.0.0.1:{server.server_port}/index.html")
        chromium.set_script_timeout(300)
        whole = f"return (async (inputs) => {{ {LOAD} {script} return found; }})(arguments[0])"
        return chromium.execute_script(whole, inputs)

    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield run
        server.shutdown()
    assert chromium.get_log("browser") == []


@pytest.mark.usefixtures("cached")
@pytest.mark.parametrize("released", [False, True])
def test_the_docs_function_answers_as_onnx_runtime_does(released, in_browser, tmp_path):
    """A blend in 8 bits with both framings, and a released model in float32 with a clutter gate."""
    model, tolerance = RELEASED / "format3_gate.vistax", 0.002
    if not released:
        views = ["pad224", "crop84@90"]
        model, tolerance = model_of_pictures(tmp_path, views=views, layers=True), 0.05
    pictures = new_pictures()
    expected = exported(model, tmp_path, pictures)
    facts = json.loads((tmp_path / "model.onnx.json").read_text())
    [caller] = re.findall(r"```js\n(.*?)```", (ROOT / "docs/export.md").read_text(), re.DOTALL)
    found = in_browser(caller + PICTURES, [p.name for p in saved_as_files(pictures, tmp_path)])

    names = np.array(facts["names"])[expected["probabilities"].argmax(axis=1)].astype(object)
    names[expected["familiarity"] < facts["unknown_below"]] = "unknown"
    assert [each["name"] for each in found] == list(names) and len(set(names)) > 4
    probabilities = [each["probability"] for each in found]
    np.testing.assert_allclose(probabilities, expected["probabilities"].max(axis=1), atol=tolerance)


@pytest.mark.parametrize(
    ("classifier", "normalise", "offset"),
    [("blend", "columns", 1.7e9), ("lda", "rows", 0), ("svm", "auto", 0), ("tan", "whole", 0)],
)
def test_a_model_of_vectors_runs_too(classifier, normalise, offset, in_browser, tmp_path):
    training, labels, new = clusters(histograms=classifier == "svm")
    if offset:
        training, new = (each.astype(float) + offset for each in (training, new))
    fitted = TaxonomyClassifier(classifier, normalise=normalise).fit(training, labels)
    fitted.save(tmp_path / "model.vistax")
    expected = np.column_stack([*exported(tmp_path / "model.vistax", tmp_path, new).values()])
    np.testing.assert_allclose(in_browser(VECTORS, new.tolist()), expected, atol=1e-3)
