"""What lies under each node, from the images' assignments."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

from vistax.studies.unsupervised.listing import Row
from vistax.taxonomy.tree import Tree

EXAMPLES = 6


def lineage(leaf: str) -> list[str]:
    """The nodes from the root down to this one."""
    steps = leaf.split("/")
    return ["/".join(steps[: k + 1]) for k in range(len(steps))]


def node_table(assignments: Iterable[Row]) -> list[dict[str, Any]]:
    """A row for each example at each node, parents first.

    A leaf shows its most typical images, and an inner node those of its largest leaves in turn.
    """
    leaves = defaultdict(list)
    for row in sorted(assignments, key=lambda row: (-float(row["similarity"]), row["path"])):
        leaves[row["node"]].append(row["path"])
    below = defaultdict(list)
    for leaf in sorted(leaves, key=lambda leaf: (-len(leaves[leaf]), leaf)):
        for node in lineage(leaf):
            below[node].append(leaves[leaf])
    return [
        {
            "node": node,
            "parent": node.rpartition("/")[0],
            "level": node.count("/") + 1,
            "images": sum(map(len, below[node])),
            "example": path,
        }
        for node in sorted(below, key=lambda node: list(map(int, node.split("/")[1:])))
        for path in islice(filter(None, chain.from_iterable(zip_longest(*below[node]))), EXAMPLES)
    ]


def leaf_tree(nodes: Sequence[dict[str, Any]]) -> Tree:
    """The tree of the node table's leaves."""
    links = defaultdict(list)
    parents = {row["node"]: row["parent"] for row in nodes}
    for node, parent in parents.items():
        links[parent].append(node)
    names = [node for node in parents if node not in links]
    return Tree.from_links(names, "root", links, {name: k for k, name in enumerate(names)})
