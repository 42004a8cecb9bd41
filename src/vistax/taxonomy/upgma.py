"""UPGMA, or average linkage: join the two groups whose members are closest on average."""

from collections.abc import Sequence

import numpy as np

from vistax.taxonomy.rooting import with_even_ties
from vistax.taxonomy.tree import Tree


def from_distances(distances: np.ndarray, names: Sequence[str], rng: np.random.Generator) -> Tree:
    """The tree for (C, C) distances. All its leaves are equally far from the root."""
    # Not Biopython's `upgma`, which ignores the groups' sizes and so computes WPGMA.
    from scipy.cluster.hierarchy import linkage

    count = len(names)
    joins = linkage(distances[np.triu_indices(count, 1)], "average")
    pairs = joins[:, :2].astype(int)
    heights = np.concatenate([np.zeros(count), joins[:, 2] / 2])
    lengths = np.zeros(len(heights))
    lengths[pairs] = heights[count:, None] - heights[pairs]
    children = ((),) * count + tuple(map(tuple, pairs.tolist()))
    return with_even_ties(Tree(tuple(names), children, lengths), rng)
