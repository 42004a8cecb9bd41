"""The expected counts among images that nobody has labelled, and their variances."""

from collections.abc import Sequence

import numpy as np

from vistax.model.count_errors import count_errors
from vistax.model.mix import fit_mix
from vistax.model.probabilities import Probabilities
from vistax.model.strangers import find_strangers
from vistax.search.predictor import Predictor
from vistax.search.stages import Findings

ASSUMED_SIZE = 20  # training images in each category, where an old model does not say


class Estimate:
    """`known` has each category's labelled images in the same sample. `rejected` pairs an image
    with a category that it is not of. A model without probabilities gives a tally."""

    def __init__(
        self,
        model: Predictor,
        found: Findings,
        known: np.ndarray,
        rejected: Sequence[tuple[int, int]] = (),
    ) -> None:
        count, candidates, self._errors = len(model.names), found.candidates, None
        self.unfamiliar: tuple[float, float | None] = 0.0, None
        if (calibration := model.calibration) is None:
            self._counts = np.bincount(candidates.best, minlength=count).astype(float)
            return
        sizes = model.saved.category_sizes
        if sizes is None:
            sizes = np.full(count, model.saved.settings.get("images", ASSUMED_SIZE * count) / count)
        familiarity = calibration.ranking.familiarity(candidates, found.is_inside)
        self._strangers = find_strangers(candidates.best, familiarity, count)
        weights = 1 - self._strangers.chances
        probabilities = _without(calibration.softmax.probabilities(candidates, count), rejected)
        mix = fit_mix(probabilities, sizes, weights, known)
        self._counts, self._errors = mix.counts, count_errors(probabilities, weights, mix, sizes)
        self.unfamiliar = (
            float(self._strangers.chances.sum()),
            float(self._strangers.variances.sum()),
        )

    def of(self, categories: np.ndarray) -> tuple[float, float | None]:
        """The mean and the variance of these categories' summed count."""
        mean = float(self._counts[categories].sum())
        if self._errors is None:
            return mean, None
        return mean, self._errors.variance(categories) + self._strangers.variances[categories].sum()


def _without(probabilities: Probabilities, rejected: Sequence[tuple[int, int]]) -> Probabilities:
    """An image whose every candidate was rejected may be of any category."""
    categories, listed, unlisted, _ = probabilities
    for image, category in rejected:
        listed[image, categories[image] == category] = 0
        unlisted[image] = not listed[image].any()
    return probabilities
