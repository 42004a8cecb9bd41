"""Three ways to hold training images out, each of which stands for one kind of new image.

- Random folds: more images like these.
- Folds that hold a category's similar images out together: new specimens and places. A collection
  repeats a specimen, a shelf or a burst, so a random fold leaves a near relative of each image in
  training, and tomorrow's images have none.
- Folds that leave a category only one image: new images of the categories that really have only
  one, and so can never be held out themselves.
"""

from typing import NamedTuple

import numpy as np

from vistax.classify.training_set import Similarity, TrainingSet
from vistax.collection.dataset.draws import FOLDS, NEVER, keep_trainable, random_ranks, ranks_by

MAX_SCORED = 20_000  # images in the similar-together folds, which only calibrate
MAX_CLUSTERED = 1000  # images of a category; each further one joins the nearest of these
MOST_LEFT_ALONE, SCORED_WHEN_ALONE = 200, 8  # categories in one fold; images of each


class Fold(NamedTuple):
    trained: np.ndarray  # rows of the training set, ascending
    scored: np.ndarray  # some or all of the others


class Folds(NamedTuple):
    random: list[Fold]
    apart: list[Fold]  # none where the user's groups say what belongs together
    alone: list[Fold]  # none where every category can be held out

    @classmethod
    def of(cls, training: TrainingSet) -> "Folds":
        numbers = random_fold_numbers(training)
        apart = [] if training.settings.get("has_groups") else _apart(training, numbers != NEVER)
        return cls(as_folds(numbers), apart, _alone(training, numbers != NEVER))


def random_fold_numbers(training: TrainingSet) -> np.ndarray:
    return training.images.folds(training.rng("folds"))


def as_folds(numbers: np.ndarray, is_scored: np.ndarray | bool = True) -> list[Fold]:
    """From each image's fold."""
    both = ((numbers != k, (numbers == k) & is_scored) for k in range(FOLDS))
    return [Fold(*map(np.flatnonzero, masks)) for masks in both if masks[1].any()]


def _apart(training: TrainingSet, can_be_held: np.ndarray) -> list[Fold]:
    """Each category's images are ordered by Ward's clustering, and cut into five runs."""
    labels, groups, between = training.images.labels, training.images.groups, training.similarity()
    rng, places = training.rng("apart"), np.zeros(len(labels))
    by_category = np.lexsort((rng.random(len(labels)), labels))
    for members in np.split(by_category, np.cumsum(training.images.sizes)[:-1]):
        places[members] = _ward_places(members, between)
    runs = ranks_by(labels, places) * FOLDS // training.images.sizes[labels]
    numbers = np.where(can_be_held, ((runs + labels) % FOLDS)[groups], NEVER)
    is_scored = rng.permutation(len(labels)) < MAX_SCORED
    return as_folds(keep_trainable(numbers, labels, groups), is_scored)


def _ward_places(members: np.ndarray, between: Similarity) -> np.ndarray:
    """(members,) numbers that lie close for similar images."""
    from scipy.cluster.hierarchy import leaves_list, ward

    if len(members) <= FOLDS:
        return np.arange(len(members))
    some, others = np.split(members, [MAX_CLUSTERED])
    cosines = between(some, some)[np.triu_indices(len(some), 1)].astype(float)
    places = np.argsort(leaves_list(ward(np.sqrt(np.maximum(2 - 2 * cosines, 0)))))
    blocks = np.array_split(others, len(others) // MAX_CLUSTERED + 1) if len(others) else []
    return np.concatenate([places, *(places[between(b, some).argmax(axis=1)] for b in blocks)])


def _alone(training: TrainingSet, can_be_held: np.ndarray) -> list[Fold]:
    """In each fold, other categories keep one image and its group."""
    labels, groups, rng = training.images.labels, training.images.groups, training.rng("alone")
    testable = rng.permutation(np.unique(labels[can_be_held]))
    if len(testable) in (0, len(training.images.names)):
        return []
    folds = []
    for fold in range(FOLDS):
        # Some categories must stay whole, since it is to those that a lone image's category loses.
        chosen = testable[fold % len(testable) :: FOLDS][:MOST_LEFT_ALONE]
        ranks = random_ranks(labels, rng)
        stays = (ranks == 0) | ~np.isin(labels, chosen) | ~can_be_held
        is_held = ~np.isin(groups, groups[stays])
        if (scored := np.flatnonzero(is_held & (ranks <= SCORED_WHEN_ALONE))).size:
            folds.append(Fold(np.flatnonzero(~is_held), scored))
    return folds
