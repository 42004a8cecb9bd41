"""The class whose mean is nearest."""

import numpy as np

from vistax.classify.linear import class_sums, linear_model
from vistax.classify.model import Learner, Model


class NearestMean(Learner):
    def fit(self, rows: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Model:
        """Scores are log likelihoods under round Gaussians of one size, less a common term."""
        points, sizes = self.data[rows], np.bincount(labels)
        means = class_sums(points, labels, len(sizes)) / sizes[:, None]
        variance = points.var(axis=0).mean() or 1.0
        centre = means.mean(axis=0)
        coef = (means - centre).T / variance
        return linear_model(coef, -np.einsum("dk,kd->k", coef, means + centre) / 2)
