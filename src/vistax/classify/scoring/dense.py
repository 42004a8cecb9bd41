"""Engines whose codes are a row of numbers for each image."""

from typing import NamedTuple

import numpy as np

from vistax.classify.model import GroupScorer, Model, Scorer
from vistax.classify.scoring.panels import Panels


class Dense:
    """Scores vectors as they are. A subclass may `encode` them first, and may give the `weights`
    of a model whose terms are not simply the columns of the codes."""

    sparse = False

    def encode(self, vectors: np.ndarray) -> np.ndarray:
        return np.require(vectors, np.float32, ["C", "W"])

    def weights(self, model: Model) -> np.ndarray:
        """(columns of the codes, classifiers)"""
        return model.coef

    def strongest(self, codes: np.ndarray) -> np.ndarray:
        return codes

    def work(self, codes: np.ndarray) -> np.ndarray:
        return np.full(len(codes), codes.shape[1])

    def compile(self, model: Model) -> Scorer:
        return Weights(np.ascontiguousarray(self.weights(model)), model.bias)

    def compile_groups(self, model: Model, edges: np.ndarray) -> GroupScorer:
        return Panels.of(self.weights(model), model.bias, edges)


class Weights(NamedTuple):
    """One BLAS product."""

    table: np.ndarray  # (columns, classifiers)
    bias: np.ndarray

    def scores(self, codes: np.ndarray, images: np.ndarray) -> np.ndarray:
        scores = (codes if len(images) == len(codes) else codes[images]) @ self.table
        scores += self.bias
        return scores
