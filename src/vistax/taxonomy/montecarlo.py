"""Groups of equal size, found by swapping categories to lessen the affinity between groups."""

import numpy as np
from numba import njit
from scipy import sparse

from vistax.taxonomy.divisive import Split

SWAPS_PER_CATEGORY = 400
RESTARTS = 4


def splitter(rng: np.random.Generator, branches: int | str = 2) -> Split:
    def split(affinities: sparse.csr_array, members: np.ndarray) -> np.ndarray:
        count = len(members)
        groups = min(count, 2 if branches == "auto" else int(branches))
        affinities.sort_indices()
        matrix = (
            affinities.indptr.astype(np.int64),
            affinities.indices.astype(np.int64),
            affinities.data,
        )
        restarts = [
            _anneal(*matrix, rng.permutation(count) % groups, SWAPS_PER_CATEGORY * count, rng)
            for _ in range(RESTARTS)
        ]
        return max(restarts, key=lambda found: found[1])[0]

    return split


@njit(cache=True)
def _anneal(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    groups: np.ndarray,
    swaps: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, float]:
    """Simulated annealing on a CSR matrix: the final groups, and the total affinity within them.

    A swap for the worse may be accepted until the temperature reaches 0, after 80% of the swaps.
    """
    count = len(groups)
    to_group = np.zeros((count, groups.max() + 1))  # each category's affinity with each group
    for i in range(count):
        for n in range(starts[i], starts[i + 1]):
            to_group[i, groups[columns[n]]] += values[n]
    initial_temperature = np.sqrt((values**2).sum() / count)
    for swap in range(swaps):
        i, j = int(rng.random() * count), int(rng.random() * count)
        a, b = groups[i], groups[j]
        if a == b:
            continue
        at = starts[i] + np.searchsorted(columns[starts[i] : starts[i + 1]], j)
        between = values[at] if at < starts[i + 1] and columns[at] == j else 0.0
        gain = to_group[i, b] - to_group[i, a] + to_group[j, a] - to_group[j, b] - 2 * between
        temperature = initial_temperature * max(0.0, 1 - 1.25 * swap / swaps) ** 2
        if gain <= temperature * np.log(1 - rng.random()):
            continue
        for moved, old, new in ((i, a, b), (j, b, a)):
            groups[moved] = new
            for n in range(starts[moved], starts[moved + 1]):
                to_group[columns[n], old] -= values[n]
                to_group[columns[n], new] += values[n]
    within = 0.0
    for i in range(count):
        within += to_group[i, groups[i]]
    return groups, within
