"""What a blend compares a vector with, and how it weighs its members.

A kernel compares a vector with landmarks, which are training images. Both are rounded to small
whole numbers first. Their products are then exact in float32, in whatever order BLAS adds them up,
so an image's scores do not depend on its batch. The landmarks also take less room.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from vistax.arrays import Rows
from vistax.collection.dataset.draws import random_ranks

MAX_EXACT = 6000  # training images, up to which every one of them is a landmark
LANDMARKS = 4096  # of a larger collection, drawn evenly from its categories
UNIT = 2.0**20  # the mean square of a rounded part; float32 is exact up to 16 times that
LONG_PART = 1024  # columns, from which a standardised part's numbers fit in a byte
# A kernel is exp(-sum of each part's squared distance times its sharpness). A vector with layers
# has three parts: the class token and the texture share a kernel, and the middle has its own. Any
# other vector is one part, with a smooth kernel and a sharp one.
SHARPNESS = {3: [[0.15, 0.15, 0], [0, 0, 0.15]], 1: [[0.3], [2.0]]}
RIDGES = {3: [0.02, 0.01], 1: [0.02, 0.05]}
SAME = 1e-3  # added to a squared distance, so that a copy's has a logarithm
NEAREST, FARTHEST = -2.0, 6.0  # in standard deviations, beyond which distance counts no further


@dataclass(frozen=True, eq=False)
class Recipe:
    edges: np.ndarray  # (parts + 1,) of the runs of columns
    centre: np.ndarray  # (columns,)
    scale: np.ndarray  # (columns,) from a centred value to the number that is rounded
    rows: np.ndarray  # (landmarks,) in the training set; -1 for one that it no longer has
    landmarks: Sequence[np.ndarray]  # for each part, (landmarks, its columns) whole numbers
    sharpness: np.ndarray  # (kernels, parts)
    ridges: np.ndarray  # (kernels,)
    weights: np.ndarray  # (1 + kernels,) of the members' scores: `cosine` first
    size_weight: np.ndarray  # of the logarithm of a category's number of images
    # The mean and the standard deviation of held-out images' log distance to the nearest landmark,
    # and how fast the scores shrink with each such deviation.
    tempering: np.ndarray
    accuracies: np.ndarray  # of `cosine` alone and of the blend, on held-out images

    @classmethod
    def untuned(
        cls, vectors: Rows, ends: Sequence[int | None], labels: np.ndarray, rng: np.random.Generator
    ) -> "Recipe":
        """With equal weights. `ends` are those of the vector's parts."""
        inner = [end for end in ends[:-1] if end] if len(ends) in SHARPNESS else []
        edges, count = np.array([0, *inner, vectors.shape[1]]), len(labels)
        rows = evenly(labels, count if count <= MAX_EXACT else LANDMARKS, rng)
        points = np.array(vectors[rows], np.float32)
        centre = points.mean(axis=0, dtype=float).astype(np.float32)
        points -= centre
        spreads = np.sqrt(np.einsum("ij,ij->j", points, points) / len(rows))
        # The first part keeps its own proportions. In the others every column counts equally.
        scale = np.where(spreads > 1e-6 * spreads.max(), 1 / np.maximum(spreads, 1e-30), 0)
        scale[: edges[1]] = 1
        for start, end in pairwise(edges):
            size = np.square(spreads[start:end] * scale[start:end], dtype=float).sum()
            scale[start:end] *= np.sqrt(UNIT / size) if size > 1e-24 else 0
        scale, parts = scale.astype(np.float32), len(edges) - 1
        landmarks = [
            _rounded(points[:, start:end] * scale[start:end], kind).astype(kind)
            for start, end in pairwise(edges)
            for kind in [np.int8 if start and end - start >= LONG_PART else np.int16]
        ]
        kernels = np.array(SHARPNESS[parts], np.float32), np.array(RIDGES[parts])
        weighing = np.ones(3), np.array(0.0), np.array([0.0, 1.0, 0.0]), np.zeros(2)
        return cls(edges, centre, scale, rows, landmarks, *kernels, *weighing)

    def with_kernels(self, is_kept: np.ndarray) -> "Recipe":
        """Without the other kernels, and without the last parts if no kernel reads them."""
        sharpness = self.sharpness[is_kept]
        parts = 1 + max(np.flatnonzero(sharpness.any(axis=0)).tolist(), default=0)
        return replace(
            self,
            edges=self.edges[: parts + 1],
            landmarks=self.landmarks[:parts],
            sharpness=sharpness[:, :parts],
            ridges=self.ridges[is_kept],
            weights=self.weights[np.append(True, is_kept)],
        )

    def compare(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(kernels, vectors, landmarks) the kernels' values, and (vectors, landmarks) the squared
        distances in the first part."""
        kernels = np.zeros((len(self.ridges), len(vectors), len(self.rows)), np.float32)
        for part in reversed(range(len(self.landmarks))):
            distances = self._distances(vectors, part)
            for kernel, sharpness in zip(kernels, self.sharpness[:, part], strict=True):
                if sharpness:
                    kernel -= sharpness * distances
        # Below this, values turn subnormal in products, which is many times slower.
        return np.exp(np.maximum(kernels, -30, out=kernels), out=kernels), distances

    def terms(self, vectors: np.ndarray, among: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(vectors, terms) of which the scores are weighted sums: the first part, a constant and
        the kernels' values. They shrink as a vector lies farther from the landmarks `among`, so
        that the blend is less sure of an image that is unlike those it has learned from."""
        kernels, distances = self.compare(vectors)
        ones = np.ones((len(vectors), 1), np.float32)
        terms = np.hstack([vectors[:, : self.edges[1]], ones, *kernels], dtype=np.float32)
        nearest = log_distances(distances[:, among].min(axis=1, initial=np.inf))
        terms *= np.exp(-self.tempering[2] * self.remoteness(nearest))[:, None].astype(np.float32)
        return terms

    def remoteness(self, nearest: np.ndarray) -> np.ndarray:
        """Log distances, in standard deviations above the mean of held-out images."""
        return ((nearest - self.tempering[0]) / self.tempering[1]).clip(NEAREST, FARTHEST)

    def landmark_vectors(self) -> np.ndarray:
        """Vectors that are rounded to the landmarks."""
        points, used = np.hstack(self.landmarks, dtype=np.float32), slice(self.edges[-1])
        return points / np.where(self.scale, self.scale, 1)[used] + self.centre[used]

    def as_record(self) -> np.ndarray:
        """One array with named fields, since a classifier's scoring data is one array."""
        named = {name: getattr(self, name) for name in self.__annotations__ if name != "landmarks"}
        named |= {f"landmarks{part}": each for part, each in enumerate(self.landmarks)}
        record = np.zeros(1, [(name, each.dtype, each.shape) for name, each in named.items()])
        for name, each in named.items():
            record[name] = each
        return record

    @classmethod
    def from_record(cls, record: np.ndarray) -> "Recipe":
        named = {name: np.asarray(record[name][0]) for name in record.dtype.names or ()}
        landmarks = [named.pop(f"landmarks{part}") for part in range(len(named["edges"]) - 1)]
        return cls(landmarks=landmarks, **named)

    @cached_property
    def _as_floats(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each part's landmarks, and their squared lengths."""
        floats = (each.astype(np.float32) for each in self.landmarks)
        return [(each, np.einsum("ij,ij->i", each, each)) for each in floats]

    def _distances(self, vectors: np.ndarray, part: int) -> np.ndarray:
        run, (landmarks, squares) = slice(*self.edges[part : part + 2]), self._as_floats[part]
        moved = (vectors[:, run] - self.centre[run]) * self.scale[run]
        points = _rounded(moved, self.landmarks[part].dtype)
        distances = points @ landmarks.T
        distances *= -2
        distances += squares
        distances += np.einsum("ij,ij->i", points, points)[:, None]
        distances *= np.float32(1 / UNIT)
        return np.maximum(distances, 0, out=distances)


def log_distances(squared: np.ndarray) -> np.ndarray:
    return np.log(squared.astype(float) + SAME)


def evenly(labels: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """At most so many rows, ascending: every category's first, then every one's second, and on."""
    order = np.lexsort((rng.random(len(labels)), random_ranks(labels, rng)))
    return np.sort(order[:count])


def _rounded(values: np.ndarray, kind: Any) -> np.ndarray:
    limit = np.iinfo(kind).max
    return np.rint(values, dtype=np.float32).clip(-limit, limit)
