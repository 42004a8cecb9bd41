"""The table of features.

A feature goes from image files to vectors in three steps, of which only the second learns.
Each step names its own module, so that an edit to one reruns none of the steps before it.
"""

from collections.abc import Callable, Sequence
from functools import cache
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from vistax.encoders.layers import PARTS
from vistax.encoders.names import CHOSEN, is_encoder, shares
from vistax.features.options import FeatureSettings

Description = Sequence[np.ndarray]  # what is computed from one image alone, before any learning
DescriptionOf = Callable[[int], Description]  # of the training image with this number
Vocabulary = dict[str, np.ndarray]  # whatever is fitted to the training images
Settings = FeatureSettings
LDA_BINS = 32
_function = cache(resolve_name)  # a step is called for every image


class Step(NamedTuple):
    function: str  # as module:name; imported only by the jobs that run it
    settings: tuple[str, ...] = ()  # a step also gets the settings of those before it

    def __call__(self, *arguments: Any) -> Any:
        return _function(self.function)(*arguments)


class Feature(NamedTuple):
    describe: Step  # (paths, settings, threads) -> a Description or UnreadableImage for each
    learn: Step  # (DescriptionOf, labels, settings, rng) -> Vocabulary
    encode: Step  # (Description, Vocabulary, settings) -> float32 vector, with self-match 1
    match: str  # its own kernel: intersection for histograms, emd for signatures, or linear
    length: Callable[[Settings], int]  # of a vector; an upper bound if the match is linear
    pretrained: bool = False  # its settings then also hold the `encoder` and its `revision`
    binary: bool = False  # each entry says whether something is present
    uses_labels: bool = False  # it then fits its training images better than new ones

    @property
    def learns(self) -> bool:
        """Whether it is fitted to the training images, with or without their labels."""
        return bool(self.learn.settings) and self.learn.settings != ("normalise",)

    def settings(self, step: str = "encode") -> tuple[str, ...]:
        """The names of the settings that the result of a step depends on."""
        steps = (self.describe, self.learn, self.encode)[: self._fields.index(step) + 1]
        return tuple(name for each in steps for name in each.settings)


class Combination(NamedTuple):
    """Features whose kernels are added up, each times its share."""

    shares: dict[str, float]  # in the order of their runs of columns

    def settings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(key for name in self.shares for key in single(name).settings()))

    def length(self, settings: Settings) -> int:
        return sum(single(name).length(settings) for name in self.shares)


def nothing(*arguments: Any) -> Vocabulary:
    """The `learn` step of a feature that has nothing to learn."""
    return {}


def _cells(settings: Settings) -> int:
    return int(4 ** (settings["levels"] + 1) - 1) // 3


def _census(encode: str, bits: int) -> Feature:
    return Feature(
        GREY,
        NOTHING,
        Step(f"vistax.features.baselines.census:{encode}", ("levels",)),
        "intersection",
        lambda settings: 2**bits * _cells(settings),
    )


def _present(module: str, *more: str) -> Feature:
    return Feature(
        Step("vistax.features.baselines.miniature:describe", ("fragment_side",)),
        Step(
            f"vistax.features.baselines.{module}:learn", ("fragment_count", "fragment_reach", *more)
        ),
        Step(f"vistax.features.baselines.{module}:encode"),
        "linear",
        lambda settings: settings["fragment_count"],
        binary=True,
        uses_labels=True,
    )


GREY = Step("vistax.features.pictures:grey", ("max_side",))
NOTHING = Step("vistax.features.methods:nothing")
PRETRAINED = Feature(
    Step("vistax.features.network:describe", ("precision",)),
    Step("vistax.features.embedding:learn"),
    Step("vistax.features.embedding:encode"),
    "linear",
    lambda settings: 4096,
    pretrained=True,
)
NAMED = {
    "spm": Feature(
        Step("vistax.features.visual_words.sift:describe", ("max_side", "step", "patch")),
        Step("vistax.features.visual_words.vocabulary:learn", ("words",)),
        Step("vistax.features.visual_words.pyramid:encode", ("levels",)),
        "intersection",
        lambda settings: settings["words"] * _cells(settings),
    ),
    "lab_spm": Feature(
        Step("vistax.features.visual_words.lab:describe", ("max_side", "step", "patch")),
        Step("vistax.features.visual_words.lab:learn", ("words",)),
        Step("vistax.features.visual_words.lab:encode", ("levels",)),
        "intersection",
        lambda settings: 3 * settings["words"] * _cells(settings),
    ),
    "vlad": Feature(
        GREY,
        Step(
            "vistax.features.visual_words.vlad:learn",
            ("step", "vlad_scales", "vlad_dimensions", "vlad_words"),
        ),
        Step("vistax.features.visual_words.vlad:encode"),
        "linear",
        lambda settings: settings["vlad_words"] * (settings["vlad_dimensions"] + 2),
    ),
    "dinov2": PRETRAINED._replace(length=lambda settings: 384),
    "census": _census("encode", 8),
    "modified_census": _census("encode_modified", 9),
    "colour_histogram": Feature(
        Step("vistax.features.baselines.colour_histogram:describe", ("max_side", "colour_bins")),
        NOTHING,
        Step("vistax.features.baselines.colour_histogram:encode"),
        "intersection",
        lambda settings: settings["colour_bins"] ** 3,
    ),
    "dominant_colour": Feature(
        Step("vistax.features.baselines.dominant_colour:describe", ("max_side", "colours")),
        NOTHING,
        Step("vistax.features.baselines.dominant_colour:encode"),
        "emd",
        lambda settings: 4 * settings["colours"],
    ),
    "lda_sift": Feature(
        Step("vistax.features.visual_words.lda_sift:describe", ("max_side",)),
        Step("vistax.features.visual_words.lda_sift:learn", ("lda_axes",)),
        Step("vistax.features.visual_words.lda_sift:encode"),
        "intersection",
        lambda settings: LDA_BINS * settings["lda_axes"],
        uses_labels=True,
    ),
    "fragments": _present("fragments", "fragment_candidates"),
    "wavelets": _present("wavelets"),
    "precomputed": Feature(
        Step("vistax.features.own_vectors.precomputed:describe", ("vector_file",)),
        Step("vistax.features.own_vectors.precomputed:learn", ("normalise",)),
        Step("vistax.features.own_vectors.precomputed:encode"),
        "linear",  # unless its `vector_file` has other parts
        lambda settings: settings["vector_file"]["length"],
    ),
}


def single(name: str) -> Feature:
    if name.endswith(CHOSEN):
        plain = single(name.removesuffix(CHOSEN))
        return plain._replace(length=lambda settings: sum(PARTS) * plain.length(settings))
    return PRETRAINED if is_encoder(name) else NAMED[name]


class _Features(dict[str, Feature | Combination]):
    """Lists the named features, and also finds any encoder and any combination."""

    def __missing__(self, name: str) -> Feature | Combination:
        members = shares(name)
        if len(members) == 1:
            return single(name)
        # Linear runs go last, as one, because an encoder's length is unknown until it is loaded.
        order = sorted(members, key=lambda member: single(member).match == "linear")
        return Combination({member: members[member] for member in order})


FEATURES = _Features(NAMED)


def members(features: str) -> list[str]:
    """The features of a sum, in the order of their columns. A single feature is its own member."""
    feature = FEATURES[features]
    return list(feature.shares) if isinstance(feature, Combination) else [features]


def combination_of(features: str) -> Combination:
    return Combination({member: shares(features)[member] for member in members(features)})


def learners_from_labels(features: str) -> list[str]:
    return [member for member in members(features) if single(member).uses_labels]
