"""What more images of each category would gain, from what fewer images lose.

The classifier is fitted again to a third of each category, and its accuracy is compared with that
of the usual folds. The log odds of a right guess are taken to rise with a category's images, ever
more slowly. One category tells too little about how steeply, so all share the slope of that curve.
Each keeps its own height.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from vistax.classify.folds import Fold
from vistax.classify.held_out import HeldOut, scores_on
from vistax.classify.training_set import TrainingSet
from vistax.collection.dataset.draws import FOLDS, hold_out, random_ranks

COLUMNS = ("category", "images", "accuracy", "add", "gain")
KEPT_SHARE = 1 / 3
MAX_SCORED, MAX_DRAWS = 2000, 8  # a small collection is drawn again until that many are scored
MIN_ADDED = 5  # images; a larger category is doubled, and the curve is not trusted beyond that
PRIOR_IMAGES = 4  # with the usual accuracy, which steady the accuracy of a small one
FULL_WEIGHT = 10  # tested images, from which a category counts fully towards the slope
FLATTENING = 0.25  # the log odds fall short of their limit as the images to minus this power
SLOPES = np.append(0, np.geomspace(0.2, 50, 80))  # that are tried


class LearningCurve(NamedTuple):
    sizes: np.ndarray  # (categories,)
    accuracies: np.ndarray  # (categories,) held out, and drawn towards what is usual at that size
    slope: float

    @classmethod
    def measure(cls, training: TrainingSet, held_out: HeldOut) -> "LearningCurve":
        """`held_out` has the scores of the random folds, and must not be empty."""
        images, count = training.images, len(training.images.names)
        sizes, tested = images.sizes, np.bincount(held_out.labels, minlength=count)
        right = np.bincount(held_out.labels, held_out.is_right, count)
        fewer, losses = _with_fewer_images(training, held_out)
        # A category with fewer images than there are folds loses one image to a fold.
        in_folds = np.maximum(np.minimum(sizes * (1 - 1 / FOLDS), sizes - 1), fewer)
        weights = np.minimum(tested, FULL_WEIGHT) * np.isfinite(losses)
        average = np.mean(right[tested > 0] / tested[tested > 0])
        above_average = _height(in_folds) - _height(in_folds)[tested > 0].mean()

        def with_slope(slope: float) -> "LearningCurve":
            usual = expit(logit(average) + slope * above_average)
            return cls(sizes, (right + PRIOR_IMAGES * usual) / (tested + PRIOR_IMAGES), slope)

        def misfit(curve: "LearningCurve") -> float:
            expected = -curve._changes(in_folds, fewer)
            return abs(weights @ (expected - np.nan_to_num(losses)))

        return min(map(with_slope, SLOPES), key=misfit)

    def gains(self, added: np.ndarray) -> np.ndarray:
        """(categories,) what so many more images of each add to the average category's accuracy."""
        return self._changes(self.sizes, self.sizes + added) / len(self.sizes)

    def rows(self, names: tuple[str, ...]) -> Iterator[dict[str, Any]]:
        """Of more_images.tsv: the category that gains most for each added image comes first."""
        added = np.maximum(self.sizes, MIN_ADDED)
        gains = self.gains(added)
        for k in np.lexsort((self.sizes, -gains / added)):
            cells = names[k], self.sizes[k], f"{self.accuracies[k]:.4f}", added[k]
            yield dict(zip(COLUMNS, (*cells, f"{gains[k]:.4g}"), strict=True))

    def _changes(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """(categories,) in each one's accuracy, as its images go from one number to another."""
        rise = self.slope * (_height(after) - _height(before))
        return expit(logit(self.accuracies) + rise) - self.accuracies


def _height(images: np.ndarray) -> np.ndarray:
    return -(images.astype(float) ** -FLATTENING)


def _with_fewer_images(training: TrainingSet, held_out: HeldOut) -> tuple[np.ndarray, np.ndarray]:
    """(categories,) the images that each keeps in a thinned fold, and the accuracy that it then
    loses. That is NaN if none of its images could be scored."""
    images, count = training.images, len(training.images.names)
    folds = list(_thinned_folds(training, held_out.rows))
    found = scores_on(training, [fold for fold in folds if len(fold.scored)], "thinned_fold")
    was_right = held_out.is_right[np.searchsorted(held_out.rows, found.rows)]
    lost = np.bincount(found.labels, was_right.astype(float) - found.is_right, count)
    scored = np.bincount(found.labels, minlength=count)
    kept = np.mean([np.bincount(images.labels[fold.trained]) for fold in folds], axis=0)
    return kept, lost / np.where(scored, scored, np.nan)


def _thinned_folds(training: TrainingSet, testable: np.ndarray) -> Iterator[Fold]:
    """Each trains on a third of every category, and scores the others, evenly by category."""
    images, rng = training.images, training.rng("thinned")
    dropped = images.sizes - np.maximum(np.round(KEPT_SHARE * images.sizes), 1)
    for _ in range(np.clip(MAX_SCORED // len(testable), 1, MAX_DRAWS)):
        is_held, ranks = hold_out(images.labels, images.groups, dropped[images.labels], rng)
        held = testable[is_held[testable]]
        order = np.argsort(random_ranks(images.labels[held], rng) + rng.random(len(held)))
        yield Fold(np.flatnonzero(ranks >= 0), np.sort(held[order[:MAX_SCORED]]))
