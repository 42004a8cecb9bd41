"""The settings that each stage of the taxonomy without labels reads."""

from typing import TypedDict

from vistax.collection.survey import ReadingSettings
from vistax.features.options import SiftSettings, VocabularySettings


class IntakeSettings(ReadingSettings):
    exclude: list[str]
    tax_images: int
    seed: int


class DetectionSettings(SiftSettings):
    """What turns a picture into visual words, given a vocabulary. A model's file keeps these."""

    tax_detections: int
    seed: int


class WordSettings(DetectionSettings, VocabularySettings):
    pass


class PriorSettings(TypedDict):
    words: int
    tax_topics: int
    tax_gamma: float
    tax_alpha: float
    tax_epsilon: float


class ChainSettings(PriorSettings):
    tax_sweeps: int
    seed: int
