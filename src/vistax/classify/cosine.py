"""For embeddings: the angle to each category's mean, once the variation within categories is
evened out as in linear discriminant analysis.

The mean of two images lies farther from the centre than the mean of thirty, so distances are unfair
to rare categories. Angles are not.
"""

import numpy as np

from vistax.classify.linear import linear_model
from vistax.classify.model import Learner, Model
from vistax.classify.moments import Moments

# `shrinkage=auto` is as if each dimension had brought this many samples of spherical noise.
PRIOR_SAMPLES = 20
MAX_SHRINKAGE = 0.85


class Cosine(Learner):
    is_fair = True

    def fit(self, rows: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Model:
        """A score is the cosine times the length of the image's own vector, and so is linear."""
        prior, share = PRIOR_SAMPLES * self.data.shape[1], self.settings["shrinkage"]
        moments = Moments.of(self.data, rows, labels, share != 0)
        if share == "auto":
            share = min(MAX_SHRINKAGE, prior / (prior + moments.freedom))
        covariance, shrunk = moments.covariances(share)
        means, inverse = moments.means, np.linalg.inv(shrunk)
        centre = means.mean(axis=0)
        directions = (means - centre) @ inverse
        squares = ((means - centre) * directions).sum(axis=1) + 1e-24
        # Noise turns the mean of few images away from the true one, which lowers all its cosines.
        noise = max(float((covariance * inverse).sum()), 0) / moments.counts
        signal = max((squares - noise).mean(), 0.25 * squares.mean())
        coef = directions.T / np.sqrt(squares * signal / (signal + noise))
        return linear_model(coef, -centre @ coef)
