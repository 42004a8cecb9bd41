"""The inputs and settings of the two rules that look for twins."""

from vistax.workflow.plan import inputs
from vistax.workflow.plan.paths import TEST, TRAIN
from vistax.workflow.plan.plan import JobSettings, Plan, Wildcards


def evidence(plan: Plan, wildcards: Wildcards) -> list[str]:
    """What twins are found by. The user's own vectors are no input: their digest is a setting."""
    return plan.shards("results/fingerprints/shard{shard}.npy") if plan.source.has_images else []


def twins(plan: Plan, wildcards: Wildcards) -> JobSettings:
    vectors = plan.values("vector_file") if plan.source.vector_file else {}
    return plan.values("duplicate_match") | vectors


def searched(plan: Plan, wildcards: Wildcards) -> inputs.Named:
    """Pictures are searched with the clutter among them."""
    tables, arrays = plan.shards("results/screened/shard{shard}.tsv"), evidence(plan, wildcards)
    if plan.source.has_images:
        tables.append("results/screened/clutter.tsv")
        arrays.append("results/fingerprints/clutter.npy")
    splits = {"train": plan.each_split(TRAIN), "test": plan.each_split(TEST)}
    return {"shards": tables, "fingerprints": arrays, **splits}
