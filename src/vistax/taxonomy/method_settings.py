"""The settings that each way of building a tree reads. One that is left out takes its default."""

from pathlib import Path
from typing import TypedDict


class BranchSettings(TypedDict, total=False):
    branches: int | str  # a number, or "auto"


class DistanceSettings(TypedDict, total=False):
    distance: str
    distance_power: float


class PhylipSettings(DistanceSettings, total=False):
    phylip_jumble: int
    phylip_power: float
    phylip_minimum_evolution: bool
    phylip_subreplicates: bool


class FitchSettings(PhylipSettings, total=False):
    phylip_global: bool


class GivenSettings(TypedDict, total=False):
    given_tree: str | Path | None


class TreeSettings(BranchSettings, FitchSettings, GivenSettings, total=False):
    """Those of all methods together."""
