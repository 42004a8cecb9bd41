"""Names for a tree's groups, such as "crab, crayfish or lobster".

The model, the page and the drawing all name their tree here, so that they agree. The names depend
on the tree's shape and the affinities alone, and not on how the nodes are numbered.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np

from vistax.taxonomy.tree import Tree

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TYPICAL_MEMBERS = 3


def named(tree: Tree, affinity: "csr_array | None") -> Tree:
    """The tree with a label on every node. A group that has none is named by its typical members.

    `affinity` is (categories, categories), in the order of the tree's names.
    """
    count = len(tree.names)
    labels = [*tree.names, *(tree.labels or [""] * len(tree.children))[count:]]
    taken = set(labels)
    for node, members in enumerate(typical_members(tree, affinity)):
        if not labels[node]:
            # Two groups differ in size or share no member, so their names differ too. Another
            # order is needed only where the user has a name like "crab or crayfish" already.
            names = [tree.names[member] for member in members]
            choices = [_listing(order, tree.sizes[node]) for order in permutations(names)]
            labels[node] = next((text for text in choices if text not in taken), choices[0])
            taken.add(labels[node])
    return replace(tree, labels=tuple(labels))


def typical_members(tree: Tree, affinity: "csr_array | None") -> list[list[int]]:
    """For each node, up to three of its categories: those with most affinity to the rest of it.

    Affinity counts in both directions. The most typical comes first, and ties go by name.
    """
    count = len(tree.names)
    gains = None if affinity is None else _gains(tree, affinity)
    alphabetical = np.argsort(sorted(range(count), key=tree.names.__getitem__))
    totals = np.zeros(count)
    typical = [[leaf] for leaf in range(count)]
    for node in range(count, len(tree.children)):
        # Totals only grow on the way up. So a member can lead here only if it led in its own
        # child, or gains here, and the work is bounded by the number of affinities.
        candidates = np.array([leaf for child in tree.children[node] for leaf in typical[child]])
        if gains is not None:
            row = slice(gains.indptr[node], gains.indptr[node + 1])
            totals[gains.indices[row]] += gains.data[row]
            candidates = np.array(list({*candidates.tolist(), *gains.indices[row].tolist()}))
        ranking = np.lexsort((alphabetical[candidates], -totals[candidates]))
        typical.append(candidates[ranking[:TYPICAL_MEMBERS]].tolist())
    return typical


def _listing(names: Sequence[str], size: int) -> str:
    if size > len(names):
        return f"{names[0]}, {names[1]} and {size - 2:,} more"
    return f"{', '.join(names[:-1])} or {names[-1]}"


def _gains(tree: Tree, affinity: "csr_array") -> "csr_array":
    """(nodes, categories) a category's affinity to the others that it first meets at a node."""
    from scipy import sparse  # not at the top: a saved model's names need no SciPy

    pairs = sparse.coo_array(sparse.triu(affinity + affinity.T, k=1))
    meetings = np.tile(_common_ancestors(tree, pairs.row, pairs.col), 2)
    # Whole numbers add up exactly in any order, so the numbering cannot decide a tie.
    _, exponent = np.frexp(pairs.data.max(initial=0))
    weights = np.tile(np.round(pairs.data.astype(float) * 2.0 ** (30 - exponent)), 2)
    members = np.concatenate([pairs.row, pairs.col])
    return sparse.csr_array((weights, (meetings, members)), (len(tree.children), len(tree.names)))


def _common_ancestors(tree: Tree, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(pairs,) the smallest group that holds both of two different categories."""
    # Each gap between neighbouring leaves belongs to the node that parts them. Parents have the
    # larger numbers, so the answer is the largest owner of a gap between the two leaves.
    owners = np.zeros(len(tree.names), dtype=int)
    later_children = np.flatnonzero(tree.starts > tree.starts[tree.parents])
    owners[tree.starts[later_children]] = tree.parents[later_children]
    left = np.minimum(tree.starts[first], tree.starts[second]) + 1
    right = np.maximum(tree.starts[first], tree.starts[second]) + 1
    ancestors = np.zeros(len(first), dtype=int)
    width = 1  # owners[i] is the largest among the `width` gaps from i on
    while width < len(tree.names):
        covered = np.flatnonzero((right - left) // width == 1)
        ancestors[covered] = np.maximum(owners[left[covered]], owners[right[covered] - width])
        owners = np.maximum(owners[:-width], owners[width:])
        width *= 2
    return ancestors
