"""Hierarchical k-means: a wide, shallow tree over categories that are given as points."""

import math
import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from vistax.taxonomy.tree import Tree

MAX_POINTS_FOR_RESTARTS = 2000  # with more, k-means runs from a single start to save time


def kmeans_tree(
    points: np.ndarray, names: Sequence[str], branching: int, rng: np.random.Generator
) -> Tree:
    """The tree over (categories, dimensions) points.

    A node just above the leaves has about `branching` categories, and no node has more than twice
    that many children.
    """
    count = len(names)
    links: dict[int, list[int]] = {}
    waiting, next_node = [(count, np.arange(count))], count + 1
    while waiting:
        node, members = waiting.pop()
        if len(members) <= 2 * branching:
            links[node] = members.tolist()
            continue
        bottom_nodes = len(members) / branching
        levels = math.ceil(math.log(bottom_nodes, 2 * branching))
        starts = 3 if count < MAX_POINTS_FOR_RESTARTS else 1
        clusters = max(2, round(bottom_nodes ** (1 / levels)))
        groups = _cluster_labels(points[members], clusters, starts, rng)
        links[node] = list(range(next_node, next_node + groups.max() + 1))
        waiting += [(child, members[groups == k]) for k, child in enumerate(links[node])]
        next_node += len(links[node])
    return Tree.from_links(names, count, links, {leaf: leaf for leaf in range(count)})


def _cluster_labels(
    points: np.ndarray, count: int, starts: int, rng: np.random.Generator
) -> np.ndarray:
    model = KMeans(count, n_init=starts, max_iter=25, random_state=rng.integers(2**31))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        groups = np.unique(model.fit_predict(points), return_inverse=True)[1]
    # If all points coincide, k-means finds one cluster, and they are dealt out in turn instead.
    return groups if groups.any() else np.arange(len(points)) % count
