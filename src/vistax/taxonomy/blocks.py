"""A tree of so many categories that the distances between all of them would not fit.

Its top forks are spectral cuts. Each block of categories below them gets a tree of its own.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from vistax.taxonomy.distances import MIN_DISTANCE
from vistax.taxonomy.divisive import symmetric
from vistax.taxonomy.spectral import broad_split
from vistax.taxonomy.tree import Tree

BLOCK = 1000  # categories at most


def in_blocks(
    affinity: np.ndarray | sparse.csr_array,
    names: Sequence[str],
    build: Callable[[np.ndarray, list[str]], Tree],
    rng: np.random.Generator,
) -> Tree:
    """`build` makes a tree, whose leaves are equally far from its root, from dense affinities."""
    children: list[tuple[int, ...]] = [()] * len(names)
    heights = [0.0] * len(names)

    def grow(members: np.ndarray, among: sparse.csr_array) -> int:
        """Add the nodes above these categories, and give the number of the last."""
        if len(members) > BLOCK:
            side = broad_split(among, rng).astype(bool)
            children.append(tuple(grow(members[k], among[k][:, k]) for k in (~side, side)))
            heights.append(max(heights[child] for child in children[-1]) + MIN_DISTANCE)
            return len(children) - 1
        block, numbers = build(among.toarray(), [names[k] for k in members]), members.tolist()
        assert block.lengths is not None
        for below in block.children[len(members) :]:
            numbers.append(len(children))
            children.append(tuple(numbers[child] for child in below))
            heights.append(heights[numbers[below[0]]] + block.lengths[below[0]])
        return numbers[-1]

    # In the order of their names, categories that nothing tells apart would seem to form groups.
    order = rng.permutation(len(names))
    grow(order, symmetric(affinity)[order][:, order])
    shape, levels = Tree(tuple(names), tuple(children)), np.array(heights)
    return Tree(shape.names, shape.children, levels[shape.parents] - levels)
