"""Scoring with one weight vector per classifier."""

import numpy as np

from vistax.classify.feature_map import feature_map
from vistax.classify.methods import EngineSettings
from vistax.classify.model import Engine, Model
from vistax.classify.scoring.dense import Dense, folded
from vistax.match.methods import MATCHES, Parts


def engine(axes: np.ndarray | None, settings: EngineSettings) -> Engine:
    """For models of coordinates. The axes are folded into the weights, and cost nothing.

    Without axes, a model's coefficients are its weights already.
    """
    if not all(MATCHES[name].histograms for name, _ in settings["match"]):
        return Axes(axes, settings["match"])
    from vistax.classify.scoring.roots import Roots

    return Roots(axes)


class SummedVectors(Dense):
    """For the linear kernel, whose support vectors add up to one weight vector."""

    def __init__(self, training: np.ndarray) -> None:
        self.training = training

    def weights(self, model: Model) -> np.ndarray:
        return self.training[model.terms].T @ model.coef


class Axes(Dense):
    def __init__(self, axes: np.ndarray | None, parts: Parts) -> None:
        self.axes, self.parts = axes, parts

    def encode(self, vectors: np.ndarray) -> np.ndarray:
        return super().encode(feature_map(vectors, self.parts))

    def weights(self, model: Model) -> np.ndarray:
        return folded(self.axes, model)
