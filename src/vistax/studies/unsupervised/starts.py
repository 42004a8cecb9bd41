"""Where a chain starts: (images, levels) branch numbers, of which the first column is zero."""

import numpy as np

from vistax.studies.unsupervised.state import Prior

# The sampler joins leaves far more readily than it splits them, so a start has many branches.
BRANCHES = 6


def random_paths(counts: np.ndarray, prior: Prior, rng: np.random.Generator) -> np.ndarray:
    """Each image takes any branch at each node. `counts` is (images, words)."""
    paths = rng.integers(BRANCHES, size=(len(counts), prior.levels))
    paths[:, 0] = 0
    return paths


def greedy_paths(counts: np.ndarray, prior: Prior, rng: np.random.Generator) -> np.ndarray:
    """From the root down, split each node's images by k-means on their word histograms."""
    points = np.sqrt(counts / counts.sum(axis=1, keepdims=True))
    paths = np.zeros((len(counts), prior.levels), np.int64)
    for level in range(1, prior.levels):
        for node in np.unique(paths, axis=0):
            inside = (paths == node).all(axis=1)
            paths[inside, level] = _split(points[inside], level == prior.levels - 1, rng)
    return paths


def _split(points: np.ndarray, into_leaves: bool, rng: np.random.Generator) -> np.ndarray:
    """k-means labels. Leaves get the largest k; other nodes the best Calinski-Harabasz score."""
    # Imported here because it takes a second, and random starts do not need it.
    from sklearn.cluster import KMeans
    from sklearn.metrics import calinski_harabasz_score

    max_branches = min(BRANCHES, len(np.unique(points, axis=0)), len(points) // 2)
    splits = [
        KMeans(k, n_init=2, random_state=int(rng.integers(2**31))).fit_predict(points)
        for k in range(max(2, max_branches) if into_leaves else 2, max_branches + 1)
    ]
    unsplit = np.zeros(len(points), np.int64)
    return max(splits, key=lambda split: calinski_harabasz_score(points, split), default=unsplit)


STARTS = {"random": random_paths, "greedy": greedy_paths}
