"""A classifier of all the training images, with their scores while they were held out."""

from dataclasses import replace
from typing import Any, NamedTuple

from vistax.classify.folds import Folds
from vistax.classify.held_out import CANDIDATES, CrossValidation, cross_validate
from vistax.classify.model import Model
from vistax.classify.training_set import OnLandmarks, TrainingSet
from vistax.collection.dataset.labelled import Dataset


class Validated(NamedTuple):
    training: TrainingSet  # a blend's is tuned
    flat: Model
    held_out: CrossValidation


def untuned(
    kind: type[TrainingSet], images: Dataset, vectors: Any, settings: Any, split: int = 0
) -> TrainingSet:
    """A training set from its vectors, with the random draws that the workflow makes."""
    rng = images.rng(settings["seed"], "basis", split)
    return replace(kind.from_vectors(images, vectors, settings, rng), split=split)


def fit_and_validate(training: TrainingSet, folds: Folds) -> Validated:
    if isinstance(training, OnLandmarks):
        from vistax.classify.blend_tuning import SHORTLISTED, tune_blend
        from vistax.classify.offsets import with_offsets

        tuned, flat, held_out = tune_blend(training, folds, SHORTLISTED)
        flat, held_out = with_offsets(flat, held_out, folds)
        # The candidates are cut only now, so that they are the best ones, as a new image's are.
        return Validated(
            tuned, flat, CrossValidation(*(each.first(CANDIDATES) for each in held_out))
        )
    return Validated(training, training.fit(training.rng("flat")), cross_validate(training, folds))
