"""The defaults and limits of the features' settings, for the config and the transformer alike."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict


class VectorSource(TypedDict):
    """A user's file of vectors, as the workflow found it."""

    path: str
    labels: str | None  # their file, if it is another
    group_column: str | None
    folder: str | None  # of the images, where there are any
    length: int
    parts: Sequence[tuple[str, int | None]]  # the kind of vector in each run of columns
    centre: bool  # whether the vectors' mean may be subtracted, which depends on the kernel
    stamp: str  # changes with the files
    confirmed: NotRequired[str]  # a file that lists the rows of other files that join these


class PictureSettings(TypedDict):
    pixel_scale: NotRequired[list[float] | None]  # black and white, in pictures of over 8 bits


class ViewSettings(TypedDict):
    """Each pins what a collection would otherwise choose."""

    framing: str
    orientations: int | Literal["auto"]
    picture_side: int | Literal["auto"]


class SiftSettings(PictureSettings):
    max_side: int
    step: int
    patch: list[int]


class VocabularySettings(SiftSettings):
    words: int


class MiniatureSettings(PictureSettings):
    fragment_side: int


class FragmentSettings(MiniatureSettings):
    fragment_count: int
    fragment_reach: int
    fragment_candidates: int


class FeatureSettings(VocabularySettings, FragmentSettings):
    """Those of all features. A job is given only those that its step lists in the table."""

    levels: int
    vlad_words: int
    vlad_dimensions: int
    vlad_scales: int
    colour_bins: int
    colours: int
    lda_axes: int
    precision: str
    encoder: str
    revision: str
    normalise: str
    vector_file: VectorSource


class Option(NamedTuple):
    """The default and limits of a setting that is a whole number, or a list of them."""

    default: Any
    lowest: int
    highest: int
    multiple_of: int = 1


OPTIONS = {
    "max_side": Option(300, 16, 4096),
    "step": Option(4, 1, 4096),
    "patch": Option((16,), 4, 256, multiple_of=4),
    "words": Option(200, 2, 16384),
    "levels": Option(2, 0, 4),
    "vlad_words": Option(512, 2, 4096),
    "vlad_dimensions": Option(80, 1, 128),
    "vlad_scales": Option(6, 1, 12),
    "colour_bins": Option(16, 2, 32),
    "colours": Option(8, 1, 32),
    "lda_axes": Option(32, 1, 128),
    "fragment_side": Option(32, 12, 96),
    "fragment_count": Option(1000, 1, 5000),
    "fragment_reach": Option(2, 0, 8),
    "fragment_candidates": Option(10_000, 1, 50_000),
}
DEFAULT_FEATURES = "spm"
PRECISIONS = ("auto", "float32", "bfloat16", "int8")  # the first is the default
