"""Groups from the leading eigenvectors of the normalised affinities."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from vistax.taxonomy.divisive import Split
from vistax.taxonomy.rotation import best_rotation

MAX_AUTO_BRANCHES = 8
MIN_SIDE_SHARE = 0.25  # of a node's categories on one side of a two-way split
# This share of the mean affinity is added to every pair. Without it, a few categories that are
# confused only with each other take over the eigenvectors.
REGULARISATION = 0.1
MAX_FOR_EXACT_CUT = 2000  # categories; a node of more gets a `broad_split`
FLATTENING, ROUNDS, INERTIA = 0.25, 10, 0.03  # see `broad_split`


def splitter(rng: np.random.Generator, branches: int | str = 2) -> Split:
    def split(affinities: sparse.csr_array, members: np.ndarray) -> np.ndarray:
        count = len(members)
        if branches != "auto" and count <= int(branches):
            return np.arange(count)
        if affinities.sum() == 0:
            return rng.permutation(count) % 2
        max_groups = (
            min(MAX_AUTO_BRANCHES, max(2, count // 2)) if branches == "auto" else int(branches)
        )
        if max_groups == 2 and count > MAX_FOR_EXACT_CUT:
            return broad_split(affinities, rng)
        vectors = leading_eigenvectors(affinities, max_groups, rng)
        if max_groups > 2:
            found, groups = best_rotation(vectors) if branches == "auto" else _k_ways(vectors)
            if found > 2 and len(set(groups)) > 1:
                return groups
        return _two_ways(affinities, vectors[:, 1] / np.abs(vectors[:, 0]))

    return split


def broad_split(affinities: sparse.csr_array, rng: np.random.Generator) -> np.ndarray:
    """(n,) 0 or 1, for a node of very many categories.

    The strongest affinities mark small families, which fit on either side. Broad likenesses show in
    the many weak ones, so a root evens them out. The second eigenvector's sign gives first sides.
    Then each category moves, for a few rounds, to the side that has more than its share of it.
    """
    flat, count = affinities.power(FLATTENING), affinities.shape[0]
    if flat.sum() == 0:
        return rng.permutation(count) % 2
    vectors, degrees = leading_eigenvectors(flat, 2, rng), flat.sum(axis=1) + 1e-9
    side = (vectors[:, 1] > 0).astype(float)
    for _ in range(ROUNDS):
        pull = flat @ side / degrees + INERTIA * side
        side = (pull > (1 + INERTIA) * (degrees @ side) / degrees.sum()).astype(float)
    if min(side.sum(), count - side.sum()) < MIN_SIDE_SHARE * count:
        return _two_ways(flat, vectors[:, 1] / np.abs(vectors[:, 0]))
    return side.astype(int)


def leading_eigenvectors(
    affinities: sparse.csr_array, count: int, rng: np.random.Generator
) -> np.ndarray:
    """(n, count) eigenvectors of D^-1/2 A D^-1/2, the largest eigenvalue's first."""
    n = affinities.shape[0]
    background = REGULARISATION * affinities.sum() / n**2
    scale = (affinities.sum(axis=1) + background * n) ** -0.5
    if n <= 400:
        normalised = (affinities.toarray() + background) * scale * scale[:, None]
        return np.linalg.eigh(normalised)[1][:, ::-1][:, :count]

    def product(vector: np.ndarray) -> np.ndarray:
        return scale * (affinities @ (scale * vector) + background * (scale @ vector))

    operator = LinearOperator((n, n), product, dtype=float)
    return eigsh(operator, count, which="LA", v0=rng.random(n), tol=1e-6)[1][:, ::-1]


def _two_ways(affinities: sparse.csr_array, position: np.ndarray) -> np.ndarray:
    """Cut the categories, in order of `position`, where the normalised cut is least."""
    count = len(position)
    order = np.argsort(position, kind="stable")
    ordered = affinities[order][:, order]
    degrees = ordered.sum(axis=1)
    cut = np.cumsum(degrees - 2 * sparse.tril(ordered).sum(axis=1))[:-1]
    mean = degrees.mean()
    volume = np.cumsum(degrees + REGULARISATION * mean)
    left = np.arange(1, count)
    cut += REGULARISATION * mean * left * (count - left) / count
    cost = cut / (volume[:-1] * (volume[-1] - volume[:-1]))
    cost[np.minimum(left, count - left) < int(MIN_SIDE_SHARE * count)] = np.inf
    return (np.argsort(order) > cost.argmin()).astype(int)


def _k_ways(vectors: np.ndarray) -> tuple[int, np.ndarray]:
    """The number of groups and their labels, by pivoted QR (Damle, Minden and Ying, 2019).

    Unlike k-means on the eigenvectors, this needs no random start.
    """
    from scipy.linalg import polar, qr

    count = vectors.shape[1]
    pivots = qr(vectors.T, pivoting=True, mode="economic")[2][:count]
    return count, np.abs(vectors @ polar(vectors[pivots].T)[0]).argmax(axis=1)
