"""Detections drawn from TAX's own model, on a known tree."""

from itertools import product

import numpy as np

from vistax.studies.unsupervised.state import Prior


def plant(rng, branches=(3, 2), images_per_leaf=20, detections=500, words=100):
    """The bags, the (images, levels) paths, each detection's level and topic, and a prior.

    Each node gives 70% to a topic of its own, and mixes all topics at random for the rest. (Were
    two cousins to have one mixture, they would make as good a pair of siblings.)
    """
    levels = len(branches) + 1
    leaves = list(product([0], *map(range, branches)))
    nodes = sorted({leaf[: k + 1] for leaf in leaves for k in range(levels)})
    topics = len(nodes)
    vocabulary = rng.dirichlet(np.full(words, 0.1), topics)
    shares = 0.7 * np.eye(topics) + 0.3 * rng.dirichlet(np.ones(topics), topics)
    mixtures = dict(zip(nodes, shares, strict=True))
    paths = rng.permutation(np.repeat(leaves, images_per_leaf, axis=0))
    level = rng.integers(levels, size=(len(paths), detections))
    own = np.array([[mixtures[tuple(path[: k + 1])] for k in range(levels)] for path in paths])
    topic = _draw(own[np.arange(len(paths))[:, None], level], rng)
    bags = list(_draw(vocabulary[topic], rng))
    return bags, paths, level, topic, Prior(levels, 30, words, 0.01, 1.0, 0.01)


def _draw(chances, rng):
    return (chances.cumsum(axis=-1)[..., :-1] < rng.random((*chances.shape[:-1], 1))).sum(axis=-1)
