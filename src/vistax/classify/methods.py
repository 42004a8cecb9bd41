"""The table of classifiers, with the settings that each reads.

A module is imported only by the jobs that use it.
"""

from typing import Literal, NamedTuple, NotRequired, TypedDict

from vistax.errors import UserError
from vistax.machine import memory_limit
from vistax.match.methods import Parts


class EngineSettings(TypedDict):
    """What scoring a fitted model needs."""

    classifier: str
    match: Parts
    exact: NotRequired[bool]  # only a classifier with a kernel has it


class NoSettings(TypedDict):
    pass


class SvmSettings(TypedDict):
    svm_c: float
    train_fraction: float
    strip: float


class LdaSettings(TypedDict):
    shrinkage: float | Literal["auto"]


class BlendSettings(LdaSettings):
    dimensions: int


class LogisticSettings(TypedDict):
    logistic_c: float


class BoostSettings(TypedDict):
    boost_rounds: int


class ClassifierSettings(EngineSettings, SvmSettings, LdaSettings, LogisticSettings, BoostSettings):
    """Those of all classifiers. A job is given only those of the classifier that it runs."""

    seed: int
    dimensions: int
    branch_c: float
    has_groups: NotRequired[bool]  # whether the user has said which images belong together


class Classifier(NamedTuple):
    learner: str  # a subclass of `model.Learner`, as module:name
    engine: str  # a function from the scoring data and `EngineSettings` to an `Engine`
    reads: Literal["vectors", "basis", "match", "landmarks"]  # its kind of `TrainingSet`
    settings: type = NoSettings
    one_vs_all: bool = False  # a score has a meaning alone; else only its lead over others has
    effort: float = 1  # its time to fit, as a multiple of `lda`'s
    max_pairs: float = float("inf")  # of a training image and a category, which it holds at once
    streams: bool = False  # it reads its training images a batch at a time


KERNEL = "vistax.classify.scoring.support_vectors:engine"
WEIGHTS = "vistax.classify.scoring.weights:engine"
STUMPS = "vistax.classify.stumps:engine"
CLASSIFIERS = {
    "svm": Classifier("vistax.classify.svm:Svm", KERNEL, "match", SvmSettings, one_vs_all=True),
    "lda": Classifier("vistax.classify.lda:Lda", WEIGHTS, "basis", LdaSettings, streams=True),
    "cosine": Classifier(
        "vistax.classify.cosine:Cosine", WEIGHTS, "basis", LdaSettings, streams=True
    ),
    "blend": Classifier(
        "vistax.classify.blend.learner:Blend",
        "vistax.classify.blend.engine:Engine",
        "landmarks",
        BlendSettings,
        streams=True,
    ),
    "logistic": Classifier(
        "vistax.classify.logistic:Logistic",
        WEIGHTS,
        "basis",
        LogisticSettings,
        effort=20,
        max_pairs=5e7,
    ),
    "nearest_mean": Classifier("vistax.classify.nearest_mean:NearestMean", WEIGHTS, "basis"),
    "adaboost": Classifier(
        "vistax.classify.adaboost:AdaBoost",
        STUMPS,
        "vectors",
        BoostSettings,
        one_vs_all=True,
        effort=5,
        max_pairs=5e7,
    ),
    "tan": Classifier("vistax.classify.tan:TreeAugmentedBayes", STUMPS, "vectors", effort=20),
}
# With more categories, a linear classifier's one table from a vector's entries to every score would
# be too large to be fast. It then scores in two steps, by way of a `Model.reduction`.
MAX_UNREDUCED = 2000
LONGEST_BLENDED = 9216  # columns: those of the largest DINOv2, with its layers
LARGEST_SVM = 20_000  # training images, above which `auto` leaves the match matrix behind
# A job holds the match matrix, and the four fifths of its rows and columns that train one fold.
MATCH_COPIES = 1.7


def are_embeddings(parts: Parts, length: int) -> bool:
    """Whether a user's vectors look like a network's output, and not like a few measurements."""
    return all(name == "linear" for name, _ in parts) and 128 <= length <= LONGEST_BLENDED


def pick_classifier(training_images: int, embeddings: bool) -> str:
    if embeddings:
        return "cosine"
    return "svm" if training_images <= LARGEST_SVM else "lda"


def can_blend(parts: Parts, length: int, categories: int) -> bool:
    """Whether `auto` gives a model the classifier `blend`."""
    is_linear = all(name == "linear" for name, _ in parts)
    return is_linear and length <= LONGEST_BLENDED and categories <= MAX_UNREDUCED


def require_blendable(parts: Parts, saw_labels: bool) -> None:
    if saw_labels or any(name != "linear" for name, _ in parts):
        raise UserError(
            "blend is for embeddings and measurements, and not for histograms or for features "
            "that learn from labels: set classifier=auto."
        )


def require_small_enough(classifier: str, training_images: int, categories: int) -> None:
    if classifier == "blend" and categories > MAX_UNREDUCED:
        raise UserError(
            f"blend takes up to {MAX_UNREDUCED:,} categories, and there are {categories:,}: set "
            "classifier=cosine."
        )
    if training_images * categories > (limit := CLASSIFIERS[classifier].max_pairs):
        raise UserError(
            f"{classifier} takes up to {limit:,.0f} pairs of a training image and a category, and "
            f"there are {training_images * categories:,}: set classifier=lda, or lower ntrain."
        )


def require_room_for_match(images: int, memory_gb: float | None) -> None:
    size = 4 * images**2 / 1e9
    room = memory_gb or memory_limit() / 1e9
    if MATCH_COPIES * size > room:
        raise UserError(
            f"The match matrix of {images:,} training images is {size:.3g} GB, and a job needs "
            f"{MATCH_COPIES * size:.3g} GB to use it, but there are {room:.3g} GB. Set "
            "classifier=lda, which needs no such matrix; or lower ntrain; or set memory_gb if "
            "your compute nodes have more."
        )
