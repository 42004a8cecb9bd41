"""Real AdaBoost.MH over decision stumps (Schapire and Singer, 1999).

Each pair of an image and a class has a weight. A round finds the one stump that serves all the
classes best, and gives each class a vote on either side of it. scikit-learn's AdaBoost has a stump
vote for one class only, which does poorly among a hundred.
"""

import numpy as np
from numba import njit

from vistax.classify.model import Model
from vistax.classify.stumps import StumpLearner
from vistax.progress import tracked

CUTS = 7  # thresholds that are tried on an entry
TRIED = 4  # random entries in a round: many weak stumps overfit less than a few strong ones
RATE = 0.4  # the learning rate, by which each stump's optimal votes are shrunk
COLUMNS_AT_ONCE = 256


class AdaBoost(StumpLearner):
    def fit(self, rows: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Model:
        entries, cuts, bins = binned(self.data, rows)
        sizes = np.bincount(labels)
        # Classes weigh the same, and half of all weight is on images with their own class.
        share = (1 / (2 * len(sizes) * sizes[labels])).astype(np.float32)
        own, others = share, np.repeat(share[:, None] / (len(sizes) - 1), len(sizes), axis=1)
        others[np.arange(len(rows)), labels] = 0
        rounds = self.settings["boost_rounds"]
        terms, votes = np.empty((rounds, 1, 2)), np.empty((rounds, 2, len(sizes)), np.float32)
        for step in tracked(range(rounds), rounds, "rounds"):
            tried = rng.choice(len(entries), min(TRIED, len(entries)), replace=False)
            entry, cut = _round(bins, tried, labels, own, others, votes[step])
            terms[step] = entries[entry], cuts[entry, cut]
        distinct, term_of_round = np.unique(terms, axis=0, return_inverse=True)
        coef = np.zeros((len(distinct), len(sizes)), np.float32)
        np.add.at(coef, term_of_round.ravel(), votes[:, 1] - votes[:, 0])
        return Model(distinct, coef, votes[:, 0].sum(axis=0))


def binned(vectors: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The entries that vary, their (entries, CUTS) thresholds, and (entries, rows) how many of
    these each value is above.

    Most of a histogram is zero, so the first threshold is just above the smallest value, and the
    others divide the rest evenly. Each lies midway between two values.
    """
    length = vectors.shape[1]
    cuts, bins = np.empty((length, CUTS), np.float32), np.zeros((length, len(rows)), np.uint8)
    for start in range(0, length, COLUMNS_AT_ONCE):
        run = slice(start, start + COLUMNS_AT_ONCE)
        values = np.ascontiguousarray(vectors[rows, run].T)
        _bin(values, np.sort(values, axis=1), cuts[run], bins[run])
    varying = np.flatnonzero(bins.any(axis=1)) if bins.any() else np.arange(1)
    return varying, cuts[varying], bins[varying]


@njit(cache=True, nogil=True)
def _bin(values: np.ndarray, ordered: np.ndarray, cuts: np.ndarray, bins: np.ndarray) -> None:
    count = values.shape[1]
    for entry in range(len(values)):
        row = ordered[entry]
        at_minimum = np.searchsorted(row, row[0], side="right")
        for cut in range(CUTS):
            low = row[at_minimum - 1 + (count - at_minimum) * cut // CUTS]
            high = row[min(np.searchsorted(row, low, side="right"), count - 1)]
            middle = np.float32((low + high) / 2)
            cuts[entry, cut] = threshold = middle if middle < high else low
            for image in range(count):
                bins[entry, image] += values[entry, image] > threshold


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _round(
    bins: np.ndarray,
    tried: np.ndarray,
    labels: np.ndarray,
    own: np.ndarray,
    others: np.ndarray,
    votes: np.ndarray,
) -> tuple[int, int]:
    """The best entry and cut. Fills the (2 sides, classes) `votes`, and updates the weights:
    (images,) with their `own` class, and (images, classes) with the `others`."""
    images, classes = others.shape
    sums = np.empty((2, CUTS + 1, classes), np.float32)  # others' and own, up to each bin
    sides = np.empty((2, 2, classes), np.float32)
    min_loss, best_entry, best_cut = np.float32(9), tried[0], 0
    for entry in tried:
        sums[:] = 0
        for image in range(images):
            level = np.uint64(bins[entry, image])
            sums[1, level, np.uint64(labels[image])] += own[image]
            for k in range(classes):
                sums[0, level, k] += others[image, k]
        for kind in range(2):
            for cut in range(CUTS):
                for k in range(classes):
                    sums[kind, cut + 1, k] += sums[kind, cut, k]
        for cut in range(CUTS):
            loss = np.float32(0)
            for k in range(classes):
                against, towards = sums[0, cut, k], sums[1, cut, k]
                loss += np.sqrt(against * towards)
                loss += np.sqrt((sums[0, CUTS, k] - against) * (sums[1, CUTS, k] - towards))
            if loss < min_loss:
                min_loss, best_entry, best_cut = loss, entry, cut
                for kind in range(2):
                    for k in range(classes):
                        sides[0, kind, k] = sums[kind, cut, k]
                        sides[1, kind, k] = sums[kind, CUTS, k] - sums[kind, cut, k]
    factors, total = np.empty((2, classes), np.float32), 0.0
    smoothing = 1 / (images * classes)
    for side in range(2):
        for k in range(classes):
            odds = (sides[side, 1, k] + smoothing) / (sides[side, 0, k] + smoothing)
            votes[side, k] = RATE * np.log(odds) / 2
            factors[side, k] = factor = np.exp(votes[side, k])
            total += sides[side, 0, k] * factor + sides[side, 1, k] / factor
    scale = np.float32(1 / total)
    for image in range(images):
        above = np.uint64(bins[best_entry, image] > best_cut)
        # The floor keeps weights from becoming subnormal, on which arithmetic is very slow.
        own[image] = max(own[image] * scale / factors[above, labels[image]], np.float32(1e-15))
        for k in range(classes):
            others[image, k] = max(others[image, k] * scale * factors[above, k], np.float32(1e-15))
        others[image, labels[image]] = 0
    return best_entry, best_cut
