"""Principal axes of the training vectors, along which the linear classifiers learn.

The axes see no labels, so one set serves every trial, fold and node. No step holds anything of
size images x images, or a second copy of the vectors.
"""

from collections.abc import Iterator

import numpy as np

from vistax.arrays import Rows
from vistax.classify.feature_map import feature_map
from vistax.classify.model import Model, batch_scores, batches
from vistax.match.methods import MATCHES, Parts

POWER_ITERATIONS = 2
MAX_DENSITY = 0.1  # at which a sparse product is the faster
MAX_SAMPLED = 30_000  # vectors that the axes are found from


def principal_axes(
    vectors: Rows, parts: Parts, dimensions: int, rng: np.random.Generator
) -> np.ndarray:
    """(length, at most dimensions) orthonormal columns, by randomised subspace iteration."""
    length = vectors.shape[1]
    if length <= dimensions:
        return np.eye(length, dtype=np.float32)
    from scipy.linalg import qr
    from scipy.sparse import csr_array

    axes = rng.standard_normal((length, min(dimensions, len(vectors))), np.float32)
    sample = np.sort(rng.permutation(len(vectors))[:MAX_SAMPLED])

    def mapped() -> Iterator[np.ndarray]:
        return (feature_map(vectors[rows], parts) for rows in batches(sample))

    sums, densities = zip(*((b.sum(axis=0), np.mean(b != 0)) for b in mapped()), strict=True)
    mean, is_sparse = sum(sums) / len(sample), np.mean(densities) < MAX_DENSITY
    for _ in range(POWER_ITERATIONS + 1):
        product = np.zeros_like(axes)
        for batch in mapped():
            if is_sparse:
                rows = csr_array(batch)  # only one side is centred, which gives the same sum
                product += rows.T @ (rows @ axes - mean @ axes)
            else:
                centred = batch - mean
                product += centred.T @ (centred @ axes)
        axes = qr(product, mode="economic", overwrite_a=True)[0]
    return np.ascontiguousarray(axes)


def coordinates(vectors: Rows, parts: Parts, axes: np.ndarray) -> Iterator[np.ndarray]:
    if not all(MATCHES[name].histograms for name, _ in parts):
        return (feature_map(batch, parts) @ axes for batch in batches(vectors))
    from vistax.classify.scoring.roots import Roots  # which skips the empty bins

    engine, origin = Roots(None), np.zeros(axes.shape[1], np.float32)
    return batch_scores(engine, engine.compile(Model(np.arange(len(axes)), axes, origin)), vectors)
