"""Each training image's scores from a classifier that saw neither it nor its group.

The scores of the random folds serve the reported accuracy and the audit. The calibration rests on
those of every kind of fold.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vistax.classify.flat import Candidates, best_categories
from vistax.classify.folds import Fold, Folds, as_folds, random_fold_numbers
from vistax.classify.training_set import TrainingSet
from vistax.progress import tracked

CANDIDATES = 32  # kept for each image, so that nothing grows with images times categories
KIND_PREFIXES = "", "apart_", "alone_"  # of the arrays in a file


class HeldOut(NamedTuple):
    """An image that cannot be held out, such as the only one of its category, is not listed."""

    rows: np.ndarray  # (images,) in the training set, ascending
    labels: np.ndarray  # (images,)
    categories: np.ndarray  # (images, candidates) the best first
    scores: np.ndarray  # (images, candidates)

    @classmethod
    def join(cls, labels: np.ndarray, parts: Sequence[tuple[np.ndarray, Candidates]]) -> "HeldOut":
        """From the candidates of some rows after others. `labels` are the whole training set's."""
        parts = parts or [(np.zeros(0, int), Candidates.none(0, 1))]
        rows = np.concatenate([own for own, _ in parts])
        order = np.argsort(rows, kind="stable")
        categories, scores = (np.vstack([found[k] for _, found in parts])[order] for k in (0, 1))
        return cls(rows[order], labels[rows[order]], categories.astype(np.int32), scores)

    @classmethod
    def pooled(cls, kinds: Sequence["HeldOut"]) -> "HeldOut":
        """One after another, so that an image may be there several times."""
        kinds = [kind for kind in kinds if len(kind.rows)] or kinds[:1]
        return cls(*map(np.concatenate, zip(*kinds, strict=True)))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str = "") -> "HeldOut":
        return cls(*(arrays[prefix + name] for name in cls._fields))

    def arrays(self, prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
        return ((prefix + name, array) for name, array in zip(self._fields, self, strict=True))

    def only(self, chosen: np.ndarray) -> "HeldOut":
        return HeldOut(*(array[chosen] for array in self))

    def first(self, count: int) -> "HeldOut":
        """With only so many candidates for each image."""
        return self._replace(categories=self.categories[:, :count], scores=self.scores[:, :count])

    def with_small_categories_of(self, whole: "HeldOut") -> "HeldOut":
        """A search is not validated on a category of two images, which would then not count."""
        is_small = np.bincount(whole.labels)[whole.labels] <= 2
        more = whole.only(is_small & ~np.isin(whole.rows, self.rows))
        both = HeldOut.pooled([self, more])
        return both.only(np.argsort(both.rows))

    @property
    def candidates(self) -> Candidates:
        return Candidates(self.categories, self.scores)

    @property
    def weights(self) -> np.ndarray:
        """(images,) with a sum of 1, under which all categories are equally common."""
        weights = 1 / np.bincount(self.labels)[self.labels]
        return weights / weights.sum()

    @property
    def is_right(self) -> np.ndarray:
        return self.candidates.best == self.labels

    @property
    def accuracy(self) -> float:
        """That of the average category."""
        return float(self.weights @ self.is_right)


class CrossValidation(NamedTuple):
    """The scores of each kind of `Folds`. A kind that has no folds has no images."""

    random: HeldOut
    apart: HeldOut
    alone: HeldOut

    @classmethod
    def of_random_folds(cls, held_out: HeldOut) -> "CrossValidation":
        none = held_out.only(held_out.rows[:0])
        return cls(held_out, none, none)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str = "") -> "CrossValidation":
        return cls(*(HeldOut.from_arrays(arrays, prefix + kind) for kind in KIND_PREFIXES))

    def arrays(self, prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
        for kind, held_out in zip(KIND_PREFIXES, self, strict=True):
            yield from held_out.arrays(prefix + kind)

    def without(self, rows: np.ndarray) -> "CrossValidation":
        return CrossValidation(*(kind.only(~np.isin(kind.rows, rows)) for kind in self))

    @property
    def hardest(self) -> HeldOut:
        """The scores that stand for new specimens and places."""
        return self.apart if len(self.apart.rows) else self.random


def held_out_scores(training: TrainingSet) -> HeldOut:
    """By the random folds alone."""
    return scores_on(training, as_folds(random_fold_numbers(training)), "fold")


def cross_validate(training: TrainingSet, folds: Folds) -> CrossValidation:
    steps = "fold", "apart_fold", "alone_fold"
    kinds = zip(folds, steps, strict=True)
    return CrossValidation(*(scores_on(training, *kind) for kind in kinds))


def scores_on(training: TrainingSet, folds: Sequence[Fold], step: str) -> HeldOut:
    """`step` names the random draws."""
    parts = []
    for number, fold in enumerate(tracked(folds, len(folds), "folds")):
        rng = training.rng(step, without=number)
        blind = training.blind_to_others(fold.trained, rng)
        model = blind.fit(rng, fold.trained)
        parts.append((fold.scored, best_categories(blind.learner, model, fold.scored, CANDIDATES)))
    return HeldOut.join(training.images.labels, parts)
