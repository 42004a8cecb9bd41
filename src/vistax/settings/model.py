"""The settings. config/config.yaml, its schema and its README are written from these sections."""

from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Field

from vistax.classify.methods import CLASSIFIERS, SvmSettings
from vistax.classify.training_set import kind_of
from vistax.collection.entry import Level
from vistax.errors import UserError
from vistax.settings.analyses import Analyses
from vistax.settings.experiments import Experiments
from vistax.settings.features import Features
from vistax.settings.kinds import (
    Ascending,
    Count,
    Distinct,
    Fraction,
    Names,
    NotEmpty,
    Nullable,
    Numeric,
    OptionalText,
    Positive,
    Section,
    Several,
    TrainingSizes,
    Whole,
    one_of,
)
from vistax.settings.search import Search
from vistax.settings.unsupervised import Unsupervised
from vistax.slices import keys_of
from vistax.taxonomy.distances import CONVERSIONS, DEFAULT_DISTANCE
from vistax.taxonomy.methods import METHODS

AFFINITIES = ("rank", "scores", "probability", "guess", "confusion", "kernel")


class Download(Section):
    name: Annotated[str, Field(pattern=r"^[\w-]+$")]
    url: str
    md5: Annotated[str, Field(pattern="^[0-9a-fA-F]{32}$"), AfterValidator(str.lower)]
    folder: str


class Collection(Section):
    """Images"""

    images: OptionalText = None
    """A folder with one subfolder per category, or a table of paths and labels. Unset: the
    `download`, or else the synthetic demo."""
    download: Annotated[Download | None, Nullable] = None
    """An archive to fetch into `resources/NAME`: its `name`, `url`, `md5`, and the `folder`
    within it that holds the categories. The presets set this."""
    exclude: Names = []
    """Categories to leave out, such as `[Faces_easy, tmp]`."""
    corrections: OptionalText = None
    """A table of images to relabel or drop, and of categories to merge or rename, such as the
    review page saves. It is applied on reading: the images are never moved. Unset:
    `corrections.tsv` beside `results/`, if there is one."""
    new_images: OptionalText = None
    """Images with no labels yet: a folder, a table of paths, or a file of vectors whose `names`
    stand for paths. `vistax label` sets this."""
    clutter: OptionalText = None
    """The background category, which is not classified. Unset: `BACKGROUND_Google` or
    `257.clutter`, where present."""
    category_level: Annotated[Level, one_of(get_args(Level))] = "top"
    """Which folders are the categories, where they are nested as in `Canidae/fox/`: those at the
    `top`, or the `deepest`. The folders above the deepest are then the `given_tree`."""
    drop_small: bool = False
    """Where `ntrain` is a number, leave out the categories that have too few images for it, instead
    of stopping."""
    label_column: OptionalText = None
    """The heading of the table's labels. Unset: `label`, `category`, `class` or the like."""
    group_column: OptionalText = None
    """The heading of a column that names each image's patient, specimen or burst. The images of
    one such group stay on one side of every split and fold."""
    label_bins: Annotated[list[Annotated[float, Numeric]], Several, Ascending] = []
    """Edges that cut numeric labels into classes, such as `[3.5, 4, 4.5]` for ratings. An edge
    belongs to the class below it."""

    @staticmethod
    def check_together(settings: Any) -> None:
        if (settings.label_column or settings.label_bins) and settings.images is None:
            raise UserError(
                "label_column and label_bins are for a table of paths and labels: set images to it."
            )
        if settings.category_level == "deepest" and settings.images is None:
            raise UserError("category_level is for your own folders: set images to them.")
        if settings.group_column and not (settings.images or settings.vectors):
            raise UserError("group_column is for a table of labels: set images to it.")


class Protocol(Section):
    """Protocol"""

    ntrain: TrainingSizes = []
    """Training images per category: a number, a list, or `all`. With `all` the model learns from
    every image, and figures test on a fifth of each category. Unset: `all` for your own images
    or vectors, and 10 for the demo or a download."""
    ntest: Annotated[Count | Literal["auto"] | None, Nullable] = "auto"
    """The most test images per category; `null` for no limit. `auto` is 25, and no limit with
    `ntrain=all`."""
    splits: Count = 1
    """How many times the whole experiment is repeated, each on another random split."""
    seed: Annotated[int, Numeric] = 0
    """The source of every random draw."""


