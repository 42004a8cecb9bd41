"""The two-class interest detector, which tells objects from clutter before they are classified."""

import json
from collections.abc import Mapping

import numpy as np

from vistax.arrays import Rows
from vistax.classify.model import Model, batch_scores
from vistax.classify.training_set import make_engine


class Gate:
    """`arrays` are a one-classifier model's, with the `data` and JSON `settings` of its engine."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.model = Model.from_arrays(arrays)
        self._engine = make_engine(arrays["data"], json.loads(str(arrays["settings"])))
        self._scorer = self._engine.compile(self.model)

    def scores(self, vectors: Rows) -> np.ndarray:
        """(vectors,) how far each is above the threshold. Clutter is below 0."""
        parts = (scores[:, 0] for scores in batch_scores(self._engine, self._scorer, vectors))
        return np.concatenate([np.empty(0, np.float32), *parts])
