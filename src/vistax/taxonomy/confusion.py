"""One confusion trial: train on a few images of each category, and score a few others."""

from typing import NamedTuple

import numpy as np

from vistax.arrays import read_archive
from vistax.classify.held_out import HeldOut
from vistax.classify.model import BATCH, top_k
from vistax.classify.training_set import TrainingSet
from vistax.dataset.draws import hold_out

TRAINED_ON = 5  # images of a category in a trial, unless `nskip` says otherwise
GUESSES = 256  # kept for each image, so that a trial's size is linear in the categories


class Trial(NamedTuple):
    rows: np.ndarray  # (held,) the held-out training images
    labels: np.ndarray  # (held,) their categories
    guesses: np.ndarray  # (held, guesses) categories, best first
    scores: np.ndarray  # (held, guesses) float32, standardised over all of an image's scores


def run_trial(
    training: TrainingSet, nver: int, nskip: int | np.ndarray | None, rng: np.random.Generator
) -> Trial:
    """Of each category's images, drop `nskip`, hold out `nver` and train on the rest.

    A category that is too small for that holds out fewer, and always trains on one.
    """
    images = training.images
    sizes = images.sizes[images.labels]
    used = np.clip(nver + TRAINED_ON if nskip is None else sizes - nskip, 1, sizes)
    wanted = np.minimum(nver, used - 1)
    is_held, ranks = hold_out(images.labels, images.groups, wanted, rng)
    held, trained = np.flatnonzero(is_held), np.flatnonzero((ranks >= 0) & (ranks < used - wanted))
    training = training.blind_to_others(trained, rng)
    model = training.fit(rng, trained)
    parts = [
        _best_guesses(training.learner.scores(model, some))
        for some in np.array_split(held, len(held) // BATCH + 1)
    ]
    guesses, scores = (np.concatenate(part) for part in zip(*parts, strict=True))
    return Trial(held, images.labels[held], guesses, scores)


def as_trials(held_out: HeldOut, count: int = 10) -> list[Trial]:
    """The held-out images dealt into `count` trials, with scores standardised over those kept."""
    scores = held_out.scores - held_out.scores.mean(axis=1, keepdims=True)
    whole = Trial(*held_out[:3], scores / (scores.std(axis=1, keepdims=True) + 1e-12))
    return [Trial(*(array[first::count] for array in whole)) for first in range(count)]


def read_trial(path: str) -> Trial:
    return Trial(**read_archive(path))


def _best_guesses(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scores = scores - scores.mean(axis=1, keepdims=True)
    scores /= scores.std(axis=1, keepdims=True) + 1e-12
    guesses = top_k(scores, GUESSES)
    return guesses.astype(np.int32), np.take_along_axis(scores, guesses, 1).astype(np.float32)
