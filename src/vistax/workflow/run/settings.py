"""Every setting that a script may look up, for mypy. A job is given its rule's slices alone."""

from typing import Any

from vistax.classify.methods import ClassifierSettings
from vistax.collection.dataset.splits import Size
from vistax.features.options import FeatureSettings
from vistax.model.clutter import ClutterSettings
from vistax.model.gate import GateSettings
from vistax.pages.report.advice.run import AdviceSettings
from vistax.studies.analyses.stage_settings import PairSettings, StudySettings
from vistax.studies.experiments.stage_settings import CountSettings
from vistax.studies.unsupervised.stage_settings import ChainSettings, IntakeSettings, WordSettings
from vistax.workflow.run.correcting import Correcting


class StageSettings(
    AdviceSettings,
    ClassifierSettings,
    ClutterSettings,
    CountSettings,
    GateSettings,
    FeatureSettings,
    PairSettings,
    StudySettings,
    IntakeSettings,
    WordSettings,
    ChainSettings,
):
    # Settings that only scripts read.
    clusters: int
    download: dict[str, str]
    duplicate_match: float | None
    features: str
    group_column: str | None
    keep: float
    leakage: list[float]
    look_alikes: list[str]
    map_method: str
    map_tree: str
    methods: list[str]
    ntest: int | None
    published: dict[str, dict[str, float]]
    reference_groups: str
    replicates: int
    shards: int
    subset: list[str]
    # What the plan works out.
    code: str  # a digest of the code that the job runs
    correcting: Correcting | None
    corrections: str | None  # the table itself, for its rows about new images
    config: dict[str, Any]  # every setting, for the report to list
    draw: str  # a figure's function
    drop_below: Size | None
    fitted: str  # the role of the rows that the features were fitted to, if they learn at all
    is_models_tree: bool  # of the tree that the report shows
    support_method: str  # the method whose resampled trees give support
    listing: str  # the file that lists a shard's images
    method: str
    relation: str
    title: str
