"""The inputs, settings and needs of the rules for the search and the saved model."""

from vistax.features.methods import FEATURES
from vistax.indexes.sizes import MANY
from vistax.workflow import inputs, uses
from vistax.workflow.paths import FIT
from vistax.workflow.plan import Plan, Uses, Wildcards
from vistax.workflow.resources import NEEDS, Need, Sizes


def _of_tree(plan: Plan, name: str) -> list[str]:
    return [f"{FIT}/{plan.settings.search_tree}/{name}"] * (plan.categories <= MANY)


def tree(plan: Plan, wildcards: Wildcards) -> list[str]:
    return [pattern.format(**wildcards) for pattern in _of_tree(plan, "groups.nwk")]


def cascades(plan: Plan, wildcards: Wildcards) -> list[str]:
    return [run for pattern in _of_tree(plan, "leakage_curve.tsv") for run in plan.runs(pattern)]


def training(plan: Plan, wildcards: Wildcards) -> inputs.Named:
    return inputs.training(plan, plan.model)


def gate(plan: Plan, wildcards: Wildcards) -> list[str]:
    return [plan.model.path(f"{FIT}/gate.npz")] if plan.settings.clutter_gate else []


def model(plan: Plan, wildcards: Wildcards) -> Uses:
    """What a saved model needs in order to go from an image to an answer."""
    name = plan.settings.features
    found = plan.values("features", "keep", *FEATURES[name].settings())
    found.pop("vector_file", None)  # a path on this machine
    return found | uses.engine(plan, plan.model) | uses.fitted(plan, plan.model)


def tuning(s: Sizes) -> Need:
    fitting, scoring = NEEDS["fitting"](s), NEEDS["scoring"](s)
    held = fitting.bytes + scoring.bytes + 2 * s.table_bytes + 8 * s.model_bytes
    return Need(held + 1e4 * s.categories, 60 + 12 * fitting.seconds + 40 * scoring.seconds)


def timing(s: Sizes) -> Need:
    scoring = NEEDS["scoring"](s)
    return Need(scoring.bytes + 3 * s.table_bytes + 3e3 * s.categories, 60 + 100 * scoring.seconds)
