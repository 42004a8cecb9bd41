"""The vectors of a large collection, kept in shards and without their zeros."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from vistax.arrays import StoredRows
from vistax.features.methods import Description
from vistax.features.storage.shards import Shards


def packed(vector: np.ndarray) -> Description:
    """The vector itself or, if most of it is zero, its length and its other entries."""
    places = (vector != 0).nonzero()[0]
    if 2 * len(places) > len(vector):
        return [vector]
    short = np.min_scalar_type(len(vector))
    return [np.array(len(vector)), places.astype(short), vector[places]]


class ShardedVectors(StoredRows):
    """These images' vectors, as the rows of one matrix."""

    def __init__(self, files: Iterable[str | Path], images: Sequence[str]) -> None:
        self._shards, self._images = Shards(files), images
        first, *others = self._shards[images[0]]
        self.shape = len(images), int(first) if others else len(first)

    def read(self, rows: np.ndarray) -> np.ndarray:
        vectors = np.zeros((len(rows), self.shape[1]), np.float32)
        for vector, row in zip(vectors, rows.tolist(), strict=True):
            *places, values = self._shards[self._images[row]]
            vector[places[1] if places else ...] = values
        return vectors
