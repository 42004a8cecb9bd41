"""The compiled steps of a search: which turns to take, and the best category that was reached."""

import numpy as np
from numba import njit

# An image at a node (or at leaf ~node); the log of the probability that it belongs there; and
# whether it took the likeliest turn at every step.
VISIT = np.dtype([("image", "i4"), ("node", "i4"), ("log_probability", "f4"), ("greedy", "i4")])

Array = np.ndarray


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc", "nnan", "nsz"})
def descend(
    visits: Array, odds: Array, firsts: Array, children: Array, floor: float
) -> tuple[Array, Array]:
    """The next visits, to nodes and to leaves: those whose log probability is `floor` or more.

    The greedy path goes on however unlikely it is, so that every image reaches a leaf.
    """
    capacity = len(visits) * int(min(odds.shape[1], 1.1 * np.exp(-floor)) + 1)
    nodes, leaves = np.empty(capacity, VISIT), np.empty(capacity, VISIT)
    at_nodes = at_leaves = 0
    row = np.zeros(odds.shape[1] + 1, np.float32)
    for v in range(len(visits)):
        image, first, greedy = visits[v].image, firsts[visits[v].node], visits[v].greedy
        count = firsts[visits[v].node + 1] - first
        top = total = np.float32(0)
        for k in range(count - 1):
            row[k] = odds[v, k]
            top = row[k] if row[k] > top else top
        row[count - 1] = 0
        for k in range(count):
            total += _exp(row[k] - top)
        base = visits[v].log_probability - np.log(total) - top
        lowest = np.float32(min(floor - base, top) if greedy else floor - base)
        for k in range(count):
            if row[k] >= lowest:
                node, leads = children[first + k], int(greedy and row[k] == top)
                greedy -= leads
                if node >= 0:
                    at_nodes = _append(nodes, at_nodes, image, node, base + row[k], leads)
                else:
                    at_leaves = _append(leaves, at_leaves, image, node, base + row[k], leads)
    return nodes[:at_nodes], leaves[:at_leaves]


@njit(cache=True, nogil=True)
def keep_best(
    visits: Array, scores: Array, edges: Array, categories: Array, answers: Array, best: Array
) -> None:
    """Merge the flat scores of these leaves into each image's `answers` and their `best` scores,
    both (images, count) and in falling order. A tie goes to the lower category, as in argmax."""
    last = best.shape[1] - 1
    for v in range(len(visits)):
        image, first = visits[v].image, edges[~visits[v].node]
        for k in range(edges[~visits[v].node + 1] - first):
            score, category, place = scores[v, k], categories[first + k], last
            while place >= 0 and score >= best[image, place]:
                if score == best[image, place] and category > answers[image, place]:
                    break
                if place < last:
                    answers[image, place + 1] = answers[image, place]
                    best[image, place + 1] = best[image, place]
                answers[image, place], best[image, place] = category, score
                place -= 1


@njit(cache=True, nogil=True, inline="always")
def _append(
    visits: Array, count: int, image: int, node: int, log_probability: float, greedy: int
) -> int:
    visits[count].image, visits[count].node = image, node
    visits[count].log_probability, visits[count].greedy = log_probability, greedy
    return count + 1


@njit(cache=True, nogil=True, inline="always")
def _exp(x: np.float32) -> np.float32:
    """For x up to 0, to 1% wherever the result counts. Unlike the library's, it is vectorised."""
    y = (x if x > np.float32(-30) else np.float32(-30)) * np.float32(1 / 64)
    y = np.float32(1) + y * (np.float32(1) + y * np.float32(0.5))
    for _ in range(6):
        y *= y
    return y
