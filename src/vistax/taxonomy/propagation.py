"""Affinity propagation (Frey and Dueck, 2007), which finds its own number of groups.

Categories are gathered into groups, those into larger groups, and so on up to the root.
"""

import warnings
from collections.abc import Sequence

import numpy as np

from vistax.taxonomy.tree import Tree

DAMPING = 0.9  # high, because many nearly equal distances make the messages oscillate


def from_distances(distances: np.ndarray, names: Sequence[str], rng: np.random.Generator) -> Tree:
    roots, sizes = np.arange(len(names)), np.ones(len(names))
    links: dict[int, list[int]] = {}
    while len(roots) > 1:
        groups = _cluster_labels(distances, rng)
        members = groups == np.unique(groups)[:, None]
        parents = len(names) + len(links) + np.arange(len(members))
        links.update(zip(parents.tolist(), (roots[own].tolist() for own in members), strict=True))
        # Two groups are as far apart as their categories are on average.
        roots, weights = parents, members * sizes
        sizes = weights.sum(axis=1)
        distances = weights @ distances @ weights.T / np.outer(sizes, sizes)
    return Tree.from_links(names, int(roots[0]), links, {leaf: leaf for leaf in range(len(names))})


def _cluster_labels(distances: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(n,) labels for (n, n) distances. If no two items are grouped, all go in one group."""
    from sklearn.cluster import affinity_propagation

    with warnings.catch_warnings(action="ignore"):  # it warns of ties and of not converging
        groups = affinity_propagation(
            -distances,
            preference=-np.median(distances[np.triu_indices(len(distances), 1)]),
            damping=DAMPING,
            convergence_iter=50,
            max_iter=1000,
            random_state=int(rng.integers(2**31)),
        )[1]
    return groups if len(set(groups)) < len(groups) else np.zeros(len(groups), int)
