"""The settings that each stage of the taxonomy without labels reads."""

from typing import TypedDict


class IntakeSettings(TypedDict):
    label_column: str | None
    label_bins: list[float]
    exclude: list[str]
    tax_images: int
    seed: int


class DetectionSettings(TypedDict):
    """What turns a picture into visual words, given a vocabulary. A model's file keeps these."""

    max_side: int
    step: int
    patch: list[int]
    tax_detections: int
    seed: int


class WordSettings(DetectionSettings):
    words: int


class PriorSettings(TypedDict):
    words: int
    tax_topics: int
    tax_gamma: float
    tax_alpha: float
    tax_epsilon: float
