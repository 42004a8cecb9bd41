"""Linear discriminant analysis with a shrunk covariance, in time linear in images and classes.

With few images to a class, the weaker discriminant directions hold more noise than signal. How
many to keep is settled on training images that are held out for the purpose.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vistax.classify.linear import linear_model
from vistax.classify.methods import MAX_UNREDUCED
from vistax.classify.model import Learner, Model, batches
from vistax.classify.moments import Moments
from vistax.collection.dataset.draws import hold_out
from vistax.seeds import generator

RANKS = (32, 48, 64, 96, 128, 256)  # tried beside the full rank
MAX_HELD_OUT, MAX_SCORES = 4000, 40_000_000  # of held-out images by classes
# With many classes, each axis costs time and room. These stay unless another choice clearly wins.
USUAL_RANK, USUAL_SHRINKAGE = 256, 0.2


class Choice(NamedTuple):
    shrinkage: float | str
    rank: int | None = None  # the full one, unless it is given
    # Whether an axis counts in a squared distance only by the share of its variance that lies
    # between the classes. Weak axes then do no harm.
    is_weighted: bool = False

    def discriminants(self, moments: Moments) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        centre, axes, means = moments.discriminants(self.shrinkage, self.rank)
        if not self.is_weighted:
            return centre, axes, means
        within, between = (axes * (moments.covariances(0)[0] @ axes)).sum(axis=0), means.var(axis=0)
        # The means of a few images vary by chance, too.
        signal = np.maximum(between - within * np.mean(1 / moments.counts), 0.05 * between)
        weights = np.sqrt(signal / (signal + within + 1e-30))
        return centre, axes * weights, means * weights.astype(means.dtype)


class Lda(Learner):
    def fit(self, rows: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Model:
        if labels.max() < MAX_UNREDUCED:
            moments, choice = self._chosen(rows, labels, rng, _choice_for_few)
        else:
            choice = self._choice_for_whole_set
            moments = Moments.of(self.data, rows, labels, choice.shrinkage != 0)
        centre, axes, means = choice.discriminants(moments)
        return linear_model(means.T, -0.5 * (means**2).sum(axis=1) - means @ (centre @ axes), axes)

    @cached_property
    def _choice_for_whole_set(self) -> Choice:
        """The choice sets the scale of the scores. So that a fold's scores can calibrate the whole
        model's, every fit makes the same one."""
        rows, rng = np.arange(len(self.labels)), generator(self.settings["seed"], "lda")
        return self._chosen(rows, self.labels, rng, _choice_for_many)[1]

    def _chosen(
        self,
        rows: np.ndarray,
        labels: np.ndarray,
        rng: np.random.Generator,
        choose: Callable[[Moments, float | str, "ValidationSet"], Choice],
    ) -> tuple[Moments, Choice]:
        """The moments of all the rows, and the choice that some of them made while held out."""
        shrinkage, full_rank = self.settings["shrinkage"], min(labels.max(), self.data.shape[1])
        held = _held_out(labels, self.groups[rows], full_rank, rng)
        moments = Moments.of(self.data, rows[~held], labels[~held], shrinkage != 0)
        if not held.any():
            return moments, Choice(shrinkage)
        validation = ValidationSet(self.data[rows[held]], labels[held])
        choice = choose(moments, shrinkage, validation)
        moments.add(*validation)
        return moments, choice


class ValidationSet(NamedTuple):
    points: np.ndarray
    labels: np.ndarray

    def are_right(self, discriminants: tuple[np.ndarray, ...], rank: int) -> np.ndarray:
        """(points,) whether the nearest mean along the first axes is that of the label."""
        centre, axes, means = discriminants
        places = ((self.points - centre) @ axes[:, :rank]).astype(np.float32)
        kept = np.ascontiguousarray(means[:, :rank], np.float32)
        bias = -0.5 * (kept**2).sum(axis=1)
        answers = [(part @ kept.T + bias).argmax(axis=1) for part in batches(places, 256)]
        return np.concatenate(answers) == self.labels


def _held_out(
    labels: np.ndarray, groups: np.ndarray, full_rank: int, rng: np.random.Generator
) -> np.ndarray:
    """(labels,) up to a fifth of each class; none where there is no rank to choose."""
    held = np.zeros(len(labels), bool)
    if full_rank > RANKS[0]:
        counts = np.bincount(labels)
        fifth, _ = hold_out(labels, groups, (counts[labels] + 2) // 5, rng)
        spare = np.flatnonzero(fifth)
        held[rng.permutation(spare)[: min(MAX_HELD_OUT, max(1000, MAX_SCORES // len(counts)))]] = (
            True
        )
        held = np.isin(groups, groups[held])
    return held


def _clearly_beats(right: np.ndarray, other: np.ndarray, errors: float) -> bool:
    """By so many standard errors of the difference, on the same images."""
    return bool(right.sum() - other.sum() > errors * np.sqrt((right != other).sum()))


def _choice_for_few(moments: Moments, shrinkage: float | str, validation: ValidationSet) -> Choice:
    """The rank that gets most points right. The full one stays unless it is clearly beaten."""
    found = moments.discriminants(shrinkage)
    ranks = [rank for rank in RANKS if rank < moments.full_rank] + [moments.full_rank]
    right = [validation.are_right(found, rank) for rank in ranks]
    best = int(np.argmax([hits.sum() for hits in right]))
    return Choice(shrinkage, ranks[best] if _clearly_beats(right[best], right[-1], 1) else None)


def _choice_for_many(moments: Moments, shrinkage: float | str, validation: ValidationSet) -> Choice:
    """Weighted axes unless plain ones clearly win. The rank is doubled while that clearly helps."""
    choice = Choice(USUAL_SHRINKAGE if shrinkage == "auto" else shrinkage, 2 * USUAL_RANK, True)
    plain, rank = Choice(shrinkage, 2 * USUAL_RANK), USUAL_RANK
    right = validation.are_right(found := choice.discriminants(moments), rank)
    plain_right = validation.are_right(plain_found := plain.discriminants(moments), rank)
    if _clearly_beats(plain_right, right, 2):
        choice, found, right = plain, plain_found, plain_right
    while rank < moments.full_rank:
        if not _clearly_beats(wider := validation.are_right(found, 2 * rank), right, 2):
            break
        rank, right, found = 2 * rank, wider, choice._replace(rank=4 * rank).discriminants(moments)
    return choice._replace(rank=rank)
