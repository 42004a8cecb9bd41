"""Scoring in two steps, for a model with a `reduction`: onto its axes, and then every category."""

from typing import Any

import numpy as np

from vistax.classify.model import Model
from vistax.classify.scoring.dense import Dense
from vistax.classify.scoring.panels import Panels


class Projected(Dense):
    """An image's codes are its point along the axes. `engine` is one of `scoring.weights`."""

    def __init__(self, engine: Any, reduction: np.ndarray) -> None:
        origin = np.zeros(reduction.shape[1], np.float32)
        axes = Model(np.arange(len(reduction)), reduction, origin)
        self._engine, self._axes = engine, Panels.of(engine.weights(axes), origin)

    def encode(self, vectors: np.ndarray) -> np.ndarray:
        codes = self._engine.encode(vectors)
        return np.ascontiguousarray(self._axes.scores(codes, np.arange(len(vectors))))
