"""The inputs and settings of the rules under results/taxonomy/, which show the model's run."""

from vistax.collection.files import content_digest
from vistax.errors import UserError
from vistax.workflow.plan import inputs, limits, uses
from vistax.workflow.plan.paths import FIT, TREE
from vistax.workflow.plan.plan import JobSettings, Plan, Wildcards
from vistax.workflow.plan.resources import JobSize, Need

MAX_DISTANCES = 10_000  # categories in distances.phy, which has a number for every pair


def shown(plan: Plan) -> int:
    return len(plan.settings.subset) or plan.categories


def evidence(plan: Plan, wildcards: Wildcards) -> list[str]:
    return inputs.affinity_evidence(plan, plan.model)


def trials(plan: Plan, wildcards: Wildcards) -> list[str]:
    return inputs.trials(plan, plan.model)


def start(plan: Plan, wildcards: Wildcards) -> dict[str, str]:
    """The cascade's own tree; for a subset, the affinities to build another from."""
    if plan.settings.subset:
        return {"affinity": plan.model.path(f"{FIT}/affinity.npz")}
    return {"tree": plan.model.but(method=wildcards.method).path(f"{TREE}/groups.nwk")}


def building(plan: Plan, wildcards: Wildcards) -> JobSettings:
    method = wildcards.method
    limits.require_method(plan, method, shown(plan))
    count = limits.replicates(plan, method)
    if count and plan.settings.trials < 2 and plan.settings.affinity != "kernel":
        raise UserError("Support comes from resampled trials: raise trials, or set replicates=0.")
    if method in limits.PHYLIP:
        plan.say(f"Support for {method} takes {count} more trees (the setting replicates).")
    # A given tree is the same every time, so its groups are looked for in learned trees.
    support_method = "upgma" if method == "given" else method
    own, other = (
        uses.method(plan, plan.model.but(method=name)) for name in (method, support_method)
    )
    found = own | other | uses.affinity(plan, wildcards) | plan.values("subset")
    return found | {
        "replicates": count,
        "support_method": support_method,
        "modules": own["modules"] + other["modules"],
    }


def distances(plan: Plan, wildcards: Wildcards) -> JobSettings:
    if shown(plan) > MAX_DISTANCES:
        raise UserError(
            f"{shown(plan):,} categories are too many for distances.phy (the limit is "
            f"{MAX_DISTANCES:,}): name some in subset."
        )
    return {}


def pictures(plan: Plan, wildcards: Wildcards) -> JobSettings:
    return {"title": plan.source.title, "has_images": plan.source.has_images}


def reference(plan: Plan, wildcards: Wildcards) -> JobSettings:
    if plan.settings.reference_groups is None:
        raise UserError("agreement.tsv needs reference_groups: a table of categories and groups.")
    digest = content_digest(plan.source.files["reference_groups"])
    return plan.values("reference_groups", "methods") | {"reference_digest": digest}


def drawing(s: JobSize) -> Need:
    """For a tree's picture or page. The kernel's affinities alone are dense."""
    dense_pairs = (s.settings.affinity == "kernel") * s.categories**2
    held = 4e8 + s.list_bytes + 4e4 * s.categories + 120 * dense_pairs
    return Need(held, 20 + 0.02 * s.categories + 1e-6 * dense_pairs)


def dense(s: JobSize) -> Need:
    """For a job that holds a value, or its text, for every pair of categories."""
    count = min(shown(s.plan), MAX_DISTANCES)
    return Need(s.list_bytes + 80 * count**2, 0.05 * count + 2e-6 * count**2)
