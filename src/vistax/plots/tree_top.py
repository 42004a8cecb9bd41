"""The top of a tree that is too large to print: its big groups, each drawn as one leaf."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vistax.taxonomy.tree import Tree

OPENED_SHARE = 1 / 32  # a group with more of the categories than this is opened
MIN_SHARE = 1 / 400  # smaller groups get no line of their own


class Top(NamedTuple):
    tree: Tree
    origins: np.ndarray  # (nodes,) each one's node in the whole tree; for strays, their parent's
    sizes: np.ndarray  # (nodes,) the number of categories that each stands for


def top_of(tree: Tree, label: Callable[[int], str]) -> Top:
    """`label` gives the text for a node of the whole tree.

    Strays, the parts that are too small for a line, share one line at each fork. A learned tree
    often sheds them one at a time, and those along such a chain share a line too.
    """
    count = len(tree.names)
    links: dict[int, list[int]] = {}
    leaves: dict[int, tuple[str, int]] = {}  # the text and size; a fork's strays have the key ~fork
    waiting = [tree.root]
    for node in waiting:
        parts = [node]
        while len(parts) == 1 and tree.sizes[parts[0]] > OPENED_SHARE * count:
            below = [c for c in tree.children[parts[0]] if tree.sizes[c] >= MIN_SHARE * count]
            if not below:
                break
            parts = below
        if parts == [node]:
            leaves[node] = label(node), tree.sizes[node]
            continue
        waiting += parts
        links[node] = list(parts)
        if strays := tree.sizes[node] - tree.sizes[parts].sum():
            links[node].append(~node)
            leaves[~node] = (
                f"{strays:,} other {'category' if strays == 1 else 'categories'}",
                strays,
            )

    keys = [*leaves, *reversed(links)]  # children before their parents
    number = {key: place for place, key in enumerate(keys)}
    children = tuple(tuple(number[child] for child in links.get(key, ())) for key in keys)
    origins = np.array([max(key, ~key) for key in keys])
    sizes = np.array([leaves[key][1] if key in leaves else tree.sizes[key] for key in keys])
    support = None
    if tree.support is not None:
        support = np.where(np.array(keys) < 0, np.nan, tree.support[origins])
    names = tuple(text for text, _ in leaves.values())
    return Top(Tree(names, children, support=support), origins, sizes)