class Classifiers(Section):
    """Classifiers"""

    classifier: Annotated[str, one_of(["auto", *CLASSIFIERS])] = "auto"
    """`svm` (one SVM for each category), `cosine` (for embeddings, such as `dinov2`'s), `blend`
    (`cosine` with two kernels), `lda` (for large collections), `logistic`, `nearest_mean`,
    `adaboost` or `tan`. Unless a setting of the SVM's is changed, `auto` takes `cosine` for
    embeddings, and `blend` for their model at `ntrain=all`. Otherwise it takes `svm` up to 20,000
    training images, and then `lda`."""
    svm_c: Positive = 10.0
    """The penalty C of the one-vs-all SVMs."""
    branch_c: Positive = 3.0
    """The penalty C of the SVMs that choose a branch."""
    train_fraction: Annotated[Positive, Field(le=1)] = 1.0
    """The share of the other categories' training images that each category's SVM learns against.
    All the SVMs use one random subset."""
    strip: Annotated[Fraction, Field(lt=1)] = 0.0001
    """Support vectors are dropped when their weight is below this share of the largest."""
    exact: bool = False
    """Score test images by matching them with every support vector. This is slower than the lookup
    tables that are used otherwise, which interpolate."""
    dimensions: Count = 1024
    """The linear classifiers learn along at most this many principal axes."""
    shrinkage: Fraction | Literal["auto"] = "auto"
    """How far `lda` and `cosine` shrink the covariance towards a sphere: 0 to 1, or `auto`."""
    logistic_c: Annotated[Positive, Field(le=1e6)] = 100.0
    """The penalty C of `logistic`, on coordinates scaled to unit spread."""
    boost_rounds: Annotated[Count, Field(le=20_000)] = 5000
    """How many stumps (decisions on a single entry of the vector) `adaboost` adds up."""


class Grouping(Section):
    """Confusion and groups"""

    trials: Count = 10
    """How many trials measure which categories are confused. Each is one job, which trains a
    classifier on a few training images and scores a few others."""
    nver: Count = 2
    """Training images per category that a trial holds out."""
    nskip: Annotated[Whole | None, Nullable] = None
    """Training images per category that a trial does not use. Unset: a trial trains on 5, holds out
    `nver`, and skips the rest."""
    affinity: Annotated[str, one_of(AFFINITIES)] = "rank"
    """How the trials become the resemblance of two categories: by the `rank` of the held-out
    images' wrong answers, their mean `scores` or `probability`, the best wrong `guess`, or plain
    `confusion`. `kernel` runs no trials, and uses the matches between the categories' images."""
    kernel_percentile: Annotated[float, Field(ge=0, le=100), Numeric] = 75.0
    """With `affinity: kernel`, the resemblance of two categories is this percentile of the matches
    between their images."""
    methods: Annotated[list[Annotated[str, one_of(METHODS)]], NotEmpty, Several, Distinct] = [
        "random",
        "montecarlo",
        "spectral",
        "upgma",
    ]
    """The ways of building a tree that the figures compare: any of `random`, `montecarlo`,
    `spectral`, `nj`, `upgma`, `fitch`, `kitsch`, `affinity_propagation` and `given`."""
    branches: Annotated[int, Field(ge=2)] | Literal["auto"] = 2
    """Groups at each node of `random`, `montecarlo` and `spectral`: 2 or more, or `auto`, with
    which `spectral` chooses at each node."""
    reestimate: bool = False
    """`montecarlo` and `spectral` run new trials among each node's own categories, instead of
    taking their part of the affinity of all categories."""
    given_tree: OptionalText = None
    """Your own taxonomy, such as genera and families: a Newick file, or a table of categories and
    their groups. It is the method `given`, and the model's answers use its names."""

    @staticmethod
    def check_together(settings: Any) -> None:
        by_folders = settings.category_level == "deepest"
        if "given" in settings.methods and not (settings.given_tree or by_folders):
            raise UserError(
                "methods has 'given': set given_tree to a Newick file or a group table."
            )
        smallest = settings.ntrain[0]
        if (
            settings.nskip is not None
            and smallest != "all"
            and settings.nskip + settings.nver >= smallest
        ):
            raise UserError(
                f"nskip={settings.nskip} and nver={settings.nver} leave none of "
                f"ntrain={smallest} images to train on: lower nskip, or leave it unset."
            )
        if len(settings.subset) == 1:
            raise UserError("subset needs two categories or more, as a list: subset=[cat,dog].")
        if settings.affinity == "kernel" and settings.reestimate:
            raise UserError("affinity=kernel runs no trials to run again: set reestimate=false.")
        has_kernel = settings.classifier == "auto" or kind_of(settings.classifier).uses_kernel
        if settings.affinity == "kernel" and not has_kernel:
            raise UserError(
                f"affinity=kernel needs the match matrix, which classifier={settings.classifier} "
                "does without: choose another affinity, or classifier=svm."
            )


