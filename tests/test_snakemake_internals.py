"""Each use of Snakemake's private parts, in a tiny workflow on the installed Snakemake.

If a test here fails after an upgrade, Snakemake has changed: mend the function of
vistax/workflow/compat/snakemake_internals.py that the failure names.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from snakemake import __version__
from snakemake.resources import Resources

from vistax.workflow.compat import snakemake_internals
from vistax.workflow.run.provenance import Task, read_record

IMPORT = "from vistax.workflow.compat import snakemake_internals as internals\n"
MACHINE = """
internals.cores, internals.memory_limit = lambda: 1, lambda: 50_000_000
internals.fit_to_machine(workflow)
rule greedy:
    output: "given.txt"
    threads: 32
    resources: mem_mb=9000
    shell: "echo {threads} {resources.mem_mb} > {output}"
"""
PROVENANCE = """
internals.rerun_by_provenance()
onstart:
    Path("started").touch()
rule copy:
    input: "results/made.txt"
    output: "copy.txt"
    shell: "cp {input} {output}"
rule make:
    output: "results/made.txt"
    log: "make.log"
    params: vistax_task="task.json"
    shell: "echo new > {output}"
"""


def broken(function):
    return f"snakemake_internals.{function} does not work with Snakemake {__version__}"


def run(function, folder, snakefile, *flags):
    (folder / "Snakefile").write_text(IMPORT + snakefile)
    command = [sys.executable, "-m", "snakemake", "-s", "Snakefile", "-j", "32", *flags]
    env = os.environ | {"PWD": "/"}  # as when another program starts Snakemake in a folder
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, f"{broken(function)}:\n{done.stderr}"
    return done.stdout + done.stderr


def test_typed_in_is_the_folder_that_snakemake_has_left(tmp_path):
    snakefile = 'Path("found").write_text(internals.typed_in(workflow))\nrule all:\n    input: []\n'
    run("typed_in", tmp_path, snakefile, "--directory", "elsewhere", "--dry-run")
    assert Path((tmp_path / "elsewhere/found").read_text()) == tmp_path, broken("typed_in")


def test_fit_to_machine_limits_what_a_job_is_given(tmp_path):
    run("fit_to_machine", tmp_path, MACHINE)
    assert (tmp_path / "given.txt").read_text() == "2 50\n", broken("fit_to_machine")


def fitted(nodes=None, **given):
    limits = Resources.from_mapping(given)
    workflow = SimpleNamespace(
        global_resources=limits,
        register_resource=limits.__setitem__,
        nodes=nodes,
        is_main_process=True,
        modifier=SimpleNamespace(parent_modifier=None),
    )
    snakemake_internals.fit_to_machine(workflow)
    return limits.get("_cores").value, limits.get("mem_mb").value


def test_fit_to_machine_leaves_alone_the_users_limits_and_a_cluster(monkeypatch):
    monkeypatch.setattr(snakemake_internals, "cores", lambda: 2)
    monkeypatch.setattr(snakemake_internals, "memory_limit", lambda: 50_000_000)
    assert fitted(_cores=32) == (4, 50)
    assert fitted(_cores=1, mem_mb=9000) == (1, 9000)
    assert fitted(_cores=32, nodes=10) == (32, None)


def made_earlier(name, collection="birds", **settings):
    """An old result in the current folder, and the task that is on record as having made it."""
    task = Task("make", settings, {}, {}, {"text": f"results/{name}"}, collection, [])
    Path("results").mkdir(exist_ok=True)
    Path("results", name).write_text("old\n")
    task.record(task.recipe())
    return task


def test_rerun_by_provenance_adds_a_stale_job_and_those_that_follow(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function, task = "rerun_by_provenance", made_earlier("made.txt", words=1)
    Path("copy.txt").write_text("old\n")
    Path("task.json").write_text(json.dumps(task))
    assert "Nothing to be done" in run(function, tmp_path, PROVENANCE), broken(function)
    Path("task.json").write_text(json.dumps(task._replace(settings={"words": 2})))
    run(function, tmp_path, PROVENANCE)
    assert Path("copy.txt").read_text() == "new\n", broken(function)


def test_before_any_job_runs_beside_the_users_onstart_and_not_in_a_dry_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function = "_before_any_job"
    task = made_earlier("other.txt", "moths")
    ours = task._replace(output={"text": "results/made.txt"}, collection="birds")
    Path("task.json").write_text(json.dumps(ours))
    run(function, tmp_path, PROVENANCE, "--dry-run")
    assert Path("results/other.txt").exists(), broken(function)
    run(function, tmp_path, PROVENANCE)
    assert not Path("results/other.txt").exists() and Path("started").exists(), broken(function)
    assert read_record(Path("outdated/1/other.txt")).collection == "moths"
