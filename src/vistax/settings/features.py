"""The settings that say how an image becomes a vector."""

import contextlib
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError

from vistax.classify.methods import CLASSIFIERS
from vistax.classify.training_set import kind_of
from vistax.encoders.methods import TAKE_VIEWS
from vistax.encoders.names import name_of_hub_model
from vistax.encoders.views import FRAMINGS, SIDES
from vistax.errors import UserError
from vistax.features.choice import read_choice
from vistax.features.methods import NAMED, PRETRAINED
from vistax.features.options import DEFAULT_FEATURES, OPTIONS, PRECISIONS, ViewSettings
from vistax.features.own_vectors.scaling import METHODS as SCALINGS
from vistax.features.own_vectors.scaling import ROWS, WHOLE
from vistax.match.choice import CHOICES, NOT_OFFERED, chosen_parts
from vistax.settings.kinds import (
    Ascending,
    Distinct,
    NotEmpty,
    Numeric,
    OptionalText,
    Section,
    Several,
    one_of,
)
from vistax.slices import keys_of


def _option(key: str) -> Any:
    """The default and the limits that the transformer has too."""
    option = OPTIONS[key]
    return Field(option.default, ge=option.lowest, le=option.highest)


def _a_choice(text: str) -> str:
    read_choice(text)
    return text.strip()


def _not_a_list(value: Any) -> Any:
    if isinstance(value, list | dict) or "," in str(value):
        raise ValueError("join features with +, as in spm+dinov2, or list them in compare.")
    return value


def _offered(value: Any) -> Any:
    if reason := NOT_OFFERED.get(str(value)):
        raise ValueError(reason)
    return value


PATCH = OPTIONS["patch"]
Patch = Annotated[int, Field(ge=PATCH.lowest, le=PATCH.highest, multiple_of=PATCH.multiple_of)]
Integer = Annotated[int, Numeric]
Choice = Annotated[str, BeforeValidator(_not_a_list), AfterValidator(_a_choice)]


def _scaling_named(value: Any) -> Any:
    """True and false, however they are spelt, are other names for two of the scalings."""
    with contextlib.suppress(ValidationError):
        return ROWS if TypeAdapter(bool).validate_python(value) else WHOLE
    return value


