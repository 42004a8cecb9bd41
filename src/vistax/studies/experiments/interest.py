"""Three ways to tell objects from clutter. Each gives an image a score that is high for objects."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from vistax.classify.gate import Gate
from vistax.classify.model import batch_scores
from vistax.classify.scoring.timing import timed
from vistax.classify.training_set import TrainingSet
from vistax.model.gate import Clutter, with_clutter


class Detector(NamedTuple):
    scores: Callable[[np.ndarray], np.ndarray]  # from (images, length) to (images,)
    classifiers: int
    terms: int
    clutter_trained_on: int


def multiclass(objects: TrainingSet, clutter: Clutter, rng: np.random.Generator) -> Detector:
    """Clutter is one more category, and the score is the best other category's lead over it."""
    both = with_clutter(objects, clutter)
    # Not `both.fit`, which would even out the extra clutter whose effect is being measured.
    model = both.learner.fit(np.arange(len(both.images)), both.images.labels, rng)
    engine = both.engine()
    scorer = engine.compile(model)

    def scores(vectors: np.ndarray) -> np.ndarray:
        parts = batch_scores(engine, scorer, vectors)
        return np.concatenate([part[:, :-1].max(axis=1) - part[:, -1] for part in parts])

    return Detector(scores, len(model.bias), len(model.terms), len(clutter.rows))


def compare_detectors(
    objects: TrainingSet,
    clutter: Clutter,
    gate: Gate,
    vectors: np.ndarray,
    rng: np.random.Generator,
) -> tuple[dict[str, np.ndarray], list[dict[str, Any]]]:
    """Each detector's scores for the test `vectors`, and a row of its costs."""
    ntrain = int(np.median(objects.images.sizes))  # as much clutter as a usual category has
    few = Clutter(clutter.rows[:ntrain], clutter.vectors[:ntrain])
    detectors = {
        "two_class": Detector(gate.scores, 1, len(gate.model.terms), len(clutter.rows)),
        "multiclass": multiclass(objects, few, rng),
        "multiclass_more_clutter": multiclass(objects, clutter, rng),
    }
    measured = timed([detector.scores for detector in detectors.values()], vectors)
    scores, speeds = zip(*measured, strict=True)
    costs: list[dict[str, Any]] = [
        {
            "detector": name,
            "clutter_trained_on": detector.clutter_trained_on,
            "classifiers_per_image": detector.classifiers,
            "kernels_per_image": detector.terms if objects.uses_kernel else 0,
            "images_per_second": speed,
            "relative_time": round(speeds[0] / speed, 3),
        }
        for (name, detector), speed in zip(detectors.items(), speeds, strict=True)
    ]
    return dict(zip(detectors, scores, strict=True)), costs
