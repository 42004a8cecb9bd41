"""Short points that stand for long vectors, so that 100,000 images fit in memory."""

from typing import NamedTuple

import numpy as np

from vistax.arrays import Rows
from vistax.classify.basis import principal_axes
from vistax.classify.feature_map import feature_map
from vistax.classify.model import batches
from vistax.match.methods import Parts, columns
from vistax.seeds import generator

DIMENSIONS = 256
SAMPLED = 2048  # vectors that a space is learned from
LINEAR: Parts = [("linear", None)]


class Space(NamedTuple):
    """Points have a mean of 0, and a mean squared length of 1."""

    parts: Parts
    centre: np.ndarray  # (columns,)
    axes: np.ndarray  # (columns, DIMENSIONS or fewer)

    @classmethod
    def of(cls, vectors: Rows, parts: Parts) -> "Space":
        """The first part keeps its own proportions, and counts twice. In each of the others, such
        as a network's texture, every column counts equally."""
        rng = generator("space")
        sample = feature_map(vectors[np.sort(rng.permutation(len(vectors))[:SAMPLED])], parts)
        centre = sample.mean(axis=0, dtype=float).astype(np.float32)
        sample = sample - centre
        spreads = sample.std(axis=0)
        scale = np.ones_like(spreads)
        for number, (name, run) in enumerate(columns(parts)):
            if number and name == "linear":
                varies = spreads[run] > 1e-6 * spreads[run].max()
                scale[run] = varies / np.maximum(spreads[run], 1e-30)
            size = np.linalg.norm(spreads[run] * scale[run]) or 1
            scale[run] *= (1 if number else np.sqrt(2)) / size
        sample *= scale
        axes = principal_axes(sample, LINEAR, DIMENSIONS, rng)
        size = np.linalg.norm(sample @ axes) / np.sqrt(len(sample)) or 1
        return cls(parts, centre, (scale[:, None] * axes / size).astype(np.float32))

    def points(self, vectors: Rows) -> np.ndarray:
        """(vectors, dimensions)"""
        centred = (feature_map(batch, self.parts) - self.centre for batch in batches(vectors))
        return np.vstack([self.axes[:0], *(batch @ self.axes for batch in centred)])


def squared_distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(points, others)"""
    distances = points @ others.T
    distances *= -2
    distances += np.einsum("ij,ij->i", others, others)
    distances += np.einsum("ij,ij->i", points, points)[:, None]
    return np.maximum(distances, 0, out=distances)


def gaussian_kernel(points: np.ndarray, others: np.ndarray, sharpness: float) -> np.ndarray:
    """(points, others) Values stop short of those that would turn subnormal in products."""
    exponents = squared_distances(points, others)
    exponents *= -sharpness
    return np.exp(np.maximum(exponents, -30, out=exponents), out=exponents)
