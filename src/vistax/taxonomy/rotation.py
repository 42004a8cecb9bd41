"""How many groups there are, by the rotation cost of Zelnik-Manor and Perona (2004).

With k clean groups, some rotation of the top k eigenvectors leaves one non-zero entry in each row.
The cost of a rotation is the mean over rows of sum(row^2) / max(row^2), which is then 1.
"""

import numpy as np
from scipy.linalg import qr

NEAR_TIE = 1e-3
MAX_STEPS = 200


def best_rotation(eigenvectors: np.ndarray) -> tuple[int, np.ndarray]:
    """The number of groups k, and (n,) labels that use every one of 0 to k - 1.

    `eigenvectors` is (n, kmax), largest eigenvalue first. k is from 2 to kmax, and above 2 it is at
    most n / 2: as k nears n, any eigenvectors at all can be aligned.
    """
    count, max_groups = eigenvectors.shape
    if count < 2 or max_groups < 2:
        raise ValueError("two groups need two rows and two eigenvectors")
    candidates = []
    for k in range(2, max(2, min(max_groups, count // 2)) + 1):
        cost, labels = align(eigenvectors[:, :k])
        if len(np.unique(labels)) == k:
            candidates.append(((cost - 1) / k, k, labels))  # the cost can reach k, so it is scaled
    if not candidates:
        return 2, np.argsort(np.argsort(eigenvectors[:, 1], kind="stable")) * 2 // count
    # Merging clean groups gives clean groups, so among equals the largest k is the true one.
    min_cost = min(cost for cost, _, _ in candidates)
    return next(
        (k, labels) for cost, k, labels in reversed(candidates) if cost <= min_cost + NEAR_TIE
    )


def align(vectors: np.ndarray) -> tuple[float, np.ndarray]:
    """The least cost found for (n, k) vectors, and (n,) the axis that each row then lies along."""
    count, k = vectors.shape
    norms = np.linalg.norm(vectors, axis=1)
    nonzero = norms > 1e-9 * norms.max()
    labels = np.zeros(count, dtype=int)
    if nonzero.sum() < k:
        return float(k), labels
    rows = vectors[nonzero] / norms[nonzero, None]
    # The cost has local minima. Each start points the axes at k rows that are far apart.
    starts = (qr(x.T, mode="r", pivoting=True)[1][:k] for x in (vectors[nonzero], rows))
    rotated = min((_descend(rows @ _nearest_rotation(rows[s].T)) for s in starts), key=_cost)
    labels[nonzero] = np.abs(rotated).argmax(axis=1)
    # A row of zeros lies along no axis: it gets the worst cost, and joins the smallest group.
    labels[~nonzero] = np.bincount(labels[nonzero], minlength=k).argmin()
    return float(nonzero.mean() * _cost(rotated) + (1 - nonzero.mean()) * k), labels


def _cost(rows: np.ndarray) -> float:
    return float(np.mean(1 / np.max(rows**2, axis=1)))  # the rows have length 1


def _nearest_rotation(matrix: np.ndarray) -> np.ndarray:
    left, _, right = np.linalg.svd(matrix)
    return left @ right


def _descend(rows: np.ndarray) -> np.ndarray:
    """The unit rows, rotated by gradient descent until the cost stops falling."""
    count, k = rows.shape
    cost, step = _cost(rows), 1.0
    for _ in range(MAX_STEPS):
        largest = np.arange(count), np.abs(rows).argmax(axis=1)
        gradient = np.zeros_like(rows)
        gradient[largest] = rows[largest] ** -3
        slope = rows.T @ gradient / count
        rotated = rows @ _nearest_rotation(np.eye(k) + step * (slope - slope.T))
        new_cost = _cost(rotated)
        if abs(cost - new_cost) < 1e-8:
            break
        if new_cost < cost:
            rows, cost, step = rotated, new_cost, step * 1.5
        else:
            step /= 3
    return rows
