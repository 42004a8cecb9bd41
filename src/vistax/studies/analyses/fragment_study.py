"""Vidal-Naquet and Ullman's comparison, on one object against the background: fragments against
wavelets, and a linear SVM against tree-augmented Bayes, as the number of features grows."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np

from vistax.classify import svm, tan
from vistax.classify.methods import ClassifierSettings
from vistax.classify.metrics import accuracy
from vistax.classify.model import Learner
from vistax.collection.dataset.splits import Split, count_images
from vistax.errors import UserError
from vistax.features.baselines import fragments, wavelets
from vistax.features.baselines.information import signs
from vistax.features.methods import Vocabulary
from vistax.studies.analyses.stage_settings import StudySettings

FEATURE_COUNTS = (1, 2, 4, 8, 16, 32, 64, 168, 400)  # the paper chose 168
MAX_TRAINING, MAX_TEST = 200, 1000  # images of each class

Row = Mapping[str, str]
Table = list[dict[str, Any]]


def divide(rows: Sequence[Row], seed: int, split: str) -> tuple[list[Row], list[Row]]:
    """Training and test images. Both classes train on half as many as the smaller has, or on as
    many as a given split allows."""
    counts = count_images(rows).values()
    ntrain = min(MAX_TRAINING, *(roles.get("train", roles.get("", 0) // 2) for roles in counts))
    if len(counts) < 2 or ntrain < 1:
        raise UserError("The object and the background each need a training and a test image.")
    division = Split(ntrain, seed, split)
    return division.training(rows, ntrain), division.test(rows, MAX_TEST)


def compare(
    pictures: np.ndarray,
    labels: np.ndarray,
    train_count: int,
    settings: StudySettings,
    rng: np.random.Generator,
) -> tuple[Table, Vocabulary]:
    """The balanced accuracies, and the fragments. The first `train_count` pictures are for
    training. The object has label 1, and fragments are cut from it alone."""
    of_classifiers = cast(ClassifierSettings, settings)
    train, test = np.arange(train_count), np.arange(train_count, len(labels))
    train_labels = labels[train]
    vocabularies = {
        fragments: fragments.find(
            pictures[train], train_labels, np.flatnonzero(train_labels), settings, rng
        ),
        wavelets: wavelets.learn(lambda image: [pictures[image]], train_labels, settings, rng),
    }
    rows = []
    for feature, vocabulary in vocabularies.items():
        present = np.array([feature.encode([each], vocabulary, settings) for each in pictures]) > 0
        available = present.shape[1]
        for count in [*(count for count in FEATURE_COUNTS if count < available), available]:
            vectors = signs(present[:, :count])
            learners: dict[str, Learner] = {
                "svm": svm.Svm(vectors @ vectors.T, of_classifiers),
                "tan": tan.TreeAugmentedBayes(vectors, of_classifiers),
            }
            for name, learner in learners.items():
                answers = learner.scores(learner.fit(train, train_labels, rng), test).argmax(axis=1)
                found = {"count": count, "accuracy": round(accuracy(labels[test], answers), 6)}
                kind = feature.__name__.rpartition(".")[2]
                rows.append({"features": kind, "classifier": name, **found})
    return rows, vocabularies[fragments]


def fragment_table(chosen: Vocabulary, train: Sequence[Row], side: int) -> Table:
    return [
        {"rank": k + 1, "path": train[source]["path"], "side": side}
        | dict(zip(("top", "left", "height", "width"), chosen["box"][k], strict=True))
        | {key: round(float(chosen[key][k]), 6) for key in ("threshold", "information", "gain")}
        for k, source in enumerate(chosen["source"])
    ]
