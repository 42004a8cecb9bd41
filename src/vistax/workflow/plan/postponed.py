"""Let a collection that the labelled rules refuse still serve the rules that need no labels.

Snakemake does not tell a Snakefile which targets were asked for. So the refusal waits until the
DAG reaches a labelled rule, which is still before any job, and in a dry run too.
"""

from collections.abc import Mapping
from typing import Any

from vistax.errors import UserError
from vistax.workflow.plan.limits import require_feasible
from vistax.workflow.plan.plan import Plan


def make_plan(config: Mapping[str, Any], typed_in: str, first_process: bool) -> Plan:
    try:
        plan = Plan(config, typed_in, first_process)
        if first_process:  # a compute node may be too small for other jobs than its own
            require_feasible(plan)
    except UserError as refusal:
        if not config.get("images"):
            raise
        # Bad settings and a wrong path suit no target, so this refuses them at once.
        return Plan(config, typed_in, first_process, refusal)
    return plan
