"""From confusion trials to affinities: how much each category is taken for each other one."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from vistax.collection.dataset.labelled import Dataset
from vistax.taxonomy.confusion import Trial
from vistax.taxonomy.trial_settings import AffinitySettings

KERNEL_IMAGES = 30


def _confusion(trial: Trial) -> np.ndarray:
    """The classifier's answer."""
    return np.broadcast_to(np.arange(trial.guesses.shape[1]) == 0, trial.guesses.shape)


def _guess(trial: Trial) -> np.ndarray:
    """Its answer when the right one is forbidden."""
    wrong = trial.guesses != trial.labels[:, None]
    return wrong & (wrong.cumsum(axis=1) == 1)


def _rank(trial: Trial) -> np.ndarray:
    """All its wrong answers, the k-th with weight 1 / k."""
    wrong = trial.guesses != trial.labels[:, None]
    return wrong / np.maximum(wrong.cumsum(axis=1), 1)


def _probability(trial: Trial) -> np.ndarray:
    """A softmax of its standardised scores over the wrong answers."""
    wrong = trial.guesses != trial.labels[:, None]
    odds = np.exp(trial.scores.astype(float)) * wrong
    return odds / odds.sum(axis=1, keepdims=True)


def _scores(trial: Trial) -> np.ndarray:
    return trial.scores


# What a held-out image adds to its category's row, for each of its (held, guesses).
VOTES: dict[str, Callable[[Trial], np.ndarray]] = {
    "confusion": _confusion,
    "guess": _guess,
    "rank": _rank,
    "probability": _probability,
    "scores": _scores,
}


class Evidence(NamedTuple):
    """What affinities come from: the trials, or for `affinity=kernel` the match matrix."""

    images: Dataset
    settings: AffinitySettings
    trials: Sequence[Trial] = ()
    kernel: np.ndarray | None = None

    def affinity(self, resample: np.random.Generator | None = None) -> sparse.csr_array:
        """From all the evidence, or from a bootstrap sample of the trials or kernel rows."""
        categories, count = len(self.images.names), len(self.trials)
        if self.kernel is None:
            picks = None if resample is None else resample.integers(count, size=count)
            return from_trials(self.trials, categories, self.settings["affinity"], picks)
        members = [np.flatnonzero(self.images.labels == label) for label in range(categories)]
        if resample is not None:
            members = [resample.choice(rows, len(rows)) for rows in members]
        # Categories of unequal size are evened out: small ones repeat, and huge ones are cut.
        size = min(self.images.sizes.max(), max(self.images.sizes.min(), KERNEL_IMAGES))
        even = np.array([np.resize(rows, size) for rows in members])
        return from_kernel(self.kernel, even, self.settings["kernel_percentile"])


def from_trials(
    trials: Sequence[Trial], categories: int, kind: str, picks: np.ndarray | None = None
) -> sparse.csr_array:
    """(categories, categories) the mean vote, where it is positive. Rows are true categories.

    In `confusion`, which is quoted as a share of the images, an image counts once however many
    trials held it out. Trees gain nothing by that. `picks` numbers a sample of the trials.
    """
    times = np.bincount(np.concatenate([trial.rows for trial in trials]))
    total = sparse.csr_array((categories, categories))
    held = np.zeros(categories)
    for trial in trials if picks is None else [trials[pick] for pick in picks]:
        weights = 1 / times[trial.rows] if kind == "confusion" else np.ones(len(trial.rows))
        places = np.repeat(trial.labels, trial.guesses.shape[1]), trial.guesses.ravel()
        total += sparse.csr_array(
            ((VOTES[kind](trial) * weights[:, None]).ravel(), places), total.shape
        )
        held += np.bincount(trial.labels, weights, minlength=categories)
    return sparse.csr_array(
        (sparse.diags_array(1 / np.where(held > 0, held, 1)) @ total).maximum(0)
    )


def from_kernel(kernel: np.ndarray, members: np.ndarray, percentile: float) -> sparse.csr_array:
    """A percentile of the matches between two categories' images; no classifier is involved.

    `members` is (categories, images) rows of the kernel. Some images match everything well, so
    the kernel is centred first: their categories would otherwise be everybody's neighbours.
    """
    means = kernel.mean(axis=1)
    affinity = np.empty((len(members), len(members)))
    for label, rows in enumerate(members):
        blocks = (kernel[rows] - means[rows, None] - means).T[members]
        affinity[label] = np.percentile(blocks.reshape(len(members), -1), percentile, axis=1)
    return sparse.csr_array(np.maximum(affinity - np.quantile(affinity, 0.25), 0))
