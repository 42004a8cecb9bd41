"""The settings that the comparison of fragments with wavelets reads."""

from typing import TypedDict


class PairSettings(TypedDict):
    label_column: str | None
    label_bins: list[float]
    fragment_object: str
    clutter: str | None


class StudySettings(TypedDict):
    """Those of the two kinds of features, and of the SVM."""

    fragment_candidates: int
    fragment_count: int
    fragment_reach: int
    svm_c: float
    train_fraction: float
    strip: float
