"""How well a tree agrees with groups that are known beforehand."""

from collections import Counter
from collections.abc import Hashable, Mapping

from vistax.errors import UserError
from vistax.taxonomy.tree import Tree


def triplet_agreement(tree: Tree, groups: Mapping[str, Hashable]) -> float:
    """The share of triplets in which the pair joins strictly lower in the tree than the third.

    A triplet is two categories of one group and one of another. Categories that are only in the
    tree, or only in `groups`, play no part. A random binary tree scores about a third.
    """
    totals = Counter(groups[name] for name in tree.names if name in groups)
    known = totals.total()
    triplets = sum(size * (size - 1) // 2 * (known - size) for size in totals.values())
    if not triplets:
        raise UserError(
            f"The reference groups name {known} of the tree's categories, in {len(totals)} groups. "
            "They need two of one group and one of another, spelt as in the tree."
        )
    counts_under = {
        leaf: Counter([groups[name]] if name in groups else [])
        for leaf, name in enumerate(tree.names)
    }
    agreeing = 0
    for node in range(len(tree.names), len(tree.children)):
        merged, *others = sorted(
            (counts_under.pop(c) for c in tree.children[node]), key=len, reverse=True
        )
        pairs: Counter[Hashable] = Counter()  # by group, the pairs that first meet at this node
        for other in others:
            pairs.update({group: merged[group] * size for group, size in other.items()})
            merged.update(other)
        outside = known - merged.total()
        agreeing += sum(n * (outside - (totals[g] - merged[g])) for g, n in pairs.items())
        counts_under[node] = merged
    return agreeing / triplets
