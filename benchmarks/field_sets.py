"""The field collections, and what vistax's defaults give on each.

A set's figures and its test images' vectors are kept in the work folder, for other benchmarks.
"""

import json
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import timed, vistax
from uneven import long_tail

from vistax.classify.flat import Candidates
from vistax.features.embedding import as_recorded
from vistax.features.network import Batch
from vistax.machine import cores
from vistax.search.predictor import Chunk, Predictor
from vistax.search.stages import Findings

# Each with the mix that suits its test part.
MIXES = {
    "hands": "equal",
    "plankton": "collection",
    "groceries": "equal",
    "solar": "collection",
    "long_tail": "equal",
}
LONG_TAIL = ("caltech256", 216, 40, 30, 1)  # the draw of long_tail.py
AT_ONCE = 64


class FieldSet(NamedTuple):
    name: str
    train: Path
    test: list[str]
    truth: list[str]
    directory: Path  # where it is trained


def chosen_sets(bench):
    for name in os.environ.get("BENCH_CASES", " ".join(MIXES)).split():
        yield field_set(bench, name)


def field_set(bench, name):
    directory = bench.work / f"field_{name}"
    if name == "long_tail":
        return FieldSet(name, *long_tail(bench, *LONG_TAIL)[:3], directory)
    test = pictures(bench.images(name) / "test")
    return FieldSet(name, bench.images(name) / "train", test, labels_of(test), directory)


def pictures(folder):
    return sorted(map(str, folder.glob("*/*")))


def labels_of(paths):
    return [Path(path).parent.name for path in paths]


def kept(path, measure):
    """What `measure` gives, or gave in an earlier run with the same work folder."""
    if not path.exists():
        found = measure()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(found, indent=1))
    return json.loads(path.read_text())


def trained(case):
    """The CPU seconds of `vistax train` from an empty folder, with its report and its audit."""
    cores = ["-j", os.environ["BENCH_CORES"]] if "BENCH_CORES" in os.environ else []
    command = "train", case.train, "--directory", case.directory, *cores
    return kept(case.directory / "seconds.json", lambda: vistax(*command))


def model_of(case, **options):
    trained(case)
    return Predictor.load(case.directory / "results/model.vistax", **options)


def through_stages(model, paths, threads=1):
    """What the model finds, and its CPU seconds from the files to that. Then, untimed, the rest of
    the images go on to the last stage too, whose vectors come third."""
    settings = as_recorded(model.saved.settings, model.saved.vocabulary)
    list(model.predict(paths[:1]))  # loads the network
    seconds, found, vectors = 0, [], []
    for first in range(0, len(paths), AT_ONCE):
        decoding, batch = timed(Batch, paths[first : first + AT_ONCE], settings, threads)
        finding, own = timed(model.find, batch.readable, batch.vectors)
        seconds, found = seconds + decoding + finding, [*found, own]
        vectors.append(batch.vectors(model.last_stage.stage.views, batch.readable))
    return Findings.join(found), seconds, np.vstack(vectors)


def accuracies(guesses, truth):
    """The share of the images that are right, and the average category's."""
    right, labels = np.array(guesses) == np.array(truth), np.unique(truth, return_inverse=True)[1]
    return float(right.mean()), float(np.mean(np.bincount(labels, right) / np.bincount(labels)))


def figures_of(answers, truth):
    accuracy, balanced = accuracies([each.categories[0] for each in answers], truth)
    pairs = zip(answers, truth, strict=True)
    return {
        "accuracy": accuracy,
        "balanced": balanced,
        "probability": float(np.mean([each.probabilities[0] for each in answers])),
        "not_wrong": float(
            np.mean([not each.members or true in each.members for each, true in pairs])
        ),
        "one_category": float(np.mean([each.kind == "category" for each in answers])),
        "unknown": float(np.mean([each.kind == "unknown" for each in answers])),
    }


def tested(case):
    """By each mix, the figures on the test part. Writes `test.npz`, a file of the last stage's
    vectors."""

    def measure():
        model = model_of(case)
        found, seconds, vectors = through_stages(model, case.test)
        np.savez(case.directory / "test.npz", vectors=vectors, names=case.test, labels=case.truth)
        figures = {}
        for mix in ("equal", "collection"):
            quick, full = (Predictor(model.saved, keep, mix=mix) for keep in (None, 1))
            judging, answers = timed(list, quick.answers_to([Chunk(case.test, found)]))
            figures[mix] = figures_of(answers, case.truth)
            figures[f"{mix}, keep 1"] = figures_of(
                list(full.answers(case.test, vectors)), case.truth
            )
        return figures | {"seconds_an_image": (seconds + judging) / len(case.test)}

    return kept(case.directory / "tested.json", measure)


def pool_of(bench, case):
    """For a set with a folder `pool/`: its paths, their labels, what the model finds for them by
    default, and their vectors in its last stage. Writes `pool.npz`, a file of those vectors."""
    file, paths = case.directory / "pool.npz", pictures(bench.images(case.name) / "pool")
    if not file.exists():
        found, _, vectors = through_stages(model_of(case), paths, cores())
        arrays = found.candidates._asdict() | {"is_inside": found.is_inside}
        np.savez(case.directory / "pool_findings.npz", **arrays)
        np.savez(file, vectors=vectors, names=paths, labels=labels_of(paths))
    arrays = np.load(case.directory / "pool_findings.npz")
    candidates = Candidates(arrays["categories"], arrays["scores"])
    found = Findings(candidates, candidates, arrays["is_inside"], np.zeros(len(paths)))
    return paths, labels_of(paths), found, np.load(file)["vectors"]
