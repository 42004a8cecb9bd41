"""The tree that every method returns. It is stored flat, so no code recurses on a deep one."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeVar

import numpy as np

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Tree:
    """A rooted tree over categories.

    Node `i < len(names)` is the leaf of category `i`. Every other node has two or more
    children, all with smaller numbers than its own, so the root is the last node.
    """

    names: tuple[str, ...]
    children: tuple[tuple[int, ...], ...]
    lengths: np.ndarray | None = None  # (nodes,) of the branch above each node
    support: np.ndarray | None = None  # (nodes,) from 0 to 1; NaN where there is none
    labels: tuple[str, ...] | None = None  # (nodes,) a leaf's name, a group's, or empty text

    @classmethod
    def from_links(
        cls,
        names: Sequence[str],
        root: Key,
        links: Mapping[Key, Sequence[Key]],
        leaves: Mapping[Key, int],
        lengths: Mapping[Key, float] | None = None,
        labels: Mapping[Key, str] | None = None,
    ) -> "Tree":
        """Build a Tree from one whose nodes are named by any hashable keys.

        `links` gives each inner node's children, and `leaves` each leaf's category. Leaves that
        it does not mention are cut off, and a node that is left with one child is bypassed.
        Of the `labels` along such a chain, the narrowest is kept.
        """
        top_down = [root]
        for key in top_down:
            top_down.extend(links.get(key, ()))
        children: list[tuple[int, ...]] = [()] * len(names)
        branch_lengths = np.zeros(2 * len(names))
        node_labels = list(names)
        number = dict(leaves)
        for key in reversed(top_down):
            below = tuple(number[child] for child in links.get(key, ()) if child in number)
            if len(below) == 1:
                number[key] = below[0]
            elif below:
                number[key] = len(children)
                children.append(below)
                node_labels.append("")
            if labels and below:
                node_labels[number[key]] = node_labels[number[key]] or labels.get(key, "")
            if lengths is not None and key in number:
                branch_lengths[number[key]] += lengths.get(key, 0.0)
        branch_lengths[len(children) - 1] = 0.0
        kept = None if lengths is None else branch_lengths[: len(children)]
        labelled = tuple(node_labels) if any(node_labels[len(names) :]) else None
        return cls(tuple(names), tuple(children), kept, labels=labelled)

    @property
    def root(self) -> int:
        return len(self.children) - 1

    @cached_property
    def parents(self) -> np.ndarray:
        """(nodes,) each node's parent; -1 for the root."""
        parents, counts = np.full(len(self.children), -1), list(map(len, self.children))
        parents[list(chain.from_iterable(self.children))] = np.repeat(range(len(counts)), counts)
        return parents

    @cached_property
    def sizes(self) -> np.ndarray:
        """(nodes,) the number of categories under each node."""
        sizes = [1] * len(self.names)
        for below in self.children[len(self.names) :]:
            sizes.append(sum(map(sizes.__getitem__, below)))
        return np.array(sizes)

    @cached_property
    def starts(self) -> np.ndarray:
        """(nodes,) where each node's categories begin in `order`."""
        starts, sizes = [0] * len(self.children), self.sizes.tolist()
        for node in range(self.root, len(self.names) - 1, -1):
            start = starts[node]
            for child in self.children[node]:
                starts[child] = start
                start += sizes[child]
        return np.array(starts)

    @cached_property
    def order(self) -> np.ndarray:
        """(categories,) the categories from left to right."""
        return np.argsort(self.starts[: len(self.names)])

    def leaves(self, node: int) -> np.ndarray:
        """The categories under a node, from left to right."""
        return self.order[self.starts[node] : self.starts[node] + self.sizes[node]]

    def level(self, depth: int) -> list[int]:
        """The nodes `depth` steps below the root, from left to right."""
        nodes = [self.root]
        for _ in range(depth):
            nodes = [child for node in nodes for child in self.children[node]]
        return nodes
