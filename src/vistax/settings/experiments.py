"""The settings of the experiments."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from vistax.errors import UserError
from vistax.pages.catalogue import FIGURES
from vistax.settings.kinds import (
    Ascending,
    Count,
    Distinct,
    Fraction,
    Names,
    Nullable,
    Numeric,
    Positive,
    Section,
    Several,
    one_of,
)
from vistax.taxonomy.methods import METHODS

OPTIONAL = ["all", *FIGURES]
Share = Annotated[Positive, Field(le=1)]
EmptyIfUnset = BeforeValidator(lambda value: [] if value is None else value)


class Experiments(Section):
    """Experiments and the report"""

    experiments: Annotated[
        list[Annotated[str, one_of(OPTIONAL)]], Several, EmptyIfUnset, Distinct
    ] = []
    """Further figures for `results/report.html` to show, such as `[per_category, duplicates]`
    or the cascade's `leakage_curve`. `all` is the eight of docs/experiments.md."""
    report_taxonomy: Annotated[Annotated[str, one_of(METHODS)] | None, Nullable] = None
    """The method whose taxonomy the report shows. It does not change the model. Unset: the
    model's own, which `search_tree` chooses."""
    published: Annotated[dict[str, dict[Count, Fraction]], Field(max_length=6)] = {}
    """Accuracies for `ntrain_curve` to mark, by source and training size: `{Ours: {10: 0.25}}`."""
    draws: Annotated[Count, Field(le=1000)] = 5
    """Random repeats of `ncat_curve` and `confusion_sweep`, each one job."""
    ncat: Annotated[
        list[Annotated[int, Field(ge=2), Numeric]], Several, EmptyIfUnset, Ascending
    ] = []
    """The numbers of categories in `ncat_curve`. Unset: 2, 5, 10, 20 and so on, and all."""
    ncat_leakage: Share = 0.8
    """The leakage of the cascades in `ncat_curve`."""
    look_alikes: Annotated[Names, Field(max_length=60), Distinct] = []
    """The categories that `generality` shows, in order. Unset: the six most confused pairs."""
    interest_images: Annotated[int, Field(ge=2, le=10_000), Numeric] = 512
    """The most clutter images that a detector of objects trains on. The two-class detector also
    trains on at most this many objects."""
    clutter_gate: bool = False
    """Put a detector of objects against clutter (the two-class detector) in front of the saved
    model, which can then answer "clutter"."""
    gate_c: Positive = 1.0
    """The penalty C of the two-class detector, where the classifier is `svm`."""
    gate_passes: Share = 0.95
    """The two-class detector's threshold passes this share of held-out training objects."""
    duplicate_match: Annotated[Share | None, Nullable] = None
    """How alike two images must be, from 0 to 1, to count as twins: copies of one picture, which
    stay on one side of every split. Unset: 0.65 for whole pictures and 0.8 for cropped ones;
    vectors without pictures must be as good as equal."""

    @staticmethod
    def check_together(settings: Any) -> None:
        if len(settings.look_alikes) == 1:
            raise UserError(
                "look_alikes needs two categories or more, as a list: look_alikes=[frog,toad]."
            )
