"""The vectors of some views, from shards that hold a network's outputs for several."""

from collections.abc import Mapping, Sequence

import numpy as np

from vistax.arrays import StoredRows
from vistax.features.storage.shards import Shards
from vistax.features.viewing import Viewing, Views


class ViewVectors(StoredRows):
    """A row for each image. `shards` are by the views whose outputs they hold."""

    def __init__(
        self, shards: Mapping[Views, Shards], viewing: Viewing, images: Sequence[str]
    ) -> None:
        places = {view: (own, k) for views, own in shards.items() for k, view in enumerate(views)}
        self._places = [places[view] for view in viewing.views]
        self._viewing, self._images = viewing, images
        self.shape = len(images), len(self._vector(0))

    def read(self, rows: np.ndarray) -> np.ndarray:
        return np.array(list(map(self._vector, rows)), np.float32).reshape(len(rows), self.shape[1])

    def _vector(self, row: int) -> np.ndarray:
        return self._viewing.vector([own[self._images[row]][k] for own, k in self._places])
