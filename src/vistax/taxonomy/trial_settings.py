"""The settings by which a taxonomy is learned from a classifier's mistakes."""

from typing import TypedDict

from vistax.taxonomy.method_settings import TreeSettings

REESTIMATING = ("montecarlo", "spectral")  # the methods that heed `reestimate`
# A trial takes time in proportion to the square of the categories. Above this many, the held-out
# scores, which a model needs anyway, stand in for the trials.
MAX_FOR_TRIALS = 5000


class TrialSettings(TypedDict):
    nver: int
    nskip: int | None


class AffinitySettings(TypedDict):
    affinity: str
    kernel_percentile: float


class LearningSettings(TrialSettings, AffinitySettings, TreeSettings):
    trials: int
    reestimate: bool
