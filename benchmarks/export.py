"""Exported models of field collections beside `vistax predict`: answers, size and time.

Each is tried on a seeded subset of its test images, which the file and vistax take in turn.
"""

import json
import os
import re
import sys
from contextlib import chdir

import numpy as np
from field_sets import MIXES, field_set, model_of
from harness import cpu_seconds, print_table, started, timed, vistax
from PIL import Image

from vistax.encoders.onnx_session import open_session
from vistax.model.export import export_onnx
from vistax.workflow.bundle import ROOT

IMAGES = {"plankton": 400, "groceries": 300}


def measured(case, folder):
    mix, model = MIXES[case.name], case.directory / "results/model.vistax"
    predictor = model_of(case, keep=1, mix=mix)
    graph, beside = export_onnx(model, folder / "model.onnx", mix)
    facts, session = json.loads(beside.read_text()), open_session(graph.read_bytes())

    def exported(path):
        with Image.open(path) as image:
            pixels = np.asarray(image.convert("RGB"))
        return session.run(["probabilities", "familiarity"], {"image": pixels})

    def predicted(path):
        return next(predictor.predict([path]))

    rows = np.random.default_rng(0).permutation(len(case.test))[: IMAGES[case.name]]
    paths, truth = np.array(case.test)[rows].tolist(), np.array(case.truth)[rows]
    exported(paths[0]), predicted(paths[0])  # the first image loads vistax's network
    turns = [(*timed(exported, path), *timed(predicted, path)) for path in paths]
    their_seconds, outputs, our_seconds, own = zip(*turns, strict=True)
    each = np.mean(their_seconds), np.mean(our_seconds)
    chances, familiarity = map(np.array, zip(*outputs, strict=True))
    theirs = np.array(facts["names"])[chances.argmax(axis=1)]
    ours = np.array([answer.categories[0] for answer in own])
    right = [np.mean(each == truth) for each in (theirs, ours)]
    of_ours = chances[np.arange(len(ours)), [facts["names"].index(name) for name in ours]]
    apart = np.abs(of_ours - [answer.probabilities[0] for answer in own])
    is_unfamiliar = np.array([answer.reason == "unfamiliar" for answer in own])

    [caller] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/export.md").read_text(), re.DOTALL)
    with chdir(folder):
        starts = [
            cpu_seconds([sys.executable, "-c", caller, paths[0]]),
            vistax("predict", model, paths[0], "--keep", 1),
        ]
    return {
        "test images used": f"{len(rows)} of {len(case.test):,}",
        "views": ", ".join(facts["views"]),
        "the same category as `--keep 1`": f"{np.mean(theirs == ours):.3f}",
        "accuracy: exported; `--keep 1`; their ratio": (
            f"{right[0]:.3f}; {right[1]:.3f}; {right[0] / right[1]:.3f}"
        ),
        "difference in that category's probability: mean; largest": (
            f"{apart.mean():.3f}; {apart.max():.3f}"
        ),
        "the same verdict on being unfamiliar": (
            f"{np.mean((familiarity < facts['unknown_below']) == is_unfamiliar):.3f}"
        ),
        "MB: exported; `model.vistax`, which lacks the network": (
            f"{graph.stat().st_size / 1e6:.0f}; {model.stat().st_size / 1e6:.0f}"
        ),
        "ms from file to answer: exported; `--keep 1`": "; ".join(
            f"{1000 * time:.0f}" for time in each
        ),
        "time over that of `--keep 1`": f"{each[0] / each[1]:.2f}",
        "s for one image in a new process: the docs' caller; `vistax predict`": "; ".join(
            f"{time:.1f}" for time in starts
        ),
    }


with started(__doc__) as bench:
    names = [name for name in os.environ.get("BENCH_CASES", "").split() or IMAGES if name in IMAGES]
    columns = [measured(field_set(bench, name), bench.scratch) for name in names]
    rows = ([key, *(column[key] for column in columns)] for key in columns[0])
    print_table("Exported models, on a subset of the test images", ["", *names], rows)
