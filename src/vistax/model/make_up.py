"""What a batch is made up of: so many images of each category, and so many of unknown kinds."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from vistax.classify.flat import Candidates
from vistax.model.calibration import Calibration
from vistax.model.counting.count_errors import CountErrors, bias_variances, count_errors
from vistax.model.counting.low_scores import Strangers, among_low_scores
from vistax.model.counting.outliers import among_outliers
from vistax.model.mix import fit_mix, memberships
from vistax.model.probabilities import Probabilities

# Of a category's images, this share may be taken for another with more certainty than is due. It
# matters only where nothing else is in doubt, and adds at most the second number to a variance.
SURE_MISTAKES, MOST_SURE_MISTAKES = 0.04, 2.0
GROUP_ERROR = 0.5  # the standard error of the number in a group of strangers, as a share of it


class MakeUp:
    """`sizes` has each category's training images, and `known` its further images in this batch,
    whose category is certain. `rejected` pairs an image with a category that it is not of."""

    def __init__(
        self,
        calibration: Calibration,
        candidates: Candidates,
        is_inside: np.ndarray,
        sizes: np.ndarray,
        known: np.ndarray | None = None,
        rejected: Sequence[tuple[int, int]] = (),
    ) -> None:
        self._calibration, self._sizes, self._known = calibration, sizes, known
        found = calibration.softmax.probabilities(candidates, len(sizes))
        self._found = _without(calibration.by_category.corrected(found), rejected)
        standings = _standings(calibration, candidates)
        # (images,) the chance that each is of an unknown kind
        self.strangers, self._variance_of_outliers = among_outliers(
            calibration.ranking, candidates, is_inside, standings, sizes.sum()
        )
        rows = np.flatnonzero(self.strangers < 0.5)
        others = Candidates(*(array[rows] for array in candidates))
        chances, self._variances, self._shift = self._look_alikes(rows, others, standings[rows])
        self.strangers[rows] = np.maximum(self.strangers[rows], chances)
        self.mix = fit_mix(self._found, sizes, 1 - self.strangers, known)

    def _look_alikes(
        self, rows: np.ndarray, candidates: Candidates, standings: np.ndarray
    ) -> Strangers:
        """The strangers among these rows, which would each pass for a known category. They are
        what the known categories cannot explain, even in the mix that suits best."""
        found, sizes = Probabilities(*(array[rows] for array in self._found)), self._sizes
        all_known = fit_mix(found, sizes, known=self._known)
        members, best = memberships(found, all_known.rates)[0], candidates.best
        measured_on = sizes if self._calibration.by_category.is_known else np.ones(len(sizes))
        usual, drift = len(rows) * sizes / sizes.sum(), self._calibration.by_category.drift
        by_score, variances, shift = among_low_scores(
            best, standings, members[:, 0], measured_on, usual, drift
        )
        profiles = self._calibration.profiles
        by_profile = profiles.strangers(
            candidates, standings - shift, members, all_known.counts, drift
        )
        more = np.bincount(best, np.maximum(by_profile - by_score, 0), len(sizes))
        variances = variances + more + (GROUP_ERROR * more) ** 2
        return Strangers(np.maximum(by_score, by_profile), variances, shift)

    @property
    def unfamiliar(self) -> tuple[float, float]:
        """The mean and the variance of the number of images of unknown kinds."""
        variance = self._variance_of_outliers + self._variances.sum()
        return float(self.strangers.sum()), float(variance)

    def variance(self, categories: np.ndarray) -> float:
        """Of the sum of these categories' `mix.counts`."""
        mean = self.mix.counts[categories].sum()
        mistakes = min(SURE_MISTAKES * mean, max(len(self.strangers) - mean, 0), MOST_SURE_MISTAKES)
        return self._errors.variance(categories) + float(
            self._variances[categories].sum() + mistakes
        )

    @cached_property
    def _errors(self) -> CountErrors:
        biases = bias_variances(self._sizes, self._calibration.by_category.is_known, self._shift)
        return count_errors(self._found, 1 - self.strangers, self.mix, biases)


def _standings(calibration: Calibration, found: Candidates) -> np.ndarray:
    """As `ByCategory.standings`. An older model has only its familiarity, whose ranks a logistic
    curve turns into something close to a normal distribution."""
    if calibration.by_category.is_known:
        return calibration.by_category.standings(found)
    ranks = calibration.ranking.familiarity(found, np.ones(len(found.best), bool))
    ranks = ranks.clip(0.002, 0.998)
    return np.log(ranks / (1 - ranks)) / 1.7


def _without(found: Probabilities, rejected: Sequence[tuple[int, int]]) -> Probabilities:
    """An image whose every candidate was rejected may be of any category."""
    for image, category in rejected:
        found.listed[image, found.categories[image] == category] = 0
        found.unlisted[image] = not found.listed[image].any()
    return found
