"""The settings by which a taxonomy is learned from a classifier's mistakes."""

from typing import TypedDict

from vistax.taxonomy.method_settings import TreeSettings

REESTIMATING = ("montecarlo", "spectral")  # the methods that heed `reestimate`
# A trial takes time in proportion to the square of the categories. Above this many, the held-out
# scores, which a model needs anyway, stand in for the trials.
MAX_FOR_TRIALS = 5000


def runs_trials(categories: int, classifier: str, ntrain: int | str) -> bool:
    """Or else the held-out scores stand in. They do for a blend of all images too, whose mistakes
    are not those that it would make after learning from five."""
    return categories <= MAX_FOR_TRIALS and (classifier, ntrain) != ("blend", "all")


class TrialSettings(TypedDict):
    nver: int
    nskip: int | None


class AffinitySettings(TypedDict):
    affinity: str
    kernel_percentile: float


class LearningSettings(TrialSettings, AffinitySettings, TreeSettings):
    trials: int
    reestimate: bool
