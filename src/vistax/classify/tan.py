"""Tree-augmented naive Bayes (Friedman, Geiger and Goldszmidt, 1997), on binary features.

A feature depends on the class and on one other feature. The tree of these links is the same for
all classes: the one with the most mutual information, given the class. A vector's entries are
thresholded, and the most informative are chosen, by the method that chooses fragments.
"""

import numpy as np
from numba import njit
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from vistax.classify.linear import class_sums
from vistax.classify.model import Model
from vistax.classify.stumps import StumpLearner
from vistax.features.baselines.information import choose, n_log_n, sample

MAX_FEATURES = 1000
COLUMNS_AT_ONCE = 1000
PRIOR_IMAGES = 1.0  # a pseudocount, which shrinks each conditional towards the feature's marginal


class TreeAugmentedBayes(StumpLearner):
    def fit(self, rows: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Model:
        few = sample(labels, rng)
        starts = range(0, self.data.shape[1], COLUMNS_AT_ONCE)
        blocks = (self.data[rows[few], start : start + COLUMNS_AT_ONCE].T for start in starts)
        choice = choose(blocks, labels[few], MAX_FEATURES)
        tests = np.column_stack([choice.candidate, choice.threshold])
        present = (self.data[np.ix_(rows, choice.candidate)] > choice.threshold).astype(np.float32)
        parents = best_tree(present[few], labels[few])
        coef, bias = log_likelihoods(present, labels, parents)
        alone, linked = np.stack([tests, tests], 1), np.stack([tests, tests[parents]], 1)
        return Model(np.concatenate([alone, linked]), coef, bias)


def best_tree(present: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(features,) each one's parent. The first is the root, and its own parent."""
    shared, table = np.zeros((present.shape[1],) * 2), n_log_n(len(labels))
    for label in np.unique(labels):
        own = present[labels == label]
        _add_information(shared, own.T @ own, own.sum(axis=0).astype(int), len(own), table)
    tree = minimum_spanning_tree(np.tril(shared.max() + 1 - shared, -1))
    return np.maximum(0, breadth_first_order(tree, 0, directed=False)[1])


def log_likelihoods(
    present: np.ndarray, labels: np.ndarray, parents: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each class's log likelihood, as (2 features, classes) weights and a bias: first for each
    feature, then for its product with its parent."""
    sizes = np.bincount(labels)
    ones, both = (
        class_sums(values, labels, len(sizes)).T.astype(float)
        for values in (present, present * present[:, parents])
    )
    alone = (ones + 1) / (sizes + 2)
    off = (ones - both + PRIOR_IMAGES * alone) / (sizes - ones[parents] + PRIOR_IMAGES)
    on = (both + PRIOR_IMAGES * alone) / (ones[parents] + PRIOR_IMAGES)
    off[0] = on[0] = alone[0]
    single, pair = np.log(off / (1 - off)), np.log(on / (1 - on))
    pair -= single
    np.add.at(single, parents, np.log((1 - on) / (1 - off)))
    return np.vstack([single, pair]).astype(np.float32), np.log(1 - off).sum(0).astype(np.float32)


@njit(cache=True, nogil=True)
def _add_information(
    shared: np.ndarray, both: np.ndarray, ones: np.ndarray, images: int, table: np.ndarray
) -> None:
    """Below the diagonal, add one class's images times each pair's mutual information."""
    margins = np.empty(len(ones))
    for i in range(len(ones)):
        margins[i] = table[ones[i]] + table[images - ones[i]]
        for j in range(i):
            n = np.int64(both[i, j])
            cells = table[n] + table[ones[i] - n] + table[ones[j] - n]
            cells += table[images - ones[i] - ones[j] + n]
            shared[i, j] += cells - margins[i] - margins[j] + table[images]
