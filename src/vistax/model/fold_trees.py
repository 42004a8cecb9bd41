"""For each fold of the held-out images, a taxonomy that was learned without them.

A taxonomy puts a category beside those that its training images were taken for. So those very
mistakes fall into small groups more often than new ones do, and a promise made from them fails.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from vistax.classify.held_out import HeldOut
from vistax.classify.training_set import TrainingSet
from vistax.collection.dataset.draws import FOLDS
from vistax.seeds import generator
from vistax.taxonomy.affinity import from_trials
from vistax.taxonomy.confusion import as_trials, run_trial
from vistax.taxonomy.method_settings import TreeSettings
from vistax.taxonomy.methods import build_tree
from vistax.taxonomy.naming import named
from vistax.taxonomy.tree import Tree

TOO_SLOW = ("fitch", "kitsch")  # to build five more trees by, so that UPGMA stands in
TRIALS, FEW_CATEGORIES = 5, 1000  # with more categories than that, a fold has one trial
HELD_OUT = 2  # images of each category in a trial


def fold_affinities(training: TrainingSet) -> dict[str, np.ndarray]:
    """The `folds` of the training images, and the affinity that trials give without each fold."""
    folds, count = training.images.folds(training.rng("folds")), len(training.images.names)
    affinities = []
    for fold in range(FOLDS):
        others, rng = training.only(np.flatnonzero(folds != fold)), training.rng("tree", fold=fold)
        repeats = TRIALS if count <= FEW_CATEGORIES else 1
        trials = [run_trial(others, HELD_OUT, None, rng) for _ in range(repeats)]
        affinities.append(from_trials(trials, count, "rank"))
    return _as_arrays(folds, affinities)


def half_affinities(training: TrainingSet, held_out: HeldOut) -> dict[str, np.ndarray]:
    """The same where trials would take too long. Each half of the folds then counts as one, and is
    judged by the held-out scores of the other half."""
    halves, count = training.images.folds(training.rng("folds")) % 2, len(training.images.names)
    others = (as_trials(held_out.only(halves[held_out.rows] != half)) for half in (0, 1))
    return _as_arrays(halves, [from_trials(trials, count, "rank") for trials in others])


def _as_arrays(folds: np.ndarray, affinities: list[sparse.csr_array]) -> dict[str, np.ndarray]:
    stacked = sparse.csr_array(sparse.vstack(affinities), dtype=np.float32)
    return {
        "folds": folds,
        "data": stacked.data,
        "indices": stacked.indices,
        "rows": stacked.indptr,
    }


class FoldTrees(NamedTuple):
    folds: np.ndarray  # (training images,)
    trees: list[Tree]

    @classmethod
    def grow(
        cls, affinities: Mapping[str, np.ndarray], tree: Tree, method: str, settings: TreeSettings
    ) -> "FoldTrees":
        """From `fold_affinities`. `tree` is the model's own, which `method` built."""
        if method in ("given", "random"):  # which learn from no image
            return cls(affinities["folds"], [tree] * FOLDS)
        count, trees = len(tree.names), []
        entries = affinities["data"].astype(float), affinities["indices"], affinities["rows"]
        stacked = sparse.csr_array(entries, (len(entries[2]) - 1, count))
        quick = "upgma" if method in TOO_SLOW else method
        for fold in range(stacked.shape[0] // count):
            own = stacked[fold * count : (fold + 1) * count]
            trees.append(named(build_tree(quick, own, tree.names, generator(fold), settings), own))
        return cls(affinities["folds"], trees)

    def parts(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, Tree]]:
        """For each fold among these training images: which they are, and its tree."""
        for fold in np.unique(self.folds[rows]).tolist():
            yield self.folds[rows] == fold, self.trees[fold]
