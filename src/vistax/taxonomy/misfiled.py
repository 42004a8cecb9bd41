"""Keep the plainly wrong labels out of a confusion trial.

A llama that is filed under sunflower joins the two in the tree, twice over. Held out, it is taken
for a llama. Trained on, as one of only five, it makes every llama look a little like a sunflower.
"""

import numpy as np

from vistax.classify.fairness import fit_fairly
from vistax.classify.flat import best_categories
from vistax.classify.training_set import TrainingSet

ASSUMED_RATE = 0.02  # of labels that went to a category at random
MIN_ODDS = 3  # that a label is one of those, for its image to be left out
SHARPNESS = np.geomspace(0.3, 100, 20)  # the values tried, for scores in units of their spread
CANDIDATES = 32
MAX_FITTED = 20_000  # images that the softmax is fitted to
MIN_JUDGED = 20  # with fewer images, nothing tells how far the classifier can be trusted


def is_misfiled(labels: np.ndarray, guesses: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """(images,) from the held-out (images, guesses) categories and their scores, the best first.

    A softmax is fitted to all the images, so a weak classifier's mistakes are put down to itself.
    A label that is not among the guesses is given the last one's score.
    """
    if len(labels) < MIN_JUDGED:
        return np.zeros(len(labels), bool)
    guesses, behind = guesses[:, :CANDIDATES], scores[:, :1] - scores[:, :CANDIDATES]
    behind = behind / (behind.std(axis=1).mean() or 1)
    own = np.where(guesses == labels[:, None], behind, behind[:, -1:]).min(axis=1)
    wrong = np.log(ASSUMED_RATE / np.count_nonzero(np.bincount(np.append(labels, guesses))))

    def right(sharpness: float, images: slice) -> np.ndarray:
        odds = np.exp(behind[images] * np.float32(-sharpness))  # the first is 1
        return -sharpness * own[images] - np.log(odds.sum(axis=1))

    sample = slice(None, None, len(labels) // MAX_FITTED + 1)
    likeliest = max(SHARPNESS, key=lambda each: np.logaddexp(right(each, sample), wrong).sum())
    return _unless_most(labels, wrong - right(likeliest, slice(None)) > np.log(MIN_ODDS))


def misfiled_among(
    training: TrainingSet, rows: np.ndarray, reference: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """(rows,) as a classifier sees them that has learned from the rows `reference` alone."""
    labels, found = training.images.labels, np.zeros(len(rows), bool)
    known, renumbered = np.unique(labels[reference], return_inverse=True)
    judged = np.isin(labels[rows], known)
    if len(known) < 2 or judged.sum() < MIN_JUDGED:
        return found
    model = fit_fairly(training.learner, reference, renumbered, rng)
    guesses, scores = best_categories(training.learner, model, rows[judged], CANDIDATES)
    found[judged] = is_misfiled(labels[rows[judged]], known[guesses], scores)
    return found


def _unless_most(labels: np.ndarray, misfiled: np.ndarray) -> np.ndarray:
    """Where over half of a category looks misfiled, the classifier has failed to learn it."""
    return misfiled & (2 * np.bincount(labels, misfiled) <= np.bincount(labels))[labels]
