"""The settings that each experiment reads."""

from typing import TypedDict

from vistax.features.options import VectorSource
from vistax.images.survey import ReadingSettings
from vistax.taxonomy.trial_settings import LearningSettings


class CountSettings(LearningSettings):
    ncat: list[int]
    ncat_leakage: float
    depth: int


class ClutterSettings(ReadingSettings):
    source: str | None  # the images; None where the rows of `vector_file` stand in for them
    vector_file: VectorSource


class GateSettings(TypedDict):
    interest_images: int
    gate_c: float
    gate_passes: float
