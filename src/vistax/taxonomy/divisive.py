"""Grow a tree from the top, with any way of splitting a set of categories."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from vistax.taxonomy.tree import Tree

# A Split takes the symmetric (n, n) affinities among a node's categories and those categories' (n,)
# numbers. It returns (n,) group labels, of which at least two must differ.
Split = Callable[[sparse.csr_array, np.ndarray], np.ndarray]


def grow(affinity: np.ndarray | sparse.csr_array, names: Sequence[str], split: Split) -> Tree:
    """Split the categories, then each group of them, until every category stands alone."""
    count = len(names)
    links: dict[int, list[int]] = {}
    waiting = [(count, np.arange(count), symmetric(affinity))]
    next_node = count + 1
    while waiting:
        node, members, affinities = waiting.pop()
        groups = np.arange(2) if len(members) == 2 else split(affinities, members)
        links[node] = []
        for first in np.sort(np.unique(groups, return_index=True)[1]):
            inside = np.flatnonzero(groups == groups[first])
            if len(inside) == 1:
                links[node].append(int(members[first]))
            else:
                links[node].append(next_node)
                waiting.append((next_node, members[inside], affinities[inside][:, inside]))
                next_node += 1
    return Tree.from_links(names, count, links, {leaf: leaf for leaf in range(count)})


def symmetric(affinity: np.ndarray | sparse.csr_array) -> sparse.csr_array:
    """The affinity plus its transpose. The diagonal is dropped: it would unbalance the groups."""
    upper = sparse.triu(sparse.csr_array(affinity + affinity.T, dtype=float), 1)
    return sparse.csr_array(upper + upper.T)
