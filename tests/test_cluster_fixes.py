"""Snakemake and its installed cluster plugins run one job, on shell scripts that stand for Slurm.

Each fault is provoked without the fixes too. When such a test fails, the plugin has been mended:
delete that fix from vistax.workflow.compat.cluster_fixes, and raise the plugin's lowest version.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from workflows import ROOT

from vistax.cli import main as cli

SNAKEFILE = """
import os
from vistax.workflow.compat.cluster_fixes import mend_cluster_plugins

if "UNMENDED" not in os.environ:
    mend_cluster_plugins(os.environ["STATE"])

rule:
    output: "done"
    resources: mem_mb=100, runtime=1
    shell: "touch {output}"
"""
# A job runs as it is submitted, and leaves its state in $STATE/jobs.
SLURM = {
    "sbatch": """
        id=$(($(wc -l <"$STATE/jobs") + 1))
        for word; do case $word in --wrap=*) wrapped=${word#--wrap=} ;; esac; done
        if [ $id = 1 ] && [ -n "$CANCEL_FIRST" ]; then state="CANCELLED by 1000"
        elif if [ -n "$wrapped" ]; then sh -c "$wrapped"; else sh "$word"; fi >>"$STATE/log" 2>&1
        then state=COMPLETED
        else state=FAILED; fi
        echo "$id|$state" >>"$STATE/jobs"
        echo $id""",
    "srun": 'while [ "${1#-}" != "$1" ]; do shift; done; exec "$@"',
    # A plugin that asks a third time about a job that has ended would ask for ever.
    "sacct": """
        case $* in *JobIdRaw*) ;; *) exit ;; esac
        tail -n 1 "$STATE/jobs" >>"$STATE/answers"
        if [ "$(grep -c CANCELLED "$STATE/answers")" -ge 3 ]; then kill -9 $PPID; fi
        cat "$STATE/jobs" """,
    "squeue": 'tail -n 1 "$STATE/jobs" | cut -d "|" -f 2',
    "scontrol": "echo MinJobAge = 300 sec",
    **dict.fromkeys(("sinfo", "scancel", "sacctmgr", "sshare"), "true"),
}


@pytest.fixture
def cluster(tmp_path):
    """A function that runs the job in `my study`, and returns the log and each attempt's state."""
    (tmp_path / "bin").mkdir()
    for name, body in SLURM.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    for name in ("jobs", "log"):
        (tmp_path / name).touch()

    def run(profile, *options, python=sys.executable, **env):
        env |= {"STATE": str(tmp_path), "PATH": f"{tmp_path / 'bin'}:{os.defpath}"}
        command = [python, "-m", "snakemake", "--profile", profile, "--directory", "my study"]
        quick = ["--seconds-between-status-checks=1", "--max-status-checks-per-second=100"]
        quick += ["--slurm-init-seconds-before-status-checks=1", "--slurm-no-account"]
        done = subprocess.run(
            [*command, *quick, *options],
            cwd=tmp_path,
            env=os.environ | env,
            capture_output=True,
            text=True,
            timeout=200,
        )
        states = [line.split("|")[1] for line in (tmp_path / "jobs").read_text().splitlines()]
        return done.stderr + (tmp_path / "log").read_text(), states

    return run


@pytest.fixture
def spaced_python(tmp_path):
    (tmp_path / "My Projects").symlink_to(sys.prefix)
    return tmp_path / "My Projects" / Path(sys.executable).relative_to(sys.prefix)


@pytest.mark.slow
def test_slurm_retries_a_cancelled_job_with_a_space_in_pythons_path(cluster, spaced_python):
    log, states = cluster(ROOT / "profiles/slurm", python=spaced_python, CANCEL_FIRST="1")
    assert states == ["CANCELLED by 1000", "COMPLETED"], log
    assert "(100%) done" in log.partition("Complete log")[0], log


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["profiles", "my profiles"])
def test_a_copy_of_the_generic_profile_works_elsewhere(cluster, spaced_python, tmp_path, folder):
    cli.main(["init", str(tmp_path / "copy"), "--profile", "generic"])
    shutil.move(tmp_path / "copy/profiles", tmp_path / folder)
    log, states = cluster(f"{folder}/generic", python=spaced_python, CANCEL_FIRST="1")
    assert states == ["CANCELLED by 1000", "COMPLETED"], log
    assert (tmp_path / "my study/done").exists()


@pytest.mark.slow
def test_the_fix_for_cancelled_jobs_is_still_needed(cluster):
    log, states = cluster(ROOT / "profiles/slurm", CANCEL_FIRST="1", UNMENDED="1")
    assert states == ["CANCELLED by 1000"], log


@pytest.mark.slow
def test_the_fixes_for_paths_are_still_needed(cluster, spaced_python, tmp_path):
    cli.main(["init", str(tmp_path), "--profile", "generic"])
    log, _ = cluster("profiles/generic", python=spaced_python, UNMENDED="1")
    assert f"{tmp_path}/My: not found" in log
    assert "profiles/generic/status: not found" in log


def test_the_plugins_still_have_the_functions_that_are_wrapped():
    import snakemake_executor_plugin_cluster_generic as generic
    import snakemake_executor_plugin_slurm as slurm
    import snakemake_executor_plugin_slurm_jobstep as jobstep
    from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor

    advice = (
        "a plugin has changed: revise vistax.workflow.compat.cluster_fixes, and run the slow tests"
    )
    assert "query_job_status" in slurm.Executor.check_active_jobs.__code__.co_names, advice
    assert "get_python_executable" in RemoteExecutor.format_job_exec.__code__.co_names, advice
    for executor in (slurm.Executor, generic.Executor):
        assert executor.get_python_executable is RemoteExecutor.get_python_executable, advice
    assert "get_python_executable" in vars(jobstep.Executor), advice
    assert {"submit_cmd", "status_cmd", "cancel_cmd"} <= set(vars(generic.ExecutorSettings)), advice
