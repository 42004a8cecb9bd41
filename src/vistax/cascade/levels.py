"""Train a tree's classifiers, one level at a time."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from vistax.cascade.branch import decide, fit_branch
from vistax.classify.fairness import fit_fairly
from vistax.classify.model import Learner, Model
from vistax.progress import tracked
from vistax.taxonomy.tree import Tree


class Level(NamedTuple):
    """What takes an image from depth k - 1 to depth k, and classifies it there."""

    branches: dict[int, Model]  # by node at depth k - 1
    classifiers: dict[int, Model]  # by node at depth k, over its categories in sorted order
    # The node that each training image reaches at leakage 1, and the confidence of its last step.
    # Each step comes from a classifier that was not trained on that image.
    reached: np.ndarray
    confidence: np.ndarray

    def arrays(self) -> Iterator[tuple[str, np.ndarray]]:
        yield from (("reached", self.reached), ("confidence", self.confidence))
        for kind, models in (("branch", self.branches), ("node", self.classifiers)):
            yield f"{kind}_numbers", np.array(list(models), int)
            for node, model in models.items():
                yield from model.arrays(f"{kind}{node}_")

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Level":
        branches, classifiers = (
            {int(n): Model.from_arrays(arrays, f"{kind}{n}_") for n in arrays[f"{kind}_numbers"]}
            for kind in ("branch", "node")
        )
        return cls(branches, classifiers, arrays["reached"], arrays["confidence"])


def sides_of(tree: Tree, node: int) -> np.ndarray:
    """(categories,) which of the node's children each category is under; -1 if none."""
    sides = np.full(len(tree.names), -1)
    for side, child in enumerate(tree.children[node]):
        sides[tree.leaves(child)] = side
    return sides


def fit_level(
    learner: Learner,
    labels: np.ndarray,
    tree: Tree,
    depth: int,
    above: Level | None,
    rng: np.random.Generator,
) -> Level:
    """Level `depth`, given the level above it (None for level 1)."""
    before = np.full(len(labels), tree.root) if above is None else above.reached
    level = Level({}, {}, before.copy(), np.zeros(len(labels), np.float32))
    nodes = [node for node in tree.level(depth - 1) if tree.children[node]]
    for node in tracked(nodes, len(nodes), "nodes"):
        sides = sides_of(tree, node)[labels]
        rows = np.flatnonzero(sides >= 0)
        branch = fit_branch(learner, rows, labels[rows], sides[rows], rng)
        level.branches[node] = branch.model

        # Images of other categories arrive too, sent the wrong way higher up.
        strays = np.flatnonzero((before == node) & (sides < 0))
        own = before[rows] == node
        arrivals = np.concatenate([rows[own], strays])
        scores = np.concatenate([branch.scores[own], learner.scores(branch.model, strays)])
        choice, level.confidence[arrivals] = decide(scores)
        level.reached[arrivals] = np.array(tree.children[node])[choice]

        for side, child in enumerate(tree.children[node]):
            if tree.children[child]:
                rows = np.flatnonzero(sides == side)
                local = np.unique(labels[rows], return_inverse=True)[1]
                level.classifiers[child] = fit_fairly(learner, rows, local, rng)
    return level
