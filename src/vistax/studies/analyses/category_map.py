"""A two-dimensional embedding of the categories, from their distances."""

import warnings

import numpy as np
from scipy.linalg import eigh
from sklearn.manifold import Isomap, LocallyLinearEmbedding

NEIGHBOURS = 10
DIMENSIONS = 100  # of the points from which Isomap and LLE start
SOLVERS = {"isomap": Isomap, "lle": LocallyLinearEmbedding}


def embed(distances: np.ndarray, method: str) -> np.ndarray:
    """(categories, 2) from (categories, categories) distances, by `pca`, `isomap` or `lle`."""
    points = principal_coordinates(distances, DIMENSIONS)
    if method == "pca" or len(points) <= 3:  # three points lie in a plane as they are
        return points[:, :2]
    neighbours = min(NEIGHBOURS, max(3, len(points) // 3))
    with warnings.catch_warnings(action="ignore"):  # Isomap warns when its graph is in pieces
        return SOLVERS[method](n_neighbors=neighbours, eigen_solver="dense").fit_transform(points)


def principal_coordinates(distances: np.ndarray, dimensions: int) -> np.ndarray:
    """The principal components of points that have these distances: classical scaling.

    scikit-learn's kernel PCA would refuse distances that are not Euclidean, as `log` can give.
    """
    products = -0.5 * distances**2
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    count = len(products)
    variances, axes = eigh(products, subset_by_index=(max(0, count - dimensions), count - 1))
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return (axes * np.sqrt(np.maximum(variances, 0)))[:, ::-1]
