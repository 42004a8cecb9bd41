"""Groups of like images for a person to name: where there are no labels, or the guesses fail."""

import numpy as np

from vistax.classify.model import top_k
from vistax.labelling.pool import OPEN, Pool
from vistax.labelling.space import squared_distances
from vistax.seeds import generator

CLUSTERED = 2000  # images
MOST_GROUPS = 40
LATEST = 48  # rejected images, around each of which an odd group is looked for
NEIGHBOURS = 8  # images in an odd group, at most
# In an odd group, a rejected image counts for up to 1, as far as its next guess is unlikely too.
ENOUGH, LABELLED_COUNTS = 1.5, -3


def centres(pool: Pool) -> np.ndarray:
    """(groups, dimensions) by Ward's clustering of a sample, the largest group first."""
    from scipy.cluster.hierarchy import fcluster, ward

    points = pool.points[generator("groups").permutation(len(pool))[:CLUSTERED]]
    if len(points) < 2:
        return points
    distances = np.sqrt(squared_distances(points, points)[np.triu_indices(len(points), 1)])
    count = np.clip(round(np.sqrt(len(pool)) / 2), 2, MOST_GROUPS)
    clusters = fcluster(ward(distances), count, "maxclust")
    numbers, sizes = np.unique(clusters, return_counts=True)
    largest_first = numbers[np.argsort(-sizes, kind="stable")]
    return np.array([points[clusters == number].mean(axis=0) for number in largest_first])


def unnamed_group(pool: Pool, centres: np.ndarray, rows: np.ndarray, size: int) -> np.ndarray:
    """Of these rows, the core of the first group in which nothing has been labelled, if any."""
    distances = squared_distances(pool.points, centres)
    nearest = distances.argmin(axis=1)
    unnamed = np.setdiff1d(nearest[rows], nearest[pool.table["label"] != OPEN])
    if not len(unnamed):
        return rows[:0]
    members = rows[nearest[rows] == unnamed[0]]
    members = members[np.argsort(distances[members, unnamed[0]], kind="stable")]
    return members[: min(size, max(size // 4, len(members) // 4))]


def odd_group(pool: Pool, rows: np.ndarray, size: int) -> np.ndarray:
    """Of these rows, like images on which the guesses fail and among which nothing is labelled, if
    the latest rejections show any. Naming them is quicker than rejecting guess after guess."""
    rejected = np.fromiter(pool.rejections, int)
    seeds = rejected[np.isin(rejected, rows)][-LATEST:]
    if not len(seeds):
        return seeds
    near = top_k(-squared_distances(pool.points[seeds], pool.points), NEIGHBOURS)
    is_open, is_rejected = pool.table["label"][near] == OPEN, np.isin(near, rejected)
    pool.score(np.unique(near[is_open & is_rejected]))
    lost = is_rejected * (1 - np.exp(pool.table["logs"][near, 0]))
    evidence = np.where(is_open, lost, LABELLED_COUNTS).sum(axis=1)
    best = near[evidence.argmax()]
    return best[np.isin(best, rows)][: size * (evidence.max() >= ENOUGH)]