class Phylogeny(Section):
    """Phylogenetic trees"""

    distance: Annotated[str, one_of(CONVERSIONS)] = DEFAULT_DISTANCE
    """How the affinity becomes the distances that trees such as `upgma` and `nj` are built from:
    `profile`, `correlation`, `log` or `linear`."""
    distance_power: Positive = 1.0
    """Distances are raised to this power."""
    phylip_global: bool = False
    """Global rearrangements in `fitch`, which take several times as long."""
    phylip_jumble: Whole = 0
    """How many shuffled orders of the categories PHYLIP tries."""
    phylip_power: Annotated[float, Field(ge=0), Numeric] = 2.0
    """PHYLIP weights an error by 1 / distance to this power."""
    phylip_minimum_evolution: bool = False
    """PHYLIP minimises the tree's length, instead of its squared error."""
    phylip_subreplicates: bool = False
    """PHYLIP gives more weight to the pairs with more affinity."""


class Taxonomy(Section):
    """The taxonomy"""

    replicates: Whole | Literal["auto"] = "auto"
    """How many further trees are built from resampled trials, to measure each group's support.
    `auto` is 30, and fewer where they would take over three minutes, or ten with PHYLIP."""
    subset: Names = []
    """Draw the taxonomy of these categories alone, such as `[cat, dog, fox]`. Their affinities
    still come from training on all categories."""
    reference_groups: OptionalText = None
    """A table of categories and their known groups, against which `results/taxonomy/agreement.tsv`
    scores the learned trees."""


class Cascade(Section):
    """The cascade"""

    depth: Annotated[Count, Field(le=64)] = 4
    """How many levels of the tree the cascade may send an image down. Every depth up to this one is
    reported."""
    leakage: Annotated[list[Fraction], NotEmpty, Several, Ascending] = [k / 10 for k in range(11)]
    """The leakages to measure. A leakage is the share of the images at a fork that it passes down
    to a branch; it classifies the others itself."""


class Computing(Section):
    """Computing"""

    shards: Annotated[Count, Field(le=1000)] | Literal["auto"] = "auto"
    """The images are read in this many jobs. `auto` gives one for each 8,000 images or 4 GB,
    and fewer for tiny files, rounded up to a power of two. It changes no result."""
    memory_gb: Annotated[Positive | None, Nullable] = None
    """The most memory that one job can get. Unset: that of the machine where Snakemake starts."""


SECTIONS = (
    Collection,
    Protocol,
    Features,
    Classifiers,
    Grouping,
    Phylogeny,
    Taxonomy,
    Cascade,
    Search,
    Experiments,
    Analyses,
    Unsupervised,
    Computing,
)


class Settings(
    Computing,
    Unsupervised,
    Analyses,
    Experiments,
    Search,
    Cascade,
    Taxonomy,
    Phylogeny,
    Grouping,
    Classifiers,
    Features,
    Protocol,
    Collection,
):
    """vistax settings"""

    def asks_for_svm(self) -> bool:
        """Whether a setting that only the SVM heeds has been changed."""
        keys = *keys_of(SvmSettings), "match", "exact", "branch_c"
        changed = (getattr(self, key) != Settings.model_fields[key].default for key in keys)
        return any(changed) or self.affinity == "kernel"

    def model_tree(self) -> str:
        """The method of the taxonomy that the model holds."""
        return self.search_tree or ("given" if self.given_tree else "upgma")
