"""Three faults of Snakemake's cluster plugins that no option of theirs avoids.

Each fix wraps one function of a plugin. tests/test_cluster_fixes.py runs the installed plugins with
and without the fixes, and so tells when one has stopped working or is no longer needed.
"""

import os
import shlex
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any


@cache  # a workflow may use vistax as a module several times
def mend_cluster_plugins(typed_in: str) -> None:
    """For the Snakefile to call in every process. `typed_in` is where the command was typed."""
    remote = import_module("snakemake_interface_executor_plugins.executors.remote")
    _quote_python(remote.RemoteExecutor)
    _quote_python(import_module("snakemake_executor_plugin_slurm_jobstep").Executor)
    _shorten_slurm_states(import_module("snakemake_executor_plugin_slurm"))
    _locate_scripts(import_module("snakemake_executor_plugin_cluster_generic").Executor, typed_in)


def _quote_python(executor_class: Any) -> None:
    """Python's path goes into a shell command as it is, so a space in it fails every job."""
    original = executor_class.get_python_executable

    def get_python_executable(executor: Any) -> str:
        python = original(executor)
        return shlex.quote(python) if Path(python).is_file() else python

    executor_class.get_python_executable = get_python_executable


def _shorten_slurm_states(plugin: Any) -> None:
    """`sacct` prints `CANCELLED by 1000`, which the plugin takes for a job that is still running.

    The releases that read it correctly lack this function. They also demand an old pandas.
    """
    original = getattr(plugin, "query_job_status", None)
    if original is None:
        return

    async def query_job_status(*arguments: Any, **keywords: Any) -> Any:
        states, seconds = await original(*arguments, **keywords)
        if states is not None:
            states = {job: state.partition(" ")[0] for job, state in states.items()}
        return states, seconds

    plugin.query_job_status = query_job_status


def _locate_scripts(executor_class: Any, typed_in: str) -> None:
    """A profile's script is named by a path from where the command was typed, and is not quoted.

    The shell would not find it after --directory, nor with a space in its path.
    """
    original = executor_class.__post_init__

    def post_init(executor: Any) -> None:
        settings = executor.workflow.executor_settings
        for name in ("submit_cmd", "status_cmd", "cancel_cmd"):
            command = getattr(settings, name) or ""
            script = os.path.abspath(Path(typed_in, command))
            # Path.is_file would raise an error for a command that is too long to be a file's name.
            if "/" in command and os.path.isfile(script):  # noqa: PTH113
                through_shell = name != "cancel_cmd"
                setattr(settings, name, shlex.quote(script) if through_shell else script)
        original(executor)

    executor_class.__post_init__ = post_init
