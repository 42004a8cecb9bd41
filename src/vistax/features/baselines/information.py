"""Binary features that tell classes apart: their thresholds, and a greedy choice among them.

The method is Vidal-Naquet and Ullman's (2003), with a class variable of any number of values.
Information is in bits.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numba import njit

MAX_IMAGES = 4000  # the largest sample from which features and thresholds are chosen
MIN_PER_CLASS = 20  # if a sample cannot hold this many of every class, it leaves classes out


class Choice(NamedTuple):
    """Each field is (chosen,), in the order of choosing, so the first k are the choice of k."""

    candidate: np.ndarray
    threshold: np.ndarray  # a feature is present above it
    information: np.ndarray  # its mutual information with the class
    gain: np.ndarray  # the minimum, over the earlier features, of the information that it adds


def sample(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The rows to learn from, ascending: all, or a bounded number with enough of each class."""
    if len(labels) <= MAX_IMAGES:
        return np.arange(len(labels))
    classes = labels.max() + 1
    each = max(MIN_PER_CLASS, MAX_IMAGES // classes)
    kept = rng.permutation(classes)[: MAX_IMAGES // each]
    return np.sort(np.hstack([rng.permutation(np.flatnonzero(labels == k))[:each] for k in kept]))


def choose(responses: Iterable[np.ndarray], labels: np.ndarray, count: int) -> Choice:
    """Up to `count` features, from consecutive (candidates, images) blocks of responses.

    Each step takes the candidate whose minimum gain, over those already chosen, is the largest.
    """
    labels = np.unique(labels, return_inverse=True)[1]
    table, sizes = n_log_n(len(labels)), np.bincount(labels)
    thresholds, information, present = [], [], []
    for block in responses:
        block = np.ascontiguousarray(block, np.float32)
        cuts, bits = _best_cuts(block, np.argsort(block, axis=1), labels, sizes, table)
        thresholds.append(cuts)
        information.append(bits)
        present.append(block > cuts[:, None])
    threshold, alone = np.concatenate(thresholds), np.concatenate(information)
    ranked, counts = np.argsort(-alone, kind="stable"), np.empty((len(sizes), 4), np.int64)
    order, gain = _greedy(
        np.concatenate(present), alone, ranked, labels, table, counts, min(count, len(alone))
    )
    return Choice(order, threshold[order], alone[order], gain)


def signs(present: np.ndarray) -> np.ndarray:
    """Unit vectors of two values, whose dot product falls in step with their Hamming distance."""
    return (np.where(present, 1, -1) / np.sqrt(present.shape[-1])).astype(np.float32)


def n_log_n(max_count: int) -> np.ndarray:
    """n log2 n for n up to `max_count`, so that an entropy of counts needs no logarithm."""
    counts = np.arange(max_count + 1.0)
    return counts * np.log2(np.maximum(counts, 1))


@njit(cache=True, nogil=True)
def _best_cuts(
    block: np.ndarray, orders: np.ndarray, labels: np.ndarray, sizes: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's most informative threshold, midway between two values, and its information."""
    images = len(labels)
    cuts, bits = np.empty(len(block), np.float32), np.zeros(len(block))
    for row in range(len(block)):
        values, order = block[row], orders[row]
        below, change = np.zeros(len(sizes), np.int64), 0.0
        cuts[row] = values[order[-1]]
        for rank in range(1, images):
            k = labels[order[rank - 1]]
            left, right = below[k], sizes[k] - below[k]
            change += table[left + 1] - table[left] + table[right - 1] - table[right]
            below[k] += 1
            low, high = values[order[rank - 1]], values[order[rank]]
            found = (change + table[images] - table[rank] - table[images - rank]) / images
            if low < high and found > bits[row] + 1e-12:
                middle = np.float32((low + high) / 2)
                cuts[row], bits[row] = middle if middle < high else low, found
    return cuts, bits


@njit(cache=True, nogil=True)
def _greedy(
    present: np.ndarray,
    alone: np.ndarray,
    ranked: np.ndarray,
    labels: np.ndarray,
    table: np.ndarray,
    counts: np.ndarray,
    count: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The chosen candidates and their gains. A candidate's minimum gain can only fall, so it is
    not updated while it trails the leader (Fleuret, 2004). Ties go by `ranked`."""
    min_gain, seen = np.full(len(alone), np.inf), np.zeros(len(alone), np.int64)
    order, gains = np.empty(count, np.int64), np.empty(count)
    order[0], gains[0], min_gain[ranked[0]] = ranked[0], alone[ranked[0]], -1.0
    for step in range(1, count):
        best = -0.5
        for candidate in ranked:
            while min_gain[candidate] > best and seen[candidate] < step:
                other = order[seen[candidate]]
                both = _joint_information(present[candidate], present[other], labels, table, counts)
                gain = np.rint(max(0.0, both - alone[other]) * 1e10) / 1e10
                min_gain[candidate] = min(min_gain[candidate], gain)
                seen[candidate] += 1
            if min_gain[candidate] > best:
                order[step], best = candidate, min_gain[candidate]
        gains[step], min_gain[order[step]] = best, -1.0
    return order, gains


@njit(cache=True, nogil=True)
def _joint_information(
    a: np.ndarray, b: np.ndarray, labels: np.ndarray, table: np.ndarray, counts: np.ndarray
) -> float:
    """The information that two features hold about the class. `counts` is a work array."""
    for k in range(len(counts)):
        counts[k, 0] = counts[k, 1] = counts[k, 2] = counts[k, 3] = 0
    for image in range(len(labels)):
        counts[np.uint64(labels[image]), np.uint64(2 * a[image] + b[image])] += 1
    total, all0, all1, all2, all3 = table[len(labels)], 0, 0, 0, 0
    for k in range(len(counts)):
        n0, n1, n2, n3 = counts[k, 0], counts[k, 1], counts[k, 2], counts[k, 3]
        total += table[n0] + table[n1] + table[n2] + table[n3] - table[n0 + n1 + n2 + n3]
        all0, all1, all2, all3 = all0 + n0, all1 + n1, all2 + n2, all3 + n3
    return (total - table[all0] - table[all1] - table[all2] - table[all3]) / len(labels)
