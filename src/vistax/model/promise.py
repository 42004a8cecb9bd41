"""Answers that climb the taxonomy until they are sure enough to keep a promised share not wrong.

The idea is hedging (Deng, Krause, Berg and Fei-Fei, 2012). The threshold is a conformal one, as
in Goren, Galil and El-Yaniv (2024).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vistax.model.probabilities import Probabilities
from vistax.taxonomy.tree import Tree


class Promise(NamedTuple):
    """What held-out images show, from which the threshold for any confidence follows."""

    overreach: np.ndarray  # (images,) from the function of that name
    familiarity: np.ndarray  # (images,)
    weights: np.ndarray  # (images,) with a sum of 1

    @property
    def effective_images(self) -> float:
        """As many images of equal weight would tell as much."""
        return 1 / float(np.square(self.weights, dtype=float).sum())

    def supports(self, confidence: float) -> bool:
        return self._allowance(confidence) >= 0

    def threshold(self, confidence: float) -> float:
        """A node is the answer once its probability is above this."""
        at_risk = np.where(is_unfamiliar(self.familiarity, confidence), 0, self.overreach)
        order = np.argsort(-at_risk, kind="stable")
        # One standard error is kept in hand, so that the promise holds for most collections, and
        # not merely on average over them.
        error = np.sqrt(confidence * (1 - confidence) / self.effective_images)
        allowed = np.searchsorted(
            np.cumsum(self.weights[order]), self._allowance(confidence) - error
        )
        threshold = float(np.append(at_risk[order], 0)[allowed])
        if not self.supports(confidence):
            threshold = max(threshold, confidence)
        # Half the risk that is allowed is always sure enough. In a small collection, one wrong
        # label could otherwise push the threshold to 1.
        return min(threshold, (1 + confidence) / 2)

    def _allowance(self, confidence: float) -> float:
        """The share of held-out images that may be wrong, if one more image might be too."""
        return (1 - confidence) - confidence / self.effective_images + 1e-9


def overreach(tree: Tree, probabilities: Probabilities, labels: np.ndarray) -> np.ndarray:
    """(images,) the probability of the largest group on the way up that lacks the true category:
    any lower threshold answers the image wrongly. It is 0 where the best category is right."""
    found, climbing = np.zeros(len(labels)), np.ones(len(labels), bool)
    for images, nodes, mass in _ascent(tree, probabilities, climbing):
        lacks = ~contains(tree, nodes, labels[images])
        found[images[lacks]], climbing[images] = mass[lacks], lacks
    return found


def is_unfamiliar(familiarity: np.ndarray, confidence: float) -> np.ndarray:
    return familiarity < 1 - confidence - 1e-6


def answer_nodes(
    tree: Tree,
    probabilities: Probabilities,
    familiarity: np.ndarray,
    confidence: float,
    threshold: float,
) -> np.ndarray:
    """(images,) the node that answers each. The root stands for `unknown`."""
    answers, climbing = (
        np.full(len(familiarity), tree.root),
        ~is_unfamiliar(familiarity, confidence),
    )
    for images, nodes, mass in _ascent(tree, probabilities, climbing):
        is_sure = mass > threshold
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
    categories, listed, unlisted, found = probabilities
    at = categories[:, 0].astype(int)
    while len(images := np.flatnonzero(climbing & (at != tree.root))):
        nodes = at[images]
        inside = contains(tree, nodes[:, None], categories[images]) & found[images]
        others = tree.sizes[nodes] - inside.sum(axis=1)
        yield images, nodes, (listed[images] * inside).sum(axis=1) + unlisted[images] * others
        at[images] = tree.parents[nodes]
