"""Random draws that treat every category alike, and never part the images of one group.

`labels` is (images,) category numbers. `groups` is (images,) numbers that twins share, as do the
images of one patient or specimen.
"""

import numpy as np

FOLDS = 5
NEVER = -1  # the fold of an image that is always trained on


def random_ranks(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(images,) each image's place, from 0, in a random order of the images with its label."""
    return ranks_by(labels, rng.random(len(labels)))


def ranks_by(labels: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """(images,) each image's place among those with its label, in the order of the keys."""
    counts = np.bincount(labels)
    ranks = np.empty(len(labels), int)
    order = np.lexsort((keys, labels))
    ranks[order] = np.arange(len(labels)) - np.repeat(np.cumsum(counts) - counts, counts)
    return ranks


def deal_folds(labels: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(images,) folds for cross-validation. Each category's groups are dealt out like cards."""
    _, firsts, group_of = np.unique(groups, return_index=True, return_inverse=True)
    return ((random_ranks(labels[firsts], rng) + labels[firsts]) % FOLDS)[group_of]


def keep_trainable(
    folds: np.ndarray, labels: np.ndarray, groups: np.ndarray, left_out: int = 1
) -> np.ndarray:
    """The folds, with NEVER for a category that would vanish if `left_out` folds were held out."""
    present = np.zeros((labels.max() + 1, FOLDS + 1), bool)
    present[labels, folds] = True
    fragile = (present.sum(axis=1) <= left_out) & ~present[:, NEVER]
    return np.where(np.isin(groups, groups[fragile[labels]]), NEVER, folds)


def hold_out(
    labels: np.ndarray, groups: np.ndarray, wanted: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Hold out `wanted[i]` images of the category of image i, or as many as can be spared.

    Gives (images,) whether each is held out, and a random rank within its category for those that
    may be trained on. The rank is -1 for held-out images and for the rest of their groups.
    """
    keys = rng.random(len(labels))[np.unique(groups, return_inverse=True)[1]]
    held = ranks_by(labels, keys) < wanted
    blocked = np.isin(groups, groups[held])
    untrained = np.bincount(labels, ~blocked) == 0
    if untrained.any():  # such a category takes back its last group
        last = ranks_by(labels, -keys) == 0
        blocked &= ~np.isin(groups, groups[last & untrained[labels]])
    return held & blocked, np.where(blocked, -1, ranks_by(labels, keys + blocked))
