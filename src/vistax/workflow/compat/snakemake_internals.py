"""What vistax needs and Snakemake has no public interface for.

tests/test_snakemake_internals.py fails by name when one of them stops working.
"""

import json
import os
import sys
import traceback
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import psutil

from vistax.machine import cores, memory_limit
from vistax.progress import EVENTS, announce
from vistax.workflow.handover import Front
from vistax.workflow.plan import foreign_files, safeguards
from vistax.workflow.plan.notes import saved
from vistax.workflow.plan.plan import one_line_errors
from vistax.workflow.plan.run_settings import RunSettings, say
from vistax.workflow.run.earlier_models import is_model
from vistax.workflow.run.provenance import Task

JOBS_PER_CORE = 2  # one may be waiting for the disk


def typed_in(workflow: Any) -> str:
    """Where the command was typed, which a relative path may start from.

    With --directory, Snakemake has left that folder, and only its API object remembers it. $PWD
    would not do: it is stale when another program starts Snakemake in a folder.
    """
    for frame, _ in traceback.walk_stack(None):
        handler = getattr(frame.f_locals.get("self"), "_workdir_handler", None)
        if handler is not None and handler.olddir is not None:
            return str(handler.olddir)
    return workflow.workdir_init


def fit_to_machine(workflow: Any) -> None:
    """Limit the cores and the memory that a local run's jobs hold at once, however large -j is.

    No profile can do this: Snakemake would apply the default profile's limits to cluster jobs too.
    """
    limits = workflow.global_resources
    on_cluster = workflow.nodes is not None
    if on_cluster or not workflow.is_main_process or _is_module(workflow):
        return
    if limits.get("mem_mb").value is None:
        free = min(psutil.virtual_memory().available, memory_limit())
        workflow.register_resource("mem_mb", free // 10**6)
    if (limits.get("_cores").value or 0) > JOBS_PER_CORE * cores():
        workflow.register_resource("_cores", JOBS_PER_CORE * cores())


def _is_module(workflow: Any) -> bool:
    """Of a user's own workflow."""
    return workflow.modifier.parent_modifier is not None


def add_remembered_settings(workflow: Any, config: dict[str, Any]) -> RunSettings | None:
    """To `config`, and to the config files that Snakemake hands to its jobs on a cluster."""
    if not workflow.is_main_process or _is_module(workflow):
        return None
    given = workflow.config_settings
    settings = RunSettings(given.overwrite_config, typed_in(workflow), Front.of_this_process())
    if settings.added:
        config.update(settings.added)
        given.configfiles.insert(0, Path(saved(json.dumps(settings.added), ".json")).absolute())
    return settings


def keep_model_in_place() -> None:
    """Snakemake deletes an output before its job, and again if the job fails. Its `update` flag
    would not do: it copies the old file back over the new, which a full disk or a kill cuts short.
    """
    from snakemake.io import _IOFile

    remove_any = getattr(_IOFile.remove, "original", _IOFile.remove)

    async def remove(file: Any, *arguments: Any, **options: Any) -> None:
        if not is_model(file) or "--delete-all-output" in sys.argv:
            await remove_any(file, *arguments, **options)

    remove.original = remove_any  # type: ignore[attr-defined]
    _IOFile.remove = remove  # type: ignore[method-assign, assignment]


def rerun_by_provenance(settings: RunSettings | None = None) -> None:
    """Once Snakemake has chosen the jobs to run, add those whose outputs are out of date."""
    from snakemake.dag import DAG

    choose_jobs = getattr(DAG.update_needrun, "original", DAG.update_needrun)

    async def update_needrun(dag: Any, create_inventory: bool = False) -> None:
        is_first_call = create_inventory and dag.workflow.is_main_process
        if not is_first_call or {"--unlock", "--cleanup-metadata"} & set(sys.argv):
            return await choose_jobs(dag, create_inventory)
        ours = (job for job in dag.jobs if "vistax_task" in job.rule.params.keys())  # noqa: SIM118
        tasks = {job: Task.read(job.params.vistax_task) for job in ours}
        with one_line_errors():
            safeguards.refuse_to_overwrite_inputs(list(tasks.values()))
            safeguards.refuse_demo_over_real_results(list(tasks.values()))
        await choose_jobs(dag, True)
        missed = [j for j, task in tasks.items() if not dag.needrun(j) and task.is_out_of_date()]
        if missed:
            print(
                f"vistax: {missed[0].output[0]} is not on record as made from the present images, "
                "settings and code. Such files are made again.",
                file=sys.stderr,
            )
        leaving = safeguards.results_of_other_collections(list(tasks.values()))
        missed += [j for j in tasks if not dag.needrun(j) and leaving & set(map(Path, j.output))]
        if missed:
            dag.forcefiles.update(path for job in missed for path in job.output)
            await choose_jobs(dag, False)
        due = [(tasks[job], str(job.log[0])) for job in tasks if dag.needrun(job)]
        with one_line_errors():
            if dag.workflow.executor_plugin is not None:  # and not a --summary or the like
                foreign_files.refuse_to_overwrite(due)
                if settings and _has_model(task for task, _ in due):
                    settings.refuse_to_forget()
                _before_any_job(dag, list(tasks.values()), due, settings)
        if EVENTS in os.environ:
            _announce_jobs(dag, tasks)

    update_needrun.original = choose_jobs  # type: ignore[attr-defined]
    DAG.update_needrun = update_needrun  # type: ignore[method-assign]


def _announce_jobs(dag: Any, tasks: dict[Any, Task]) -> None:
    """Tell the progress display what will run. A job waits only for jobs of lower levels."""
    levels = dag.toposorted({job for job in tasks if dag.needrun(job)})
    planned = [
        (str(job.log[0]), tasks[job].script, level, job.threads, job.resources.get("work_ms", 0))
        for level, jobs in enumerate(levels)
        for job in jobs
    ]
    announce("planned", jobs=planned)


def _has_model(tasks: Iterable[Task]) -> bool:
    return any(is_model(path) for task in tasks for path in task.output.values())


def _before_any_job(
    dag: Any, tasks: list[Task], due: Sequence[foreign_files.Job], settings: RunSettings | None
) -> None:
    """As `onstart`, which Snakemake ignores in a module. A dry run does not get this far."""
    workflow, users_own = dag.workflow, dag.workflow._onstart

    def remember() -> None:
        if settings and not (workflow.dryrun or workflow.touch):
            settings.remember(_has_model(tasks), _has_model(task for task, _ in due))

    def on_start(log: Any) -> None:
        with one_line_errors():
            for folder in safeguards.set_aside_other_collections(tasks):
                say(f"results of another collection were moved to {folder}.")
            changed = [] if workflow.touch else foreign_files.changed_results(due)
            if kept := safeguards.set_aside_changed_results(changed):
                files = f"{changed[0]}{f' and {len(changed) - 1} more' * (len(changed) > 1)}"
                say(f"{files}: changed since vistax made it, so kept in {kept} and made again.")
            safeguards.redate_future_results(tasks)
            remember()
        users_own(log)

    workflow._onstart = on_start
    if not any(dag.needrun(job) for job in dag.jobs):  # Snakemake will not call it
        remember()
