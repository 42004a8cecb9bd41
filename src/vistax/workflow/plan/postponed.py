"""Let a collection that the labelled rules refuse still serve the rules that need no labels.

Snakemake does not tell a Snakefile which targets were asked for. So the refusal waits until the
DAG reaches a labelled rule, which is still before any job, and in a dry run too.
"""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from vistax.errors import UserError
from vistax.settings.check import check_settings
from vistax.settings.model import Settings
from vistax.workflow.plan.limits import require_feasible
from vistax.workflow.plan.notes import found_once
from vistax.workflow.plan.plan import Plan, Wildcards
from vistax.workflow.plan.source import locate_images


def make_plan(config: Mapping[str, Any], typed_in: str, first_process: bool) -> Plan:
    try:
        plan = Plan(config, typed_in, first_process)
        if first_process:  # a compute node may be too small for other jobs than its own
            require_feasible(plan)
    except UserError as refusal:
        # Bad settings and a wrong path suit no target, so they are refused at once.
        settings = check_settings(config)
        if (typed := settings.images) is None:
            raise
        images = found_once(
            f"place of {typed}", first_process, lambda: locate_images(typed, typed_in)
        )
        return RefusingPlan(settings, images, refusal)
    return plan


class RefusingPlan(Plan):
    """Its rules can be defined, but not used: all of them descend from an input of `files`."""

    def __init__(self, settings: Settings, images: str, refusal: UserError) -> None:
        super().__init__({}, ".", first_process=False)  # the demo's sizes, and nothing is said
        unresolved = {"features": self.settings.features, "compare": self.settings.compare}
        self.settings, self.refusal = settings.model_copy(update=unresolved), refusal
        self.collection, self.user_files = images, [images]
        self._values |= self.settings.model_dump(exclude={"shards"})

    def files(self, function: Callable[[Plan, Wildcards], Any]) -> Callable[[Wildcards], Any]:
        return super().files(self._refuse)

    def _refuse(self, plan: Plan, wildcards: Wildcards) -> NoReturn:
        raise self.refusal
