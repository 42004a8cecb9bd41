"""UPGMA, or average linkage: join the two groups whose members are closest on average."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np

from vistax.taxonomy.distances import to_distances
from vistax.taxonomy.method_settings import DistanceSettings
from vistax.taxonomy.rooting import with_even_ties
from vistax.taxonomy.tree import Tree


def build(
    affinity: np.ndarray,
    names: Sequence[str],
    rng: np.random.Generator,
    **settings: Unpack[DistanceSettings],
) -> Tree:
    return from_distances(to_distances(affinity, **settings), names, rng)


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
