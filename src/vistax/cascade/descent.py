"""The notebook's cascade: pass an image down the tree while the branch classifiers are sure."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from vistax.cascade.branch import decide
from vistax.cascade.levels import Level
from vistax.classify.model import BATCH, Engine, Model, Scorer
from vistax.taxonomy.tree import Tree

MIN_ARRIVALS = 20  # training images that a threshold is taken from, where the node has them
# A node's table is read from memory once for all the images that reach it together, and a deep node
# gets a small share of them. So a cascade gathers more images than a flat classifier needs to.
MAX_GATHERED = 4 * BATCH

# The confidence that an image needs in order to leave each node. A node that is absent passes
# nothing down, and its branch classifier is not asked.
Thresholds = Mapping[int, float]
Arrivals = dict[int, np.ndarray]  # the images of a batch that wait at each node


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
            if len(sample) < MIN_ARRIVALS:
                sample = level.confidence[routed]
            everything = leakage == 1 or len(sample) == 0
            found[node] = 0.0 if everything else float(np.quantile(sample, 1 - leakage))
            moving &= ~routed | (level.confidence >= found[node])
        at = level.reached
    return found


class Answers(NamedTuple):
    categories: np.ndarray  # (images,)
    nodes: np.ndarray  # (images,) where each image was classified

    @classmethod
    def blank(cls, images: int) -> "Answers":
        return cls(np.empty(images, int), np.empty(images, int))


class Paths(NamedTuple):
    """Each image's way from the root when every node passes it down.

    Thresholds only decide how far along it an image gets, so this gives the answers under any.
    """

    nodes: np.ndarray  # (depth + 1, images); an image that reaches a leaf stays there
    categories: np.ndarray  # (depth + 1, images) the answer if the image stops at that node
    confidence: np.ndarray  # (depth + 1, images) of the branch from that node, or else 0

    def answers(self, needed: Thresholds) -> Answers:
        limits = np.full(self.nodes.max() + 1, np.inf, self.confidence.dtype)
        for node in needed.keys() & range(len(limits)):
            limits[node] = needed[node]
        stops = (self.confidence < limits[self.nodes]).argmax(axis=0)
        images = np.arange(len(stops))
        return Answers(self.categories[stops, images], self.nodes[stops, images])


def _scores(scorer: Scorer, codes: Any, images: np.ndarray) -> np.ndarray:
    """In parts that fit the cache. More at once are slower, which would handicap flat the most."""
    parts = np.array_split(images, max(1, -(-len(images) // BATCH)))
    return np.vstack([scorer.scores(codes, part) for part in parts])


class Cascade:
    def __init__(self, engine: Engine, tree: Tree, flat: Model, levels: Sequence[Level]) -> None:
        self.engine, self.tree, self.depth = engine, tree, len(levels)
        self.batch_size = MAX_GATHERED if engine.sparse else BATCH
        self.branches = {node: m for level in levels for node, m in level.branches.items()}
        self.classifiers = {node: m for level in levels for node, m in level.classifiers.items()}
        self.classifiers[tree.root] = flat
        self._branch_scorers = {node: engine.compile(m) for node, m in self.branches.items()}
        self._scorers = {node: engine.compile(m) for node, m in self.classifiers.items()}
        self._categories = {node: np.sort(tree.leaves(node)) for node in self.classifiers}
        self._term_counts: dict[tuple[int, ...], int] = {}

    def batches(self, vectors: np.ndarray) -> Iterator[np.ndarray]:
        """Of equal sizes, since a small last batch would read every table for a few images."""
        return iter(np.array_split(vectors, -(-len(vectors) // self.batch_size)))

    def classify(self, vectors: np.ndarray, needed: Thresholds) -> Answers:
        parts = []
        for batch in self.batches(vectors):
            codes, answers = self.engine.encode(batch), Answers.blank(len(batch))
            arrivals = {self.tree.root: np.arange(len(batch))}
            while arrivals:
                arrivals = self.step(codes, arrivals, needed, answers)
            parts.append(answers)
        return Answers(*(np.concatenate(part) for part in zip(*parts, strict=True)))

    def step(
        self, codes: Any, arrivals: Arrivals, needed: Thresholds, answers: Answers
    ) -> Arrivals:
        """Return the images that these nodes pass down, and write the others' answers."""
        below = {}
        for node, images in arrivals.items():
            staying = images
            if node in needed:
                sides, confidence = decide(_scores(self._branch_scorers[node], codes, images))
                sides[confidence < needed[node]] = -1
                for side, child in enumerate(self.tree.children[node]):
                    if len(passed := images[sides == side]):
                        below[child] = passed
                staying = images[sides < 0]
            if len(staying):
                answers.nodes[staying] = node
                answers.categories[staying] = self._best_below(node, codes, staying)
        return below

    def trace(self, vectors: np.ndarray) -> Paths:
        parts = [self._trace(self.engine.encode(b), len(b)) for b in self.batches(vectors)]
        return Paths(*(np.hstack(part) for part in zip(*parts, strict=True)))

    def _trace(self, codes: Any, count: int) -> Paths:
        shape = self.depth + 1, count
        nodes = np.full(shape, self.tree.root)
        paths = Paths(nodes, np.empty(shape, int), np.zeros(shape, np.float32))
        for depth, reached in enumerate(nodes):
            for node in np.unique(reached):
                images = np.flatnonzero(reached == node)
                paths.categories[depth, images] = self._best_below(node, codes, images)
                if node in self.branches:
                    scores = _scores(self._branch_scorers[node], codes, images)
                    sides, paths.confidence[depth, images] = decide(scores)
                    nodes[depth + 1 :, images] = np.array(self.tree.children[node])[sides]
        return paths

    def _best_below(self, node: int, codes: Any, images: np.ndarray) -> np.ndarray | int:
        if not self.tree.children[node]:
            return node
        return self._categories[node][_scores(self._scorers[node], codes, images).argmax(axis=1)]

    def cost(self, answers: Answers, needed: Thresholds) -> dict[str, float]:
        """Per image: classifiers evaluated and distinct terms in them. And the realised leakage:
        of all arrivals at nodes that could pass an image down, the share that was passed."""
        classifiers = terms = arrivals = passes = 0
        for node, count in zip(*np.unique(answers.nodes, return_counts=True), strict=True):
            path = [node]
            while path[-1] != self.tree.root:
                path.append(self.tree.parents[path[-1]])
            asked = [step for step in path if step in needed]
            models = [self.branches[step] for step in asked]
            if node in self.classifiers:
                models.append(self.classifiers[node])
            if (key := (node, *asked)) not in self._term_counts:
                distinct = np.unique(np.concatenate([model.terms for model in models]), axis=0)
                self._term_counts[key] = len(distinct)
            arrivals += count * len(asked)
            passes += count * (len(path) - 1)
            classifiers += count * sum(len(model.bias) for model in models)
            terms += count * self._term_counts[key]
        return {
            "realised_leakage": passes / max(arrivals, 1),
            "classifiers_per_image": classifiers / len(answers.nodes),
            "terms_per_image": terms / len(answers.nodes),
        }