class Features(Section):
    """Features"""

    features: Choice = DEFAULT_FEATURES
    """How an image becomes a vector: `spm`, `lab_spm`, `vlad`, `dinov2`, another encoder
    (`owner/model` or `./folder`), `precomputed`, a baseline from docs/features.md, or a sum such
    as `spm@1+dinov2@3`."""
    match: Annotated[str, one_of(CHOICES), BeforeValidator(_offered)] = "auto"
    """How the SVM compares two vectors (its kernel): `auto` for the feature's own, `intersection`,
    `chi_squared`, `bhattacharyya`, `linear`, `emd` for colours, or a metric of SciPy's such as
    `cityblock`."""
    max_side: int = _option("max_side")
    """Larger images are shrunk until their longer side has this many pixels. Pretrained networks
    and `fragments` have sizes of their own."""
    step: Integer = _option("step")
    """Pixels between SIFT patches."""
    patch: Annotated[list[Patch], NotEmpty, Several, Ascending] = list(PATCH.default)
    """The side of a pyramid's SIFT patches in pixels: a multiple of 4, or a list of them."""
    words: int = _option("words")
    """The size of a pyramid's vocabulary."""
    levels: Integer = _option("levels")
    """The pyramid's finest level: 2 is a 4x4 grid, and 0 a bag of words."""
    vlad_words: int = _option("vlad_words")
    """The size of VLAD's vocabulary."""
    vlad_dimensions: Integer = _option("vlad_dimensions")
    """The principal axes of SIFT that VLAD keeps."""
    vlad_scales: Integer = _option("vlad_scales")
    """The sizes at which VLAD looks at an image, each of half the area of the last."""
    colour_bins: int = _option("colour_bins")
    """The bins of `colour_histogram` along each of red, green and blue."""
    colours: Integer = _option("colours")
    """The colours that `dominant_colour` finds in an image."""
    lda_axes: Integer = _option("lda_axes")
    """The most discriminants that `lda_sift` keeps."""
    fragment_side: Integer = _option("fragment_side")
    """For `fragments` and `wavelets`, pictures are squeezed to a square of this many pixels."""
    fragment_count: Integer = _option("fragment_count")
    """How many fragments or wavelets are chosen."""
    fragment_reach: Integer = _option("fragment_reach")
    """A fragment or wavelet is sought within this many pixels of its place."""
    fragment_candidates: Integer = _option("fragment_candidates")
    """The patches from which fragments are chosen."""
    precision: Annotated[str, one_of(PRECISIONS)] = PRECISIONS[0]
    """A pretrained network's arithmetic: `float32`, `bfloat16` or `int8`. `auto` is `int8` for
    `dinov2` on a CPU, and else `bfloat16` where the processor has it."""
    framing: Annotated[str, one_of(["auto", *FRAMINGS])] = "auto"
    """What the model's `dinov2` sees: the middle of each picture (`crop`), or all of it (`pad`).
    With `auto`, here and in the next two, the collection chooses by held-out scores."""
    orientations: Annotated[Integer, Field(ge=1, le=4)] | Literal["auto"] = "auto"
    """In how many orientations, a quarter turn apart, it sees each picture: 1 to 4, or `auto`."""
    picture_side: (
        Annotated[Integer, Field(ge=SIDES[0], le=SIDES[-1], multiple_of=SIDES.step)]
        | Literal["auto"]
    ) = "auto"
    """The side in pixels of the square that it sees: a multiple of 14 up to 518, or `auto`."""
    layers: bool = True
    """Whether the classifier `blend` may use the statistics of `dinov2`'s inner layers."""
    vectors: OptionalText = None
    """Your own vectors, for `features: precomputed`: an `.npy` matrix with a row for each image, or
    an `.npz` with `vectors`, `labels`, and optionally `names` and `split`."""
    labels: OptionalText = None
    """The labels of `vectors`, if their file has none: one on each line, a table, or an `.npy`."""
    normalise: Annotated[str, one_of(["auto", *SCALINGS]), BeforeValidator(_scaling_named)] = "auto"
    """How `vectors` are scaled: their `rows` to unit size (also `true`), the `whole` matrix by one
    factor (also `false`), or their `columns` to the same spread. `auto` chooses by held-out
    scores."""
    compare: Annotated[list[Choice], Several, Distinct] = []
    """The features in `results/feature_comparison.pdf`. Empty: `spm`, `lab_spm`, `vlad` and the
    chosen `features`."""
    compare_classifiers: Annotated[
        list[Annotated[str, one_of(CLASSIFIERS)]], Several, Distinct
    ] = []
    """The classifiers that the comparison tries on each feature. Empty: the chosen `classifier`."""

    def pins_views(self) -> bool:
        return any(getattr(self, key) != "auto" for key in keys_of(ViewSettings))

    @staticmethod
    def check_together(settings: Any) -> None:
        takes_views = (
            name_of_hub_model(settings.features) in TAKE_VIEWS and not settings.clutter_gate
        )
        if settings.pins_views() and not takes_views:
            raise UserError(
                "framing, orientations and picture_side are for features=dinov2 with no "
                "clutter_gate: set them to auto."
            )
        chosen = [settings.features, *settings.compare]
        if settings.vectors is None and "precomputed" in chosen:
            raise UserError("precomputed needs your vectors: set vectors to an .npy or .npz file.")
        if settings.vectors is None and settings.labels is not None:
            raise UserError("labels is for vectors. For images, set images to the table of labels.")
        others = [name for name in chosen if name != "precomputed"]
        if settings.vectors and others and not (settings.images or settings.download):
            raise UserError(
                f"There are vectors but no images, which {others[0]} needs: "
                "use features=precomputed alone, or set images too."
            )
        for typed in others:
            own = _own_matches(typed)
            chosen_parts("+".join(own), [(kind, None) for kind in own.values()], settings.match)
        _check_classifiers(settings)


def _own_matches(typed: str) -> dict[str, str]:
    return {member: NAMED.get(member, PRETRAINED).match for member, _ in read_choice(typed)}


def _check_classifiers(settings: Any) -> None:
    signatures = any(
        "emd" in _own_matches(t).values() for t in (settings.features, *settings.compare)
    )
    for name in (settings.classifier, *settings.compare_classifiers):
        if name != "auto" and not kind_of(name).uses_kernel:
            if signatures:
                raise UserError(
                    f"dominant_colour gives a list of colours, and the classifier {name} needs "
                    "a vector: use svm, or features=colour_histogram."
                )
            if settings.match != "auto":
                raise UserError(
                    f"match={settings.match} is a kernel, and the classifier {name} uses none: "
                    "use svm, or match=auto."
                )
