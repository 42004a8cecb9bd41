"""All that turns one way of classifying into probabilities, familiarity and answers."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vistax.classify.flat import Candidates
from vistax.classify.held_out import HeldOut
from vistax.collection.dataset.draws import FOLDS
from vistax.model.familiarity import Ranking
from vistax.model.probabilities import Probabilities, Softmax, fit_softmax
from vistax.model.promise import Promise, answer_nodes, overreach
from vistax.seeds import generator
from vistax.taxonomy.tree import Tree

if TYPE_CHECKING:  # answering does without SciPy, which growing a tree imports
    from vistax.model.fold_trees import FoldTrees

MAX_IMAGES = 20_000  # held-out ones that a calibration rests on, and that its file holds
DEFAULT_CONFIDENCE = 0.95
SLIPS = 0.03  # the share of labels that are taken to be random, when looking for wrong ones
PLAIN_MISTAKES = 0.005  # of the images: the most that are believed to be the classifier's own


class Verdicts(NamedTuple):
    probabilities: Probabilities
    familiarity: np.ndarray  # (images,)
    nodes: np.ndarray  # (images,) the answers in the taxonomy, whose root stands for `unknown`


class Calibration(NamedTuple):
    softmax: Softmax
    ranking: Ranking
    promise: Promise

    @classmethod
    def fit(
        cls, held_out: HeldOut, is_inside: np.ndarray, trees: "FoldTrees", sizes: np.ndarray
    ) -> "Calibration":
        """`is_inside` says for each training image whether the collection's `Extent` holds it, and
        `sizes` has the number of training images in each category."""
        held_out = calibration_sample(held_out)
        weights, count = _weights(held_out, sizes), len(sizes)
        weights = _discounting_wrong_labels(held_out, weights, count)
        softmax = fit_softmax(held_out, weights, count)
        ranking, familiarity = Ranking.of(held_out, weights, is_inside[held_out.rows], count)
        overreaches = np.zeros(len(weights))
        for own, tree in trees.parts(held_out.rows):
            probabilities = softmax.probabilities(held_out.only(own).candidates, count)
            overreaches[own] = overreach(tree, probabilities, held_out.labels[own])
        return cls(softmax, ranking, Promise(overreaches, familiarity, weights.astype(np.float32)))

    def judge(
        self,
        candidates: Candidates,
        is_inside: np.ndarray,
        tree: Tree,
        confidence: float,
        threshold: float | None = None,
    ) -> Verdicts:
        """`threshold` is the promise's for this confidence, if the caller has it already."""
        probabilities = self.softmax.probabilities(candidates, len(tree.names))
        familiarity = self.ranking.familiarity(candidates, is_inside)
        threshold = self.promise.threshold(confidence) if threshold is None else threshold
        nodes = answer_nodes(tree, probabilities, familiarity, confidence, threshold)
        return Verdicts(probabilities, familiarity, nodes)

    def arrays(self, prefix: str) -> Iterator[tuple[str, np.ndarray]]:
        for part, fields in self._asdict().items():
            yield from ((f"{prefix}{part}_{k}", np.asarray(v)) for k, v in fields._asdict().items())

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> "Calibration":
        return cls(
            Softmax(*(float(arrays[f"{prefix}softmax_{key}"]) for key in Softmax._fields)),
            Ranking(*(arrays[f"{prefix}ranking_{key}"] for key in Ranking._fields)),
            Promise(*(arrays[f"{prefix}promise_{key}"] for key in Promise._fields)),
        )


def calibration_sample(held_out: HeldOut) -> HeldOut:
    return held_out.only(np.sort(generator().permutation(len(held_out.rows))[:MAX_IMAGES]))


def _weights(held_out: HeldOut, sizes: np.ndarray) -> np.ndarray:
    """(images,) under which categories are equally common, and as large as they are in the model.

    While an image is held out its category is smaller: one of two images then stands for the
    categories that have a single image, which cannot be held out themselves.
    """
    reduced = sizes - np.maximum(1, np.round(sizes / FOLDS))
    octave, reduced_octave = (np.log2(np.maximum(n, 1)).astype(int) for n in (sizes, reduced))
    present = reduced_octave[np.unique(held_out.labels)]
    wanted, found = (np.bincount(n, minlength=64) + 1 for n in (octave, present))
    weights = held_out.weights * (wanted / found)[reduced_octave[held_out.labels]]
    return weights / weights.sum()


def _discounting_wrong_labels(held_out: HeldOut, weights: np.ndarray, count: int) -> np.ndarray:
    """The weights, with less for images that plainly belong to another category.

    They look like the surest of mistakes. A few in a hundred would use up all that the promise
    allows, and every answer would be `unknown`. Some are real mistakes, so a share stays.
    """
    robust = fit_softmax(held_out, weights, count, SLIPS).probabilities(held_out.candidates, count)
    of_label = robust.of(held_out.labels[:, None])[:, 0]
    is_plain = (robust.listed[:, 0] > 0.9) & (of_label < SLIPS / count)
    share = max(weights[is_plain].sum(), PLAIN_MISTAKES)
    weights = np.where(is_plain, weights * PLAIN_MISTAKES / share, weights)
    return weights / weights.sum()


def answer_and_kind(tree: Tree, node: int) -> tuple[str, str]:
    if node == tree.root:
        return "unknown", "unknown"
    if node < len(tree.names):
        return tree.names[node], "category"
    return tree.labels[node] if tree.labels else "", "group"
