"""Where to root a tree, and how to resolve its ties.

Distances settle neither. Both are chosen to give even splits, which a shallow cascade needs.
"""

import numpy as np

from vistax.taxonomy.tree import Tree

# A root's smaller side has at least this share of the categories that the most even root gives it.
MIN_BALANCE = 2 / 3


def rooted(tree: Tree) -> Tree:
    """The same unrooted tree, rooted at the middle of the longest branch that splits it evenly.

    Midpoint rooting would follow the two most outlying categories, and often cuts off just one.
    """
    assert tree.lengths is not None
    count = len(tree.names)
    links = {node: list(below) for node, below in enumerate(tree.children)}
    lengths = dict(enumerate(tree.lengths.tolist()))
    branch_lengths = tree.lengths[:-1].copy()
    if len(top := links[tree.root]) == 2:  # unrooted, the root's two branches are one
        branch_lengths[top] = branch_lengths[top].sum()
    smaller = np.minimum(tree.sizes, count - tree.sizes)[:-1]
    even = np.flatnonzero(smaller >= MIN_BALANCE * smaller.max())
    cut = int(max(even, key=lambda node: (round(branch_lengths[node], 9), smaller[node])))

    # Each node on the way from the cut to the old root becomes the child of the one before it.
    new_root = -1
    links[new_root] = [cut]
    previous, child, length = new_root, cut, lengths[cut]
    while (parent := int(tree.parents[child])) >= 0:
        links[parent].remove(child)
        links[previous].append(parent)
        lengths[parent], length = length, lengths[parent]
        previous = child = parent
    lengths[cut] = 0.0
    rerooted = Tree.from_links(tree.names, new_root, links, {i: i for i in range(count)}, lengths)
    assert rerooted.lengths is not None
    rerooted.lengths[list(rerooted.children[rerooted.root])] = branch_lengths[cut] / 2
    return rerooted


def with_even_ties(tree: Tree, rng: np.random.Generator) -> Tree:
    """The tree with its inner branches of length zero rearranged into even two-way splits.

    Categories that nothing tells apart would otherwise come off one by one, in a long chain.
    Their order is drawn at random, so that replicate trees lend such splits no support.
    """
    assert tree.lengths is not None
    count = len(tree.names)
    tied = np.abs(tree.lengths) <= 1e-8 * np.abs(tree.lengths).max()
    tied[:count] = tied[tree.root] = False
    links: dict[int, list[int]] = {}
    for node in range(count, len(tree.children)):
        below = tree.children[node]
        links[node] = [part for c in below for part in (links.pop(c) if tied[c] else [c])]

    polytomies = [node for node, below in links.items() if len(below) > 2]
    next_node = len(tree.children)
    for node in polytomies:
        halves: tuple[list[int], list[int]] = ([], [])
        totals = [0, 0]
        for part in sorted(rng.permutation(links[node]).tolist(), key=lambda p: -tree.sizes[p]):
            lighter = int(totals[1] < totals[0])
            halves[lighter].append(part)
            totals[lighter] += tree.sizes[part]
        links[node] = [next_node, next_node + 1]
        for half in halves:
            links[next_node] = half
            if len(half) > 2:
                polytomies.append(next_node)
            next_node += 1
    lengths = dict(enumerate(np.maximum(tree.lengths, 0.0).tolist()))
    return Tree.from_links(tree.names, tree.root, links, {i: i for i in range(count)}, lengths)
