"""Engines whose codes are a row of numbers for each image."""

from typing import NamedTuple

import numpy as np

from vistax.classify.model import GroupScorer, Model, Scorer


def folded(axes: np.ndarray | None, model: Model) -> np.ndarray:
    """(length, classifiers) the weights of a model of coordinates, with its axes folded in."""
    if axes is None:
        return model.coef if model.reduction is None else model.reduction @ model.coef
    return model.points(axes) @ model.coef


class Dense:
    """Scores vectors as they are. A subclass may `encode` them first, and may give the `weights`
    of a model whose terms are not simply the columns of the codes."""

    sparse = False
    most_without_numba = 1_000_000  # weights, which are scored in less time than its import takes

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
        weights = self.weights(model)
        if len(edges) == 2 and weights.size <= self.most_without_numba:
            return Weights(np.ascontiguousarray(weights), model.bias)
        from vistax.classify.scoring.panels import Panels

        return Panels.of(weights, model.bias, edges)


class Weights(NamedTuple):
    """Scoring by BLAS."""

    table: np.ndarray  # (columns, classifiers)
    bias: np.ndarray

    def scores(self, codes: np.ndarray, images: np.ndarray) -> np.ndarray:
        scores = (codes if len(images) == len(codes) else codes[images]) @ self.table
        scores += self.bias
        return scores

    def group_scores(self, codes: np.ndarray, images: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """All the columns are one group. With a product for each image, no score depends on the
        rest of the batch."""
        return (codes[images, None] @ self.table)[:, 0] + self.bias
