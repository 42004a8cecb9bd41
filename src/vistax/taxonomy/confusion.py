"""One confusion trial: train on a few images of each category, and score a few others."""

from typing import NamedTuple

import numpy as np

from vistax.arrays import read_archive
from vistax.classify.held_out import HeldOut
from vistax.classify.model import BATCH, top_k
from vistax.classify.training_set import TrainingSet
from vistax.collection.dataset.draws import hold_out
from vistax.taxonomy.misfiled import is_misfiled, misfiled_among

TRAINED_ON = 5  # images of a category in a trial, unless `nskip` says otherwise
GUESSES = 256  # kept for each image, so that a trial's size is linear in the categories


class Trial(NamedTuple):
    rows: np.ndarray  # (held,) the held-out training images
    labels: np.ndarray  # (held,) their categories
    guesses: np.ndarray  # (held, guesses) categories, best first
    scores: np.ndarray  # (held, guesses) float32, standardised over all of an image's scores

    def without_misfiled(self) -> "Trial":
        kept = ~is_misfiled(self.labels, self.guesses, self.scores)
        return Trial(*(array[kept] for array in self))


def run_trial(
    training: TrainingSet, nver: int, nskip: int | np.ndarray | None, rng: np.random.Generator
) -> Trial:
    """Of each category's images, drop `nskip`, hold out `nver` and train on the rest.

    A category that is too small for that holds out fewer, and always trains on one. An image
    whose label is plainly wrong is neither trained on nor counted.
    """
    images = training.images
    sizes, groups = images.sizes[images.labels], images.groups
    used = np.clip(nver + TRAINED_ON if nskip is None else sizes - nskip, 1, sizes)
    wanted = np.minimum(nver, used - 1)
    is_held, ranks = hold_out(images.labels, groups, wanted, rng)
    held, trained = np.flatnonzero(is_held), np.flatnonzero((ranks >= 0) & (ranks < used - wanted))
    # The held-out images and a few unused ones check the labels of those that are trained on.
    is_spare = (ranks < used - 2 * wanted + TRAINED_ON) & ~np.isin(groups, groups[trained])
    reference = np.flatnonzero(is_held | ((ranks >= 0) & is_spare))
    trained = trained[~misfiled_among(training, trained, reference, rng.spawn(1)[0])]
    training = training.blind_to_others(trained, rng)
    model = training.fit(rng, trained)
    parts = [
        _best_guesses(training.learner.scores(model, some))
        for some in np.array_split(held, len(held) // BATCH + 1)
    ]
    guesses, scores = (np.concatenate(part) for part in zip(*parts, strict=True))
    return Trial(held, images.labels[held], guesses, scores).without_misfiled()


def as_trials(held_out: HeldOut, count: int = 10) -> list[Trial]:
    """The held-out images dealt into `count` trials, with scores standardised over those kept."""
    scores = held_out.scores - held_out.scores.mean(axis=1, keepdims=True)
    whole = Trial(*held_out[:3], scores / (scores.std(axis=1, keepdims=True) + 1e-12))
    whole = whole.without_misfiled()
    return [Trial(*(array[first::count] for array in whole)) for first in range(count)]


def read_trial(path: str) -> Trial:
    return Trial(**read_archive(path))


def _best_guesses(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scores = scores - scores.mean(axis=1, keepdims=True)
    scores /= scores.std(axis=1, keepdims=True) + 1e-12
    guesses = top_k(scores, GUESSES)
    return guesses.astype(np.int32), np.take_along_axis(scores, guesses, 1).astype(np.float32)
