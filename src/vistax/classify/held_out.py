"""Each training image's scores from a classifier that saw neither it nor its group.

This one set of scores serves the probabilities, the reported accuracy and the audit.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vistax.classify.flat import Candidates, best_categories
from vistax.classify.training_set import TrainingSet
from vistax.collection.dataset.draws import FOLDS
from vistax.progress import tracked

CANDIDATES = 32  # kept for each image, so that nothing grows with images times categories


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
        order = np.argsort(rows)
        categories, scores = (np.vstack([found[k] for _, found in parts])[order] for k in (0, 1))
        return cls(rows[order], labels[rows[order]], categories.astype(np.int32), scores)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str = "") -> "HeldOut":
        return cls(*(arrays[prefix + name] for name in cls._fields))

    def arrays(self, prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
        return ((prefix + name, array) for name, array in zip(self._fields, self, strict=True))

    def only(self, chosen: np.ndarray) -> "HeldOut":
        return HeldOut(*(array[chosen] for array in self))

    def with_small_categories_of(self, whole: "HeldOut") -> "HeldOut":
        """A search is not validated on a category of two images, which would then not count."""
        is_small = np.bincount(whole.labels)[whole.labels] <= 2
        more = whole.only(is_small & ~np.isin(whole.rows, self.rows))
        both = HeldOut(*(np.concatenate(pair) for pair in zip(self, more, strict=True)))
        return both.only(np.argsort(both.rows))

    @property
    def candidates(self) -> Candidates:
        return Candidates(self.categories, self.scores)

    @property
    def weights(self) -> np.ndarray:
        """(images,) with a sum of 1, under which all categories are equally common."""
        weights = 1 / np.bincount(self.labels)[self.labels]
        return weights / weights.sum()


def held_out_scores(training: TrainingSet) -> HeldOut:
    """By cross-validation."""
    folds, parts = training.images.folds(training.rng("folds")), []
    for fold in tracked(range(FOLDS), FOLDS, "folds"):
        held, others = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        if len(held):
            rng = training.rng("fold", without=fold)
            blind = training.blind_to_others(others, rng)
            model = blind.fit(rng, others)
            parts.append((held, best_categories(blind.learner, model, held, CANDIDATES)))
    return HeldOut.join(training.images.labels, parts)
