"""How well a tree fits the distances between its categories."""

from typing import Any

import numpy as np
from sklearn.metrics import silhouette_score

from vistax.taxonomy.tree import Tree


def tree_scores(tree: Tree, distances: np.ndarray, depth: int) -> list[dict[str, Any]]:
    """A row for each level down to `depth`, with the silhouette of its groups. A category that
    stands alone, here or higher up, is a group with a silhouette of 0."""
    cophenetic = round(cophenetic_correlation(tree, distances), 6)
    groups, rows = np.zeros(len(tree.names), int), []
    for level in range(1, depth + 1):
        for node in tree.level(level):
            groups[tree.leaves(node)] = node
        count = len(set(groups))
        alone = count == len(groups)
        score = 0.0 if alone else silhouette_score(distances, groups, metric="precomputed")
        found = {"silhouette": round(float(score), 6), "cophenetic": cophenetic}
        rows.append({"depth": level, "groups": count, **found})
    return rows


def cophenetic_correlation(tree: Tree, distances: np.ndarray) -> float:
    """The correlation of each pair's distance with the height at which it joins in the tree.

    Not every tree has branch lengths, so a node's height is the mean distance of the pairs that
    join at it. For UPGMA that is its own height. The result is NaN if all distances are equal.
    """
    ordered = distances[np.ix_(tree.order, tree.order)]
    pairs = ordered[np.triu_indices(len(ordered), 1)]
    mean, explained = pairs.mean(), 0.0
    for node in range(len(tree.names), len(tree.children)):
        end, total, count = tree.starts[node] + tree.sizes[node], 0.0, 0
        for child in tree.children[node]:
            edge = tree.starts[child] + tree.sizes[child]
            block = ordered[tree.starts[child] : edge, edge:end]
            total, count = total + block.sum(), count + block.size
        explained += count * (total / count - mean) ** 2
    # Heights are means of the distances, so the squared correlation is the variance explained.
    return float(np.sqrt(explained / (len(pairs) * pairs.var()))) if np.ptp(pairs) else np.nan
