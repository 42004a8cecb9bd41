"""Accuracy, and what the cascade saves, when only some of the categories exist."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from vistax.cascade.descent import Cascade, thresholds
from vistax.cascade.levels import Level, fit_level
from vistax.cascade.speed import measure_speeds
from vistax.classify.metrics import accuracy
from vistax.classify.training_set import TrainingSet
from vistax.studies.experiments.stage_settings import CountSettings
from vistax.taxonomy.learning import learn_taxonomy

USUAL_COUNTS = [step * 10**power for power in range(7) for step in (2, 5, 10)]
MIN_TIMED = 1024  # a smaller batch would time Python's calls and not the classifiers


def category_counts(asked: Sequence[int], categories: int) -> list[int]:
    if asked:
        return sorted({min(count, categories) for count in asked})
    return [count for count in USUAL_COUNTS if count < 0.8 * categories] + [categories]


def draw_rows(
    training: TrainingSet,
    vectors: np.ndarray,
    truth: np.ndarray,
    settings: CountSettings,
    rng: np.random.Generator,
) -> Iterator[dict[str, Any]]:
    """Shuffle the categories once, and give a row for the first 2, the first 5, and so on."""
    ranks = rng.permutation(len(training.images.names))
    counts = category_counts(settings["ncat"], len(ranks))
    for count, own_rng in zip(counts, rng.spawn(len(counts)), strict=True):
        rows, tested = (np.flatnonzero(ranks[k] < count) for k in (training.images.labels, truth))
        if len(tested):
            test = vectors[tested], (np.cumsum(ranks < count) - 1)[truth[tested]]
            yield {"ncat": count} | _flat_and_cascade(training.only(rows), *test, settings, own_rng)


def _flat_and_cascade(
    training: TrainingSet,
    vectors: np.ndarray,
    truth: np.ndarray,
    settings: CountSettings,
    rng: np.random.Generator,
) -> dict[str, Any]:
    """The main job on these categories alone. Not even the tree knows of the others."""
    flat, labels = training.fit(rng), training.images.labels
    tree = learn_taxonomy(training, "spectral", settings, lambda *_, **__: rng)
    levels: list[Level] = []
    for depth in range(1, settings["depth"] + 1):
        above = levels[-1] if levels else None
        levels.append(fit_level(training.learner, labels, tree, depth, above, rng))
    cascade = Cascade(training.engine(), tree, flat, levels)
    needed = thresholds(tree, levels, settings["ncat_leakage"])

    everywhere, searched = (cascade.classify(vectors, each) for each in ({}, needed))
    enough = np.tile(vectors, (-(-MIN_TIMED // len(truth)), 1))
    flat_speed, speeds = measure_speeds(cascade, [needed], enough)
    return {
        "accuracy": round(accuracy(truth, everywhere.categories), 6),
        "cascade_accuracy": round(accuracy(truth, searched.categories), 6),
        "leakage": settings["ncat_leakage"],
        "depth": settings["depth"],
        "classifiers_per_image": round(cascade.cost(searched, needed)["classifiers_per_image"], 4),
        "speed_up": round(float(speeds[0, -1]) / flat_speed, 3),
    }
