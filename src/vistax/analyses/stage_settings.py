"""The settings that the comparison of fragments with wavelets reads."""

from vistax.classify.methods import SvmSettings
from vistax.features.options import FragmentSettings
from vistax.images.survey import ReadingSettings


class PairSettings(ReadingSettings):
    fragment_object: str


class StudySettings(FragmentSettings, SvmSettings):
    seed: int
    fragment_object: str
