"""Multinomial logistic regression, in which every class weighs the same."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from vistax.classify.linear import linear_model
from vistax.classify.model import Learner, Model

ITERATIONS = 1000


class Logistic(Learner):
    def fit(self, rows: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Model:
        # At unit spread, one C and one tolerance suit every feature.
        points = self.data[rows]
        centre = points.mean(axis=0)
        points -= centre
        spread = np.sqrt(points.var(axis=0).sum()) or 1.0
        points /= spread
        solver = LogisticRegression(
            C=self.settings["logistic_c"], class_weight="balanced", max_iter=ITERATIONS
        ).fit(points, labels)
        coef = solver.coef_.T / spread
        model = linear_model(coef, solver.intercept_ - centre @ coef)
        return model.mixed(np.array([[-0.5, 0.5]])) if len(model.bias) == 1 else model
