"""The settings that the comparison of fragments with wavelets reads."""

from vistax.classify.methods import SvmSettings
from vistax.collection.survey import ReadingSettings
from vistax.features.options import FragmentSettings


class PairSettings(ReadingSettings):
    fragment_object: str


class StudySettings(FragmentSettings, SvmSettings):
    seed: int
    fragment_object: str
