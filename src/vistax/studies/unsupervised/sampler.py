"""Collapsed Gibbs sampling for TAX. The mixtures and the topics are integrated out."""

import numpy as np
from scipy.special import gammaln

from vistax.studies.unsupervised.detections import redraw_detections
from vistax.studies.unsupervised.paths import redraw_paths
from vistax.studies.unsupervised.state import Prior, State


class Sampler:
    """Changes `state` in place."""

    def __init__(self, state: State, prior: Prior, rng: np.random.Generator) -> None:
        self.state, self.prior, self.rng = state, prior, rng
        offsets = np.array([[prior.alpha], [prior.topics * prior.alpha]])
        self._log_gammas = gammaln(np.arange(len(state.word) + 1) + offsets)

    def sweep(self) -> None:
        """Draw every detection's level and topic, then every image's path."""
        redraw_detections(self.state, self.prior, self.rng)
        if self.prior.levels > 1:
            redraw_paths(self.state, self.prior, self._log_gammas, self.rng)
