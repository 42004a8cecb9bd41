"""Groups of like images that may be a new category.

Distance from the labelled images is a poor sign, since a known category has many odd members and a
new one may lie between two known ones. A better sign is a dense patch of new images with no
labelled one among them. So a walk goes from image to like image, and ends at a labelled one. Where
walks last longest, there is such a patch.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from vistax.classify.linear import class_sums
from vistax.collection.dataset.draws import random_ranks
from vistax.labelling.learner import Labelled
from vistax.labelling.pool import OPEN, Pool
from vistax.labelling.walks import Walks
from vistax.seeds import generator

MOST_OPEN, MOST_LABELLED = 8000, 4000  # images among which the walks go
EACH_CATEGORY = 8  # labelled images that are taken first, so that no known category seems new
SHRINKAGE = 0.2  # added to the variation within categories, whose mean variance is 1
SIZES = 10, 48  # of a group, which is the core of its patch
FEWEST = 3  # images in a group, where fewer than ten are left
DOUBTED = 6  # one group in so many is chosen by the classifier's doubt, and comes last
COMPARED = 12  # patches, which show how large an excess is usual among these images
PRIOR_IMAGES = 4  # with the overall share of labelled ones, which each category starts from


class Kind(NamedTuple):
    rows: np.ndarray  # the most typical first
    stands_out: bool


class Patch(NamedTuple):
    core: np.ndarray  # rows
    length: float  # of the walks from its peak, over a usual one's with its last step
    # Minus the log chance of so few labelled images, given those of the categories that its images
    # are taken for. So a known category that has only become common has little excess.
    excess: float
    strangeness: float  # the learner's median chance that its core is of no known category

    def stands_out(self, usual_excess: float) -> bool:
        """A known category under a new camera or on a new shelf makes patches too, but then the
        whole batch has many alike. The limits are from simulations with withheld categories."""
        is_cut_off = self.length >= 5.5 and (self.excess >= 8 or self.strangeness >= 0.4)
        is_crowded = self.excess >= min(max(14, 2.5 * usual_excess), 25)
        is_clear = self.length >= 2.5 and (is_crowded or self.strangeness >= 0.9)
        return len(self.core) >= 8 and (is_cut_off or is_clear)


def new_kinds(pool: Pool, collection: int, count: int) -> list[Kind]:
    """At most `count`, the likeliest first. No image is in two of them. The pool's first
    `collection` rows are the collection."""
    rng, labelled = generator("kinds"), pool.labelled_rows
    unchecked = rng.permutation(pool.open_rows)[:MOST_OPEN]
    if len(unchecked) < FEWEST or not len(labelled):
        return []
    is_spare = random_ranks(pool.table["label"][labelled], rng) >= EACH_CATEGORY
    labelled = labelled[np.lexsort((rng.random(len(labelled)), is_spare))[:MOST_LABELLED]]
    rows = np.append(unchecked, labelled)
    # People confirm the easy images first, which leaves patches of hard ones. So what is usual is
    # judged by the collection alone, and a confirmed image can only speak against a patch.
    is_open, is_fair = np.arange(len(rows)) < len(unchecked), rows < collection
    walks = Walks(_evened(pool.points[rows], pool.labelled(rows)), is_open, is_fair)
    pool.score(unchecked)
    patches = _patches(pool, rows, walks, _shares(pool, rows, is_fair), max(count, COMPARED))
    usual = float(np.median([each.excess for each in patches[:COMPARED]] or 0))
    kinds = [Kind(each.core, each.stands_out(usual)) for each in patches]
    kinds.sort(key=lambda kind: not kind.stands_out)
    first = kinds[: max(count - count // DOUBTED, sum(kind.stands_out for kind in kinds))][:count]
    is_free = is_open & ~np.isin(rows, [row for kind in first for row in kind.rows])
    doubted = _doubted(pool, rows, walks, is_free, count - len(first))
    return first + [Kind(core, False) for core in doubted]


def _doubted(
    pool: Pool, rows: np.ndarray, walks: Walks, is_free: np.ndarray, count: int
) -> list[np.ndarray]:
    """Groups in which the best guesses are least likely. Where a whole batch is unlike the
    collection, as from another camera, it is all one patch, and only these tell its kinds apart."""
    doubts = walks.is_open * (1 - np.exp(pool.table["logs"][rows, 0]))
    doubts, cores = walks.steps @ (walks.steps @ doubts), list[np.ndarray]()
    while len(cores) < count and is_free.any():
        near = walks.around(int(np.where(is_free, doubts, -1).argmax()), is_free)
        is_free[near[: SIZES[1]]] = False
        cores += [rows[near[: SIZES[0]]]] * (len(near) >= FEWEST)
    return cores


def _patches(
    pool: Pool, rows: np.ndarray, walks: Walks, shares: np.ndarray, count: int
) -> list[Patch]:
    is_open, is_free, patches = walks.is_open, walks.is_open.copy(), list[Patch]()
    while len(patches) < count and is_free.any():
        peak = int(np.where(is_free, walks.lengths, -1).argmax())
        near = walks.around(peak, is_free)
        inside = walks.patch(near[: SIZES[0]], peak)
        core = near[: np.clip((inside & is_free).sum() // 4, *SIZES)]
        is_free[core] = is_free[inside] = False
        if len(core) >= FEWEST:
            chance = bdtr((inside & ~is_open).sum(), inside.sum(), shares[inside].mean())
            of_known = np.exp(pool.log_probabilities(rows[core])).sum(axis=1)
            signs = walks.lengths[peak] / (1 + walks.usual), -np.log(chance + 1e-300)
            patches.append(Patch(rows[core], *map(float, (*signs, 1 - np.median(of_known)))))
    return patches


def _shares(pool: Pool, rows: np.ndarray, is_fair: np.ndarray) -> np.ndarray:
    """(rows,) among the images that have each one's label or guess, the collection's share."""
    labels = pool.table["label"][rows]
    taken_for = np.where(labels == OPEN, pool.table["guesses"][rows, 0], labels)
    categories = np.unique(taken_for, return_inverse=True)[1]
    fair = np.bincount(categories, is_fair) + PRIOR_IMAGES * is_fair.mean()
    return (fair / (np.bincount(categories) + PRIOR_IMAGES))[categories]


def _evened(points: np.ndarray, known: Labelled) -> np.ndarray:
    """Of unit length, with the ways in which the known categories vary counting for less."""
    _, categories, sizes = np.unique(known.categories, return_inverse=True, return_counts=True)
    means = class_sums(known.points, categories, len(sizes)) / sizes[:, None]
    residuals = known.points - means[categories]
    variances, axes = np.linalg.eigh(residuals.T @ residuals)
    # Few labels say little about how the categories vary.
    shrinkage = SHRINKAGE + points.shape[1] / max(len(residuals) - len(sizes), 1)
    evened = points @ (axes / np.sqrt(variances + shrinkage * variances.mean() + 1e-9)).astype("f4")
    return evened / np.linalg.norm(evened, axis=1, keepdims=True).clip(1e-12)
