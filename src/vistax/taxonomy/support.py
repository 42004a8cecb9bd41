"""How far each branch can be trusted, judged by trees built from resampled trials.

The measure is the transfer bootstrap of Lemoine et al. (2018), applied to rooted groups. Counting
exact matches fails on large trees: one wandering category in a hundred takes a group's support to
zero. Here a replicate gives full credit if it has the group, and loses a share for each category
that must be moved to make its closest group match. For a pair, the two measures are the same.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from vistax.taxonomy.tree import Tree

NODES_AT_ONCE = 128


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
    start_of = dict(zip(tree.names, tree.starts, strict=False))
    positions = np.array([start_of[replicate.names[leaf]] for leaf in replicate.order])[:, None]
    sizes = replicate.sizes.astype(np.int32)[:, None]
    distances = np.empty(len(nodes), dtype=int)
    for first in range(0, len(nodes), NODES_AT_ONCE):
        some = nodes[first : first + NODES_AT_ONCE]
        inside = (positions >= tree.starts[some]) & (
            positions < tree.starts[some] + tree.sizes[some]
        )
        # A group is a run of the replicate's leaves, so running totals give every overlap.
        running = np.zeros((len(positions) + 1, len(some)), dtype=np.int32)
        np.cumsum(inside, axis=0, out=running[1:])
        shared = running[replicate.starts + replicate.sizes] - running[replicate.starts]
        distances[first : first + len(some)] = tree.sizes[some] + (sizes - 2 * shared).min(axis=0)
    return distances
