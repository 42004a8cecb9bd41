"""How far each branch can be trusted, judged by trees built from resampled trials.

The measure is the transfer bootstrap of Lemoine et al. (2018), applied to rooted groups. Counting
exact matches fails on large trees: one wandering category in a hundred takes a group's support to
zero. Here a replicate gives full credit if it has the group, and loses a share for each category
that must be moved to make its closest group match. For a pair, the two measures are the same.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numba import njit

from vistax.taxonomy.tree import Tree


def with_support(tree: Tree, replicates: Iterable[Tree]) -> Tree:
    """The tree with support on its inner branches. Replicates have its names, in any order."""
    count = len(tree.names)
    inner = np.arange(count, tree.root)
    moves = [_transfer_distances(tree, inner, replicate) for replicate in replicates]
    if not moves:
        return replace(tree, support=None)
    # Every replicate has each leaf and the root as groups, which bounds the moves that are needed.
    max_moves = np.minimum(tree.sizes[inner] - 1, count - tree.sizes[inner])
    support = np.full(len(tree.children), np.nan)
    support[inner] = np.round(1 - np.mean(moves, axis=0) / max_moves, 4)
    return replace(tree, support=support)


def _transfer_distances(tree: Tree, nodes: np.ndarray, replicate: Tree) -> np.ndarray:
    """(nodes,) the smallest symmetric difference between each group and any of the replicate's."""
    if sorted(replicate.names) != sorted(tree.names):
        raise ValueError("a replicate must have the same categories as the tree")
    number_of = {name: number for number, name in enumerate(replicate.names)}
    leaves = np.array([number_of[tree.names[leaf]] for leaf in tree.order])
    largest_child = np.array([max(c, key=tree.sizes.item, default=-1) for c in tree.children])
    own = tree.parents, tree.starts, tree.sizes, largest_child
    return _along_heavy_paths(leaves, *own, replicate.parents, replicate.sizes)[nodes]


@njit(cache=True, nogil=True)
def _along_heavy_paths(
    leaves: np.ndarray,
    parents: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
    largest_child: np.ndarray,
    their_parents: np.ndarray,
    their_sizes: np.ndarray,
) -> np.ndarray:
    """(nodes,) transfer distances. `leaves` are the tree's from left to right, by their numbers in
    the replicate.

    From a leaf, a group grows for as long as it is its parent's largest child, so each category is
    added only log n times (Truszkowski, Gascuel and Swenson, 2019). A group of the replicate
    differs from it by the sum of their sizes, less twice their overlap.
    """
    distances, surplus = np.zeros(len(parents), np.int64), their_sizes.copy()
    for first in range(len(leaves)):
        node, lowest, start, end = first, 1, starts[first], starts[first]
        while True:
            grown = starts[node], starts[node] + sizes[node]
            for other in np.append(leaves[grown[0] : start], leaves[end : grown[1]]):
                while other >= 0:
                    surplus[other] -= 2
                    lowest, other = min(lowest, surplus[other]), their_parents[other]
            distances[node], (start, end) = sizes[node] + lowest, grown
            if parents[node] < 0 or largest_child[parents[node]] != node:
                break
            node = parents[node]
        for other in leaves[start:end]:
            while other >= 0 and surplus[other] != their_sizes[other]:
                surplus[other], other = their_sizes[other], their_parents[other]
    return distances
