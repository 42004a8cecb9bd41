"""Choose how to scale a user's own vectors, by cross-validation on a sample of the training rows.

An embedding's length means little, a measurement's may be all that tells two categories apart, and
columns in mixed units drown each other. Nothing in the numbers alone says which is the case.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from vistax.classify.folds import Folds, as_folds, random_fold_numbers
from vistax.classify.held_out import HeldOut
from vistax.classify.methods import can_blend
from vistax.classify.training_set import kind_of
from vistax.collection.dataset.draws import random_ranks
from vistax.collection.dataset.labelled import Dataset
from vistax.features.own_vectors.scaling import (
    COLUMNS,
    ROWS,
    WHOLE,
    Parts,
    have_unit_size,
    learn_scaling,
    scaled,
)
from vistax.model.validated import fit_and_validate, untuned

MAX_CATEGORIES, MAX_ROWS, MAX_VALUES = 50, 1500, 20_000_000  # of the sample
MIN_PER_CATEGORY = 4
MOST_MEASUREMENTS = 127  # a longer vector is more likely an embedding
# The judge is a model's default classifier, since all the classifiers of a run share its vectors.
JUDGE = {"svm_c": 10.0, "train_fraction": 1, "strip": 0, "shrinkage": "auto", "dimensions": 256}
CLEAR_GAIN = 2  # standard errors by which another scaling must beat unit size, for long vectors

RowsOf = Callable[[np.ndarray], np.ndarray]  # the vectors of the training images with these numbers


def choose_scaling(
    setting: str, rows_of: RowsOf, images: Dataset, parts: Parts, centre: bool, seed: int
) -> str:
    """The method that the setting `normalise` stands for. `centre` is for a linear kernel."""
    if setting != "auto":
        return setting
    length, rng = rows_of(np.zeros(1, int)).shape[1], images.rng(seed, "scaling")
    sample = _sample(images, min(MAX_ROWS, MAX_VALUES // length), rng)
    vectors, sampled = rows_of(sample), images.only(sample)
    are_histograms = [name for name, _ in parts] == ["intersection"]
    # The other kernels scale each vector themselves.
    if have_unit_size(vectors, parts) or not (centre or are_histograms):
        return ROWS
    are_measurements = centre and length <= MOST_MEASUREMENTS
    methods = [COLUMNS, WHOLE, ROWS] if are_measurements else [ROWS, WHOLE] + [COLUMNS] * centre
    classifier = "blend" if can_blend(parts, length, len(sampled.names)) else "svm"
    settings: Any = JUDGE | {"classifier": classifier, "match": parts, "seed": seed}

    def judged(method: str) -> HeldOut:
        rescaled = scaled(vectors, learn_scaling(lambda: [vectors], parts, method, centre))
        training = untuned(kind_of(classifier), sampled, rescaled, settings)
        folds = Folds(as_folds(random_fold_numbers(training)), [], [])
        return fit_and_validate(training, folds).held_out.random

    found = [judged(method) for method in methods]
    if not len(found[0].rows):
        return methods[0]
    errors = 0 if are_measurements else CLEAR_GAIN
    return methods[int(np.argmax([_gain(each, found[0], errors) for each in found]))]


def _sample(images: Dataset, size: int, rng: np.random.Generator) -> np.ndarray:
    """About so many rows, shared evenly among some categories. Tiny ones are taken last."""
    shuffled = rng.permutation(len(images.names))
    usable_first = np.argsort(images.sizes[shuffled] < MIN_PER_CATEGORY, kind="stable")
    categories = shuffled[usable_first[:MAX_CATEGORIES]]
    each = max(MIN_PER_CATEGORY, size // len(categories))
    is_drawn = random_ranks(images.labels, rng) < each
    return np.flatnonzero(is_drawn & np.isin(images.labels, categories))


def _gain(new: HeldOut, usual: HeldOut, standard_errors: float) -> float:
    """In the accuracy of the average category, less so many standard errors of that difference."""
    is_right, was_right = (each.candidates.best == each.labels for each in (new, usual))
    changes = (is_right.astype(float) - was_right) * usual.weights
    return round(float(changes.sum() - standard_errors * np.linalg.norm(changes)), 9)
