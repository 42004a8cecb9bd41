"""Answers from early stages. The network is a tiny one with random weights, or simulated."""

import os
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from planted import tree_of
from test_dinov2 import blotches, cached  # noqa: F401
from workflows import result, snakemake

from vistax.classify.folds import Folds
from vistax.classify.held_out import CrossValidation, HeldOut
from vistax.classify.training_set import kind_of
from vistax.collection.dataset.labelled import Dataset
from vistax.encoders.views import View
from vistax.evaluation.accuracy import Evaluation
from vistax.indexes.options import SearchOptions
from vistax.model.assembly import Fitted
from vistax.model.early_stages import _lowest_threshold, fit_early_stages
from vistax.model.file import read_model, write_model
from vistax.model.fold_trees import FoldTrees
from vistax.model.probabilities import Softmax
from vistax.model.validated import fit_and_validate
from vistax.search.predictor import Predictor
from vistax.settings.model import Settings


def dataset(labels):
    return Dataset.of([{"path": str(k), "category": f"c{n:02}"} for k, n in enumerate(labels)])


@cache
def simulated(noise_of_small, classifier="cosine"):
    """Each image has its own difficulty, and a smaller picture adds noise to its vector."""
    rng = np.random.default_rng(0)
    means = rng.normal(size=(40, 64))

    def draw(labels):
        difficulty = rng.uniform(0.3, 3, (len(labels), 1))
        full = means[labels] + difficulty * rng.normal(size=(len(labels), 64))
        noises = {None: 0, 154: noise_of_small / 2, 84: noise_of_small}
        seen = {side: full + noise * rng.normal(size=full.shape) for side, noise in noises.items()}
        return {
            side: (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)
            for side, rows in seen.items()
        }

    labels, truth = np.repeat(np.arange(40), 30), np.repeat(np.arange(40), 100)
    seen, test = draw(labels), draw(truth)
    settings = Settings(trials=1).model_dump() | {
        "classifier": classifier,
        "features": "precomputed",
    }
    settings |= {"match": [("linear", None)], "keep": 0.98}
    full = seen.pop(None)
    training = kind_of(classifier).from_vectors(dataset(labels), full, settings, rng)
    training, flat, held_out = fit_and_validate(training, Folds.of(training))

    def vectors_of(views):
        return seen[views[0].side], -seen[views[0].side][:2]

    early, searches = fit_early_stages(training, held_out, (View(),), vectors_of, 0.98)
    tree = tree_of(means, training.images.names)
    trees = FoldTrees(np.zeros(len(labels), int), [tree])
    saved = Fitted(training, full, flat, held_out, searches, tree, trees, early).saved(
        settings, {}, {}
    )
    return SimpleNamespace(saved=saved, images=dataset(truth), test=test)


def evaluated(case, keep=None, saved=None, asked=None):
    def vectors_of(views, rows):
        if asked is not None and not views:
            asked.extend(rows)
        return case.test[views[0].side if views else None][rows]

    return Evaluation.on_test_images(Predictor(saved or case.saved, keep), case.images, vectors_of)


def share_at_full_size(case, keep=None):
    evaluated(case, keep, asked=(asked := []))
    return len(asked) / 4000


@pytest.mark.parametrize("classifier", ["cosine", "blend"])
def test_keep_and_the_promise_hold_on_new_images(classifier):
    case = simulated(1, classifier)
    full, quick = (evaluated(case, keep).accuracy()["accuracy"] for keep in (1, 0.98))
    assert 0.6 < full < 0.97 and quick >= 0.98 * full
    assert share_at_full_size(case) < 0.4 and share_at_full_size(case, 1) == 1
    for row in evaluated(case).reliability():
        assert row["not_wrong"] > row["confidence"] - 0.02


def test_probabilities_stay_calibrated():
    rows = evaluated(simulated(1)).predictions()
    right = np.array([row["predicted"] == row["category"] for row in rows])
    stated = np.array([row["probability"] for row in rows])
    errors = np.bincount((stated * 9.99).astype(int), stated - right)
    assert np.abs(errors).sum() / len(rows) < 0.04


def test_stages_that_say_nothing_answer_nothing():
    assert share_at_full_size(simulated(60)) > 0.97


def test_the_file_keeps_the_stages(tmp_path):
    case = simulated(1)
    write_model(case.saved, tmp_path / "model.vistax")
    reopened = evaluated(case, saved=read_model(tmp_path / "model.vistax"))
    assert reopened.predictions() == evaluated(case).predictions()


@pytest.mark.slow
def test_the_workflows_model_answers_files_as_it_was_measured(cached, tmp_path):  # noqa: F811
    rng = np.random.default_rng(0)
    for category, number in np.ndindex(4, 100):
        tint = 90 + 60 * np.eye(4)[category, :3] + rng.normal(0, 12, 3)
        pixels = tint + 0.3 * (blotches(48, 48, 100 * category + number) - 128.0)
        (folder := tmp_path / "images" / f"tint{category}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / f"{number}.png")
    config = {"features": "dinov2", "ntrain": 80, "ntest": 20, "keep": 0.9, "duplicate_match": 1}
    targets = "results/model_accuracy.tsv", "results/speed_curve.pdf"
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    snakemake(tmp_path / "work", *targets, env=offline, images=tmp_path / "images", **config)
    (chosen,) = [r for r in result(tmp_path / "work", "speed_curve.tsv") if r["chosen"] == "1"]
    assert chosen["setting"].startswith("sizes")
    assert chosen["accuracy"] == result(tmp_path / "work", "model_accuracy.tsv")[0]["accuracy"]

    model = Predictor.load(tmp_path / "work/results/model.vistax")
    measured = result(tmp_path / "work", "model_predictions.tsv")
    answers = list(model.predict([row["path"] for row in measured], threads=2))
    for answer, row in zip(answers, measured, strict=True):
        assert (answer.categories[0], answer.answer) == (row["predicted"], row["answer"])
        assert answer.probabilities[0] == pytest.approx(float(row["probability"]), abs=2e-4)
    assert [next(model.predict([each.path])) for each in answers[::8]] == answers[::8]
    Image.new("RGB", (300, 200), "white").save(tmp_path / "blank.png")
    assert next(model.predict([tmp_path / "blank.png"])).kind == "unknown"


def test_each_way_to_classify_is_named_by_the_first_round_keep_that_chooses_it():
    flat = SearchOptions.flat_alone(10).options[0]
    ways = [flat._replace(strategy="sizes", share=s, speed=v) for s, v in ((0.993, 2), (0.961, 3))]
    searches = SearchOptions([flat, *ways], {}, {})
    assert [searches.keep_for(option, 0.985) for option in searches.options] == [1, 0.985, 0.95]


def test_easy_held_out_images_do_not_let_an_early_stage_answer_doubtful_ones():
    """One image in a hundred is wrong, at probabilities from 0.5 to 1."""
    stated = np.append(np.full(990, 0.999), np.linspace(0.5, 0.95, 10))
    scores = np.log(np.column_stack([stated, 1 - stated]))
    categories, labels = np.tile([0, 1], (1000, 1)), np.zeros(1000, int)
    categories[990:] = [1, 0]
    held_out = CrossValidation.of_random_folds(HeldOut(np.arange(1000), labels, categories, scores))
    assert 0.84 < _lowest_threshold(held_out, Softmax(1, 1, 0), 2) < 0.91
