"""The settings by which a taxonomy is learned from a classifier's mistakes."""

from typing import TypedDict

from vistax.taxonomy.method_settings import TreeSettings

REESTIMATING = ("montecarlo", "spectral")  # the methods that heed `reestimate`


class TrialSettings(TypedDict):
    nver: int
    nskip: int | None


class AffinitySettings(TypedDict):
    affinity: str
    kernel_percentile: float


class LearningSettings(TrialSettings, AffinitySettings, TreeSettings):
    trials: int
    reestimate: bool
