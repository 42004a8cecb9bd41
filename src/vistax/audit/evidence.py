"""What the rest of the collection says about each image: its scores and its nearest images."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from vistax.classify.fairness import fit_fairly
from vistax.classify.flat import Candidates, best_categories
from vistax.classify.held_out import HeldOut
from vistax.classify.model import batches
from vistax.classify.training_set import TrainingSet
from vistax.collection.dataset.draws import random_ranks

NEIGHBOURS = 3  # the nearest images of a category, whose similarities are averaged
MAX_COMPARED = 100  # images of each category, so that time is linear in the images
LOOK_ALIKES = 8  # of each category


class Evidence(NamedTuple):
    """A row for each image that could be scored. Its columns are the classifier's candidates, the
    best first, and then two that are no candidates: the image's label, and a random category that
    stands for all the rest. Those two have the last candidate's score."""

    rows: np.ndarray  # (images,) in the collection, ascending
    labels: np.ndarray  # (images,)
    categories: np.ndarray  # (images, columns)
    counts: np.ndarray  # (images, columns) the categories that a column stands for; may be 0
    scores: np.ndarray  # (images, columns) by a classifier that saw neither the image nor its group
    similarities: np.ndarray  # (images, columns) to the category's nearest images in other groups
    can_check: np.ndarray  # (images,) whether that classifier knew the image's own category

    @classmethod
    def gather(cls, training: TrainingSet, held_out: HeldOut) -> "Evidence":
        scored, can_check = _with_the_rest(training, held_out)
        rng, count = training.rng("audit"), len(training.images.names)
        listed = np.isfinite(scored.scores)
        label_is_unlisted = can_check & ~(
            (scored.categories == scored.labels[:, None]) & listed
        ).any(axis=1)
        last = np.where(listed, scored.scores, np.inf).min(axis=1, keepdims=True)
        others = np.maximum(count - listed.sum(axis=1) - (label_is_unlisted | ~can_check), 0)
        taken = np.column_stack([scored.categories, scored.labels])
        categories = np.column_stack([taken, _another_category(taken, count, rng)]).astype(np.int32)
        counts = np.column_stack([listed, label_is_unlisted, others]).astype(np.float32)
        scores = np.hstack([np.where(listed, scored.scores, last), last, last])
        similarities = _similarities(training, scored.rows, categories, rng)
        return cls(scored.rows, scored.labels, categories, counts, scores, similarities, can_check)

    def only(self, chosen: np.ndarray | slice) -> "Evidence":
        return Evidence(*(array[chosen] for array in self))

    @property
    def is_label(self) -> np.ndarray:
        """(images, columns) true at most once in a row."""
        found = (self.categories == self.labels[:, None]) & (self.counts > 0)
        found[:, -1] = False
        return found

    def look_alikes(self, count: int) -> sparse.csr_array:
        """(categories, categories) the runners-up where a row's category is the best guess, the
        k-th with weight 1 / k. That is the taxonomy's `rank` affinity, but no label has a say."""
        runners_up = slice(1, min(LOOK_ALIKES + 1, self.categories.shape[1] - 2))
        votes = self.counts[:, runners_up] / np.arange(1, runners_up.stop)
        best = np.repeat(self.categories[:, 0], votes.shape[1])
        places = best, self.categories[:, runners_up].ravel()
        return sparse.csr_array((votes.ravel(), places), (count, count))


def spread(values: np.ndarray) -> float:
    """Within an image's row: in this unit, one prior suits every classifier and all features."""
    return float(values.std(axis=1).mean()) or 1.0


def _with_the_rest(training: TrainingSet, held_out: HeldOut) -> tuple[HeldOut, np.ndarray]:
    """Scores for the images that no fold could spare too, such as the only one of a category, from
    a classifier of all the others. Also gives `can_check`."""
    labels, width = training.images.labels, held_out.scores.shape[1]
    rest = np.setdiff1d(np.arange(len(labels)), held_out.rows)
    known, renumbered = np.unique(held_out.labels, return_inverse=True)
    if len(rest) and len(known) > 1:
        model = fit_fairly(training.learner, held_out.rows, renumbered, training.rng("audit_rest"))
        best = best_categories(training.learner, model, rest, width)
        padded, found = Candidates.none(len(rest), width), slice(best.scores.shape[1])
        padded.categories[:, found], padded.scores[:, found] = known[best.categories], best.scores
        held_out = HeldOut.join(labels, [(held_out.rows, held_out.candidates), (rest, padded)])
    return held_out, np.isin(held_out.labels, known)


def _another_category(taken: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """(images,) a random category that is not in the image's row of `taken`, if there is one."""
    drawn = rng.integers(count, size=len(taken))
    clashing = np.arange(len(taken))
    for _ in range(taken.shape[1]):
        clashing = clashing[(taken[clashing] == drawn[clashing, None]).any(axis=1)]
        drawn[clashing] = (drawn[clashing] + 1) % count
    return drawn


def _similarities(
    training: TrainingSet, rows: np.ndarray, categories: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """For each of the (rows, columns) categories. Where the image's own group is all that a
    category has, that is the lowest similarity in the row."""
    labels, groups = training.images.labels, training.images.groups
    count, between = len(training.images.names), training.similarity()
    compared = np.flatnonzero(random_ranks(labels, rng) < MAX_COMPARED)
    found = np.full(categories.size, np.nan, np.float32)
    for members, asking in zip(
        places_by_category(labels[compared], count),
        places_by_category(categories.ravel(), count),
        strict=True,
    ):
        for places in batches(asking):
            images, others = rows[places // categories.shape[1]], compared[members]
            block = between(images, others)
            block[groups[images, None] == groups[others]] = -np.inf
            nearest = np.sort(block, axis=1)[:, -NEIGHBOURS:]
            is_other = np.isfinite(nearest)
            with np.errstate(invalid="ignore"):
                found[places] = nearest.sum(axis=1, where=is_other) / is_other.sum(axis=1)
    table = found.reshape(categories.shape)
    lowest = np.fmin.reduce(table, axis=1, keepdims=True)
    return np.nan_to_num(np.where(np.isnan(table), lowest, table))


def places_by_category(categories: np.ndarray, count: int) -> list[np.ndarray]:
    """The places at which each category stands."""
    ends = np.cumsum(np.bincount(categories, minlength=count))
    return np.split(np.argsort(categories, kind="stable"), ends[:-1])
