"""A model of a collection with a long tail: its accuracy, probabilities, promise and speed."""

import os

import numpy as np
from field_sets import field_set, trained
from harness import print_table, snakemake, started, timed
from PIL import Image
from sklearn.metrics import roc_auc_score
from uneven import long_tail

from vistax.arrays import read_archive
from vistax.classify.held_out import CrossValidation
from vistax.collection.dataset.labelled import Dataset
from vistax.features.extract import extract
from vistax.machine import cores
from vistax.model.calibration import Calibration
from vistax.model.fold_trees import FoldTrees
from vistax.model.promise import contains
from vistax.search.predictor import Predictor
from vistax.taxonomy.methods import build_tree
from vistax.taxonomy.tree import Tree

# The features, and then the arguments of `long_tail`.
CASES = {
    "dinov2": ("dinov2", "caltech256", 216, 40, 30),
    "spm": ("spm", "caltech256", 216, 40, 30),
    "omniglot": ("spm", "omniglot", 216, 40, 10),
}
SEED = 1  # of a draw that had no part in choosing any default
BINS = 15  # of the calibration error
TIMED, TURN = 256, 32  # images; those that each contender takes in its turn


def information(sizes, categories):
    """Of answers that hold so many categories: 1 for a single one, and 0 for `unknown`."""
    return np.mean(1 - np.log(sizes) / np.log(categories))


def measures(answers, case, categories):
    known, strangers = answers[: len(case.truth)], answers[len(case.truth) :]
    right = np.array([each.categories[0] for each in known]) == np.array(case.truth)
    stated = np.array([each.probabilities[0] for each in known])
    gaps = np.bincount(np.minimum(stated * BINS, BINS - 1).astype(int), stated - right)
    sizes = np.array([len(each.members) or categories for each in known])
    pairs = zip(known, case.truth, strict=True)
    return {
        "accuracy": right.mean(),
        "expected calibration error": np.abs(gaps).sum() / len(known),
        "not wrong": np.mean([not each.members or true in each.members for each, true in pairs]),
        "one category": np.mean(sizes == 1),
        "at most 8 categories": np.mean(sizes <= 8),
        "information": information(sizes, categories),
        "AUC of familiarity": roc_auc_score(
            np.arange(len(answers)) < len(known), [each.familiarity for each in answers]
        ),
        "other categories' images called unknown": np.mean([not s.members for s in strangers]),
    }


def empty_files(folder):
    """Plain pictures and noise, none of which is among those that a model is shown."""
    rng = np.random.default_rng(1)
    colours = (20, 20, 20), (250, 250, 245), (160, 160, 160), (200, 30, 30), (90, 140, 220)
    pictures = [np.full((200, 260, 3), colour) for colour in colours]
    pictures += [rng.integers(256, size=shape) for shape in ((300, 400, 3), (64, 64, 3), (99, 150))]
    pictures += [rng.normal(128, spread, (200, 200, 3)).clip(0, 255) for spread in (20, 60)]
    for number, pixels in enumerate(pictures):
        Image.fromarray(pixels.astype(np.uint8)).save(path := folder / f"{number}.png")
        yield path


def both_answers(model, full, paths):
    """The answers of each, and the full-size vectors."""
    settings, vocabulary = full.saved.settings, full.saved.vocabulary
    vectors = np.array(list(extract(settings["features"], settings, vocabulary, paths, cores())))
    return (
        list(model.predict(paths, threads=cores())),
        list(full.answers(paths, vectors)),
    ), vectors


def in_turns(model, full, paths):
    """The CPU seconds of each on one thread, for a sample of the files."""
    sample, seconds = np.random.default_rng(0).permutation(paths)[:TIMED], np.zeros(2)
    list(model.predict(sample[:1])), list(full.predict(sample[:1]))  # loads and compiles
    for first in range(0, len(sample), TURN):
        part = sample[first : first + TURN]
        seconds += [timed(list, each.predict(part))[0] for each in (model, full)]
    return seconds


def other_trees(full, run, images, test, truth):
    """The same scores, with the promise set in a random tree, and in one with no groups."""
    count, training = len(images.names), np.load(run / "vectors/train.npy")
    held_out = CrossValidation.from_arrays(read_archive(next(run.glob("*/held_out.npz"))))
    affinity, rng = np.zeros((count, count)), np.random.default_rng(0)
    is_inside, found = full.last_stage.find(training).is_inside, full.last_stage.find(test)
    trees = {
        "a random tree": build_tree("random", affinity, images.names, rng, {"branches": 2}),
        "only abstaining": Tree(images.names, (*[()] * count, tuple(range(count)))),
    }
    for name, tree in trees.items():
        everywhere = FoldTrees(np.zeros(len(training), int), [tree])
        calibration = Calibration.fit(held_out, is_inside, everywhere, images.sizes)
        nodes = calibration.judge(found.candidates, found.is_inside, tree, full.confidence).nodes
        figures = contains(tree, nodes, truth).mean(), information(tree.sizes[nodes], count)
        yield [name, *(f"{each:.3f}" for each in figures)]


def report(bench, name):
    features, collection, *shape = CASES[name]
    case, work = long_tail(bench, collection, *shape, seed=SEED), bench.work / f"long_tail_{name}"
    if name == "dinov2":  # the very model of field.py
        trained(shared := field_set(bench, "long_tail"))
        work = shared.directory
    else:
        snakemake(work, "model.vistax", images=case.folder, features=features)
    model, full = (Predictor.load(work / "results/model.vistax", keep) for keep in (None, 1))
    answers, vectors = both_answers(model, full, case.test + case.strangers)
    seconds = in_turns(model, full, case.test)
    columns = [measures(each, case, len(model.names)) for each in answers]
    empty = list(empty_files(bench.scratch))
    for column, each, spent in zip(columns, (model, full), seconds, strict=True):
        unknown = [answer.kind == "unknown" for answer in each.predict(empty)]
        column["blank and noise images called unknown"] = np.mean(unknown)
        column["speed from file to answer"] = seconds[1] / spent
    images = Dataset.read(work / "results/splits/splitnone/trainall.tsv")
    print_table(
        f"{bench.title(collection)}, {features}: {len(images):,} training images of "
        f"{len(images.names)} categories, at a confidence of 0.95. The default is {model.option}.",
        ["", "the default", "`--keep 1`"],
        [[key, *(f"{column[key]:.3f}" for column in columns)] for key in columns[0]],
    )
    run, truth = next(work.glob("results/runs/*/splitnone/ntrainall")), case.truth
    test, truth = vectors[: len(truth)], np.searchsorted(images.names, truth)
    rows = other_trees(full, run, images, test, truth)
    print_table("With `--keep 1`, in other trees.", ["", "not wrong", "information"], rows)


if __name__ == "__main__":
    with started(__doc__) as bench:
        for name in os.environ.get("BENCH_CASES", " ".join(CASES)).split():
            report(bench, name)
