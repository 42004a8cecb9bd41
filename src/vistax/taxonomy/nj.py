"""Neighbour joining (Saitou and Nei, 1987), which lets some categories be far from all others."""

from collections.abc import Sequence

import numpy as np

from vistax.taxonomy.rooting import rooted, with_even_ties
from vistax.taxonomy.tree import Tree

ROWS_AT_ONCE = 64  # so that a block of the search stays in the processor's cache


def from_distances(distances: np.ndarray, names: Sequence[str], rng: np.random.Generator) -> Tree:
    """The rooted tree for (C, C) distances. A branch that comes out negative is set to zero."""
    # Biopython's `nj` is pure Python, and takes most of an hour for 1,600 categories.
    count = len(names)
    # The top left corner of the matrix holds the distances among the groups not yet joined.
    matrix = np.array(distances, dtype=float)
    totals = matrix.sum(axis=1)
    nodes = list(range(count))
    children: list[tuple[int, ...]] = [()] * count
    lengths = np.zeros(2 * count - 1)
    for remaining in range(count, 2, -1):
        divergence = totals[:remaining] / (remaining - 2)
        i, j = _neighbours(matrix, divergence)
        lengths[nodes[i]] = (matrix[i, j] + divergence[i] - divergence[j]) / 2
        lengths[nodes[j]] = matrix[i, j] - lengths[nodes[i]]
        children.append((nodes[i], nodes[j]))

        joined = (matrix[i, :remaining] + matrix[j, :remaining] - matrix[i, j]) / 2
        joined[[i, j]] = 0.0
        totals[:remaining] += joined - matrix[i, :remaining] - matrix[j, :remaining]
        matrix[i, :remaining] = matrix[:remaining, i] = joined
        totals[i], nodes[i] = joined.sum(), len(children) - 1
        last = remaining - 1  # the new group took row i; the last group moves into row j
        matrix[j, :remaining] = matrix[last, :remaining]
        matrix[:remaining, j] = matrix[:remaining, last]
        totals[j], nodes[j] = totals[last], nodes[last]
    children.append((nodes[0], nodes[1]))
    lengths[nodes[:2]] = matrix[0, 1] / 2
    return with_even_ties(rooted(Tree(tuple(names), tuple(children), lengths)), rng)


def _neighbours(matrix: np.ndarray, divergence: np.ndarray) -> tuple[int, int]:
    """The pair i < j with the smallest `matrix[i, j] - divergence[i] - divergence[j]`."""
    remaining = len(divergence)
    row_minima = np.empty(remaining)
    for start in range(0, remaining, ROWS_AT_ONCE):
        stop = min(start + ROWS_AT_ONCE, remaining)
        block = matrix[start:stop, start:remaining] - divergence[start:]
        np.fill_diagonal(block, np.inf)
        block.min(axis=1, out=row_minima[start:stop])
    one = int(np.argmin(row_minima - divergence))
    row = matrix[one, :remaining] - divergence
    row[one] = np.inf
    other = int(np.argmin(row))
    return min(one, other), max(one, other)
