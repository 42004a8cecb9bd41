"""Answers that climb the taxonomy until they are sure enough to keep a promised share not wrong.

The idea is hedging (Deng, Krause, Berg and Fei-Fei, 2012). The threshold is a conformal one, as
in Goren, Galil and El-Yaniv (2024).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vistax.model.probabilities import Probabilities
from vistax.taxonomy.tree import Tree

# An unusual image is answered with at most this many times the risk that the confidence allows.
UNUSUAL_RISK = 2


class Promise(NamedTuple):
    """What held-out images show, from which the thresholds for any confidence follow.

    The usual threshold keeps the promise on more images like the collection's, where easy images
    leave room for risks on the others. A batch from a new place has few easy images, and many that
    are unusual. So those have a threshold of their own, from the similar-together folds. Each must
    hold for several mixes of the categories.
    """

    wrong_up_to: np.ndarray  # (mixes, images) from the function of that name
    # (kinds, mixes, images) with a sum of 1 over the images. The first kind is that of the random
    # folds, and any second one that of the similar-together folds.
    weights: np.ndarray
    familiarity: np.ndarray  # (images,)
    sure_up_to: np.ndarray  # (images,) from the function of that name; empty up to format 3
    # The familiarity below which the answer is `unknown`. Up to format 3 it is NaN, which stands
    # for 1 - confidence.
    unfamiliar: np.ndarray
    unusual: np.ndarray  # the familiarity below which an image counts as unusual

    @property
    def images(self) -> int:
        """Those that it rests on, in random folds."""
        return int(np.count_nonzero(self.weights[0, 0]))

    def supports(self, confidence: float) -> bool:
        return all(_allowance(weights, confidence) >= 0 for weights in self.weights[0])

    def thresholds(self, confidence: float) -> tuple[float, float]:
        """A node is the answer once its probability is above the first, or for an unusual image,
        above the second. Neither falls as the confidence rises."""
        at_risk = np.where(self.is_unfamiliar(self.familiarity, confidence), 0, self.wrong_up_to)
        usual = _threshold(at_risk, self.weights[0], confidence)
        if not self.supports(confidence):
            usual = max(usual, confidence)
        apart = _threshold(
            at_risk * (self.familiarity < self.unusual), self.weights[-1], confidence
        )
        unusual = max(usual, apart, 1 - UNUSUAL_RISK * (1 - confidence))
        # An answer whose chance of being wrong is under half of what the confidence allows is
        # always given. In a small collection, one wrong label could push a threshold to 1.
        return min(usual, (1 + confidence) / 2), min(unusual, (1 + confidence) / 2)

    def needed(
        self, familiarity: np.ndarray, confidence: float, known: tuple[float, float] | None = None
    ) -> np.ndarray:
        """(images,) the probability that each one's answer must exceed. The `thresholds` may be
        `known` already."""
        usual, unusual = known or self.thresholds(confidence)
        needed = np.where(familiarity < self.unusual, unusual, usual)
        return np.where(self.is_unfamiliar(familiarity, confidence), np.inf, needed)

    def is_unfamiliar(self, familiarity: np.ndarray, confidence: float) -> np.ndarray:
        limit = 1 - confidence if np.isnan(self.unfamiliar) else float(self.unfamiliar)
        return familiarity < limit - 1e-6

    def unknown_share(self, confidence: float) -> float | None:
        """Of more images like the collection's, with whichever mix gives the most."""
        if not len(self.sure_up_to):
            return None
        is_unknown = self.sure_up_to <= self.needed(self.familiarity, confidence)
        return float((self.weights[0] @ is_unknown).max())


def _threshold(at_risk: np.ndarray, weights: np.ndarray, confidence: float) -> float:
    """The lowest that keeps the promise for each of the mixes."""
    return max(_for_one_mix(*mix, confidence) for mix in zip(at_risk, weights, strict=True))


def _for_one_mix(at_risk: np.ndarray, weights: np.ndarray, confidence: float) -> float:
    at_risk = np.where(weights > 0, at_risk, 0)
    order = np.argsort(-at_risk, kind="stable")
    # One standard error is kept in hand, so that the promise holds for most collections, and not
    # merely on average over them.
    error = np.sqrt(confidence * (1 - confidence) / _effective_images(weights))
    allowed = np.searchsorted(np.cumsum(weights[order]), _allowance(weights, confidence) - error)
    return float(np.append(at_risk[order], 0)[allowed])


def _allowance(weights: np.ndarray, confidence: float) -> float:
    """The share of held-out images that may be wrong, if one more image might be too."""
    return (1 - confidence) - confidence / _effective_images(weights) + 1e-9


def _effective_images(weights: np.ndarray) -> float:
    """As many images of equal weight would tell as much."""
    return 1 / float(np.square(weights, dtype=float).sum())


def wrong_up_to(tree: Tree, probabilities: Probabilities, labels: np.ndarray) -> np.ndarray:
    """(images,) the probability of the largest group on the way up that lacks the true category:
    any lower threshold answers the image wrongly. It is 0 where the best category is right."""
    found, climbing = np.zeros(len(labels)), np.ones(len(labels), bool)
    for images, nodes, mass in _ascent(tree, probabilities, climbing):
        lacks = ~contains(tree, nodes, labels[images])
        found[images[lacks]], climbing[images] = mass[lacks], lacks
    return found


def sure_up_to(tree: Tree, probabilities: Probabilities) -> np.ndarray:
    """(images,) the probability of the largest group on the way up: with any threshold from there
    on, the answer is `unknown`."""
    tops = np.array(tree.children[tree.root])
    tops = tops[np.argsort(tree.starts[tops])]
    places = tree.starts[probabilities.categories[:, 0]]
    nodes = tops[np.searchsorted(tree.starts[tops], places, "right") - 1]
    return _mass(tree, probabilities, np.arange(len(nodes)), nodes)


def answer_nodes(tree: Tree, probabilities: Probabilities, needed: np.ndarray) -> np.ndarray:
    """(images,) the first node on each one's way up whose probability is above `needed`. The root
    stands for `unknown`."""
    answers, climbing = np.full(len(needed), tree.root), np.isfinite(needed)
    for images, nodes, mass in _ascent(tree, probabilities, climbing):
        is_sure = mass > needed[images]
        answers[images[is_sure]], climbing[images] = nodes[is_sure], ~is_sure
    return answers


def contains(tree: Tree, nodes: np.ndarray, categories: np.ndarray) -> np.ndarray:
    place = tree.starts[categories] - tree.starts[nodes]
    return (place >= 0) & (place < tree.sizes[nodes])


def _ascent(
    tree: Tree, probabilities: Probabilities, climbing: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Step by step from the best categories up: the images that are still `climbing`, which the
    caller updates; their nodes, short of the root; and those nodes' probabilities."""
    at = probabilities.categories[:, 0].astype(int)
    while len(images := np.flatnonzero(climbing & (at != tree.root))):
        nodes = at[images]
        yield images, nodes, _mass(tree, probabilities, images, nodes)
        at[images] = tree.parents[nodes]


def _mass(
    tree: Tree, probabilities: Probabilities, images: np.ndarray, nodes: np.ndarray
) -> np.ndarray:
    categories, listed, unlisted, found = (array[images] for array in probabilities)
    inside = contains(tree, nodes[:, None], categories) & found
    return (listed * inside).sum(axis=1) + unlisted * (tree.sizes[nodes] - inside.sum(axis=1))
