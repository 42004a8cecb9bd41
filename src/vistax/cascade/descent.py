"""The notebook's cascade: pass an image down the tree while the branch classifiers are sure."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from vistax.cascade.branch import decide
from vistax.cascade.levels import Level
from vistax.classify.model import Engine, Model, batches
from vistax.taxonomy.tree import Tree

FEWEST_ARRIVALS = 20  # training images that a threshold is taken from, where the node has them

# The confidence that an image needs in order to leave each node. A node that is absent passes
# nothing down, and its branch classifier is not asked.
Thresholds = Mapping[int, float]


def thresholds(tree: Tree, levels: Sequence[Level], leakage: float) -> dict[int, float]:
    """Thresholds that pass down `leakage` of the training images that arrive at each node."""
    found: dict[int, float] = {}
    if leakage == 0:
        return found
    at = np.full(len(levels[0].reached), tree.root)
    moving = np.ones(len(at), bool)
    for level in levels:
        for node in level.branches:
            routed = at == node
            sample = level.confidence[routed & moving]
            if len(sample) < FEWEST_ARRIVALS:
                sample = level.confidence[routed]
            everything = leakage == 1 or len(sample) == 0
            found[node] = 0.0 if everything else float(np.quantile(sample, 1 - leakage))
            moving &= ~routed | (level.confidence >= found[node])
        at = level.reached
    return found


class Answers(NamedTuple):
    categories: np.ndarray  # (images,)
    nodes: np.ndarray  # (images,) where each image was classified


class Cascade:
    def __init__(self, engine: Engine, tree: Tree, flat: Model, levels: Sequence[Level]) -> None:
        self.engine, self.tree = engine, tree
        self.branches = {node: m for level in levels for node, m in level.branches.items()}
        self.classifiers = {node: m for level in levels for node, m in level.classifiers.items()}
        self.classifiers[tree.root] = flat
        self._branch_scorers = {node: engine.compile(m) for node, m in self.branches.items()}
        self._scorers = {node: engine.compile(m) for node, m in self.classifiers.items()}
        self._categories = {node: np.sort(tree.leaves(node)) for node in self.classifiers}

    def classify(self, vectors: np.ndarray, needed: Thresholds) -> Answers:
        parts = [self._descend(self.engine.encode(b), len(b), needed) for b in batches(vectors)]
        return Answers(*(np.concatenate(part) for part in zip(*parts, strict=True)))

    def _descend(self, codes: Any, count: int, needed: Thresholds) -> Answers:
        answers = Answers(np.empty(count, int), np.empty(count, int))
        waiting = [(self.tree.root, np.arange(count))]
        while waiting:
            node, images = waiting.pop()
            if node in needed:
                sides, confidence = decide(self._branch_scorers[node].scores(codes, images))
                sides[confidence < needed[node]] = -1
                for side, child in enumerate(self.tree.children[node]):
                    if len(passed := images[sides == side]):
                        waiting.append((child, passed))
                images = images[sides < 0]
            answers.nodes[images] = node
            if not self.tree.children[node]:
                answers.categories[images] = node
            elif len(images):
                best = self._scorers[node].scores(codes, images).argmax(axis=1)
                answers.categories[images] = self._categories[node][best]
        return answers

    def cost(self, answers: Answers, needed: Thresholds) -> dict[str, float]:
        """Per image: classifiers evaluated and distinct terms in them. And the realised leakage:
        of all arrivals at nodes that could pass an image down, the share that was passed."""
        classifiers = terms = arrivals = passes = 0
        for node, count in zip(*np.unique(answers.nodes, return_counts=True), strict=True):
            path = [node]
            while path[-1] != self.tree.root:
                path.append(self.tree.parents[path[-1]])
            models = [self.branches[step] for step in path if step in needed]
            arrivals += count * len(models)
            passes += count * (len(path) - 1)
            if node in self.classifiers:
                models.append(self.classifiers[node])
            classifiers += count * sum(len(model.bias) for model in models)
            terms += count * len(np.unique(np.concatenate([m.terms for m in models]), axis=0))
        return {
            "realised_leakage": passes / max(arrivals, 1),
            "classifiers_per_image": classifiers / len(answers.nodes),
            "terms_per_image": terms / len(answers.nodes),
        }
