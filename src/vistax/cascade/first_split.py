"""How well the root's branch classifier does on test images."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from vistax.cascade.branch import decide
from vistax.cascade.descent import thresholds
from vistax.cascade.levels import Level, sides_of
from vistax.classify.model import Engine, batch_scores
from vistax.taxonomy.tree import Tree

ACCURACY_COLUMNS = ("leakage", "accuracy", "realised_leakage", "largest_group")
BINS = 50
HISTOGRAM_LEAKAGE = 0.5


class FirstSplit:
    def __init__(
        self, engine: Engine, tree: Tree, level: Level, vectors: np.ndarray, truth: np.ndarray
    ) -> None:
        self.tree, self.level = tree, level
        scorer = engine.compile(level.branches[tree.root])
        self.scores = np.concatenate(list(batch_scores(engine, scorer, vectors)))
        self.true_sides = sides_of(tree, tree.root)[truth]
        self.sides, self.confidence = decide(self.scores)

    def threshold(self, leakage: float) -> float:
        return thresholds(self.tree, [self.level], leakage).get(self.tree.root, np.inf)

    def accuracies(self, leakages: Sequence[float]) -> Iterator[dict[str, Any]]:
        """A row for each leakage that passes any image down."""
        for leakage in leakages:
            passed = self.confidence >= self.threshold(leakage)
            if passed.any():
                yield {
                    "leakage": leakage,
                    "accuracy": round((self.sides == self.true_sides)[passed].mean(), 6),
                    "realised_leakage": round(passed.mean(), 6),
                    "largest_group": round(np.bincount(self.true_sides).max() / len(passed), 6),
                }

    def histogram(self) -> Iterator[dict[str, Any]]:
        """Each true group's margins. With more than two groups, a wrong turn's is negative."""
        margins = self.scores[:, 0]
        if self.scores.shape[1] > 1:
            margins = np.where(self.sides == self.true_sides, 1, -1) * self.confidence
        edges = np.histogram_bin_edges(margins.astype(float), BINS)
        threshold = round(self.threshold(HISTOGRAM_LEAKAGE), 6)
        for side in range(len(self.tree.children[self.tree.root])):
            counts = np.histogram(margins[self.true_sides == side], edges)[0]
            for low, high, count in zip(edges[:-1], edges[1:], counts, strict=True):
                yield {
                    "group": side + 1,
                    "margin_from": round(low, 6),
                    "margin_to": round(high, 6),
                    "images": count,
                    "leakage": HISTOGRAM_LEAKAGE,
                    "threshold": threshold,
                }
