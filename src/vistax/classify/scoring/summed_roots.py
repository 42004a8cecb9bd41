"""Scoring for the Bhattacharyya kernel, which is linear in the histograms' square roots."""

import numpy as np

from vistax.classify.model import Model
from vistax.classify.scoring.weights import Roots


class SummedRoots(Roots):
    def __init__(self, training: np.ndarray) -> None:
        super().__init__(None)
        self.training = training

    def weights(self, model: Model) -> np.ndarray:
        return np.sqrt(self.training[model.terms]).T @ model.coef
