"""The settings that each experiment reads."""

from vistax.taxonomy.trial_settings import LearningSettings


class CountSettings(LearningSettings):
    ncat: list[int]
    ncat_leakage: float
    depth: int
