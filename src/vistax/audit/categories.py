"""Tell categories that are the same thing from those that only look alike.

Both kinds are often taken for each other. But between look-alikes the evidence still leans the
right way, and between two halves of one category it does no better than a coin.
"""

from collections import Counter
from typing import Any

import numpy as np

from vistax.audit.evidence import Evidence, places_by_category, spread
from vistax.collection.dataset.labelled import Dataset

COLUMNS = ("category_a", "category_b", "verdict", "images", "separation")
SAME, LOOK_ALIKE = "same", "look-alike"
# A pair is listed if so many images are taken for the other, and such a share of either side.
MIN_MISTAKES, MIN_SHARE = 2, 0.05
MAX_SEPARATION = 0.72  # of categories that are the same
CLEAR_SEPARATION = 0.88  # there must also be enough images to rule this out, at 95% confidence
# The share of each side whose best guess is one of the two. Features that do not recognise a
# category cannot tell it from anything.
MIN_RECOGNISED = 0.6
MAX_COMPARED = 1000  # images of a side, since a huge category may be in very many pairs


def compare_categories(evidence: Evidence, images: Dataset) -> list[dict[str, Any]]:
    """Rows of `COLUMNS`: those that are the same first, then the least separated."""
    members = places_by_category(evidence.labels, len(images.names))
    best, groups = evidence.categories[:, 0], images.groups[evidence.rows]
    wrong = np.flatnonzero(best != evidence.labels)
    taken = Counter(zip(evidence.labels[wrong].tolist(), best[wrong].tolist(), strict=True))
    leanings = evidence.scores / spread(evidence.scores)
    leanings += evidence.similarities / spread(evidence.similarities)
    rows = []
    for a, b in sorted({(min(pair), max(pair)) for pair in taken}):
        sides, mistakes = [members[a], members[b]], (taken[a, b], taken[b, a])
        if sum(mistakes) < MIN_MISTAKES or not all(map(len, sides)):
            continue
        if max(n / len(side) for n, side in zip(mistakes, sides, strict=True)) < MIN_SHARE:
            continue
        sides = [side[:: len(side) // MAX_COMPARED + 1] for side in sides]
        leads = [_lead(evidence.categories[side], leanings[side], a, b) for side in sides]
        separation = _share_above(*leads)
        # The images of one group are as good as one, to the Mann-Whitney statistic's error.
        m, n = (len(np.unique(groups[side])) for side in sides)
        error = np.sqrt((m + n + 1) / (12 * m * n))
        is_same = (
            separation < min(MAX_SEPARATION, CLEAR_SEPARATION - 1.64 * error)
            and min(np.isin(best[side], (a, b)).mean() for side in sides) >= MIN_RECOGNISED
        )
        verdict = SAME if is_same else LOOK_ALIKE
        values = images.names[a], images.names[b], verdict, sum(mistakes), round(separation, 3)
        rows.append(dict(zip(COLUMNS, values, strict=True)))
    return sorted(rows, key=lambda row: (row["verdict"] != SAME, row["separation"], -row["images"]))


def _lead(categories: np.ndarray, leanings: np.ndarray, a: int, b: int) -> np.ndarray:
    """(images,) of category a over b. One that is in no column counts as the lowest that is."""
    lowest = leanings.min(axis=1, keepdims=True)
    first, second = (np.where(categories == k, leanings, lowest).max(axis=1) for k in (a, b))
    return first - second


def _share_above(first: np.ndarray, second: np.ndarray) -> float:
    """Of all pairs of a value from each, with ties as halves: the area under the ROC curve."""
    ordered = np.sort(second)
    below = np.searchsorted(ordered, first, "left") + np.searchsorted(ordered, first, "right")
    return float(below.mean() / (2 * len(second)))
