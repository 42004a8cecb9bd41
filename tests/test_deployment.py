"""The pins, the conda environment, the cluster profiles and the limits of a local run."""

import os
import re
import runpy
import subprocess
import tomllib
from dataclasses import replace

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from workflows import ROOT

from vistax import machine
from vistax.workflow.bundle import profiles
from vistax.workflow.plan.plan import Plan
from vistax.workflow.plan.resources import Needs


def test_the_conda_environment_is_up_to_date():
    generated = runpy.run_path(str(ROOT / "envs" / "generate.py"))["environment"]()
    assert (ROOT / "envs" / "vistax.yaml").read_text() == generated, "run envs/generate.py"


def test_the_pins_satisfy_the_project():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = dict(re.findall(r"^(\S+)==(\S+)", (ROOT / "envs/pins.txt").read_text(), re.MULTILINE))
    extras = project["optional-dependencies"]
    for wanted in map(Requirement, project["dependencies"] + extras["test"] + extras["lint"]):
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier


def test_the_profiles_group_the_same_rules_and_these_exist():
    text = "".join(path.read_text() for path in (ROOT / "rules").glob("*.smk"))
    slurm, generic = (
        yaml.safe_load((profiles()[name] / "config.yaml").read_text())["groups"]
        for name in ("slurm", "generic")
    )
    assert slurm == generic
    assert set(slurm) <= set(re.findall(r"use rule \w+ as (\w+) with:", text))


@pytest.mark.parametrize(
    ("squeue", "sacct", "verdict"),
    [
        ("echo COMPLETING", "false", "running"),
        ("echo OUT_OF_MEMORY", "false", "failed"),
        ("echo Socket timed out >&2; false", "false", "running"),
        ("echo Invalid job id specified >&2; false", "echo COMPLETED", "success"),
        ("echo Invalid job id specified >&2; false", "echo CANCELLED by 0", "failed"),
        ("true", "false", "failed"),
    ],
)
def test_the_generic_profile_tells_a_jobs_state(tmp_path, squeue, sacct, verdict):
    for name, body in {"squeue": squeue, "sacct": sacct}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.defpath}"}
    answer = subprocess.check_output([profiles()["generic"] / "status", "7"], env=env, text=True)
    assert answer == f"{verdict}\n"


def test_needs_rise_with_the_input_and_on_a_retry(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = Plan({"classifier": "svm"}, str(tmp_path), True)
    plan.categories, plan.source = 256, replace(plan.source, category_sizes=[80] * 256)
    needs = Needs(plan)("fitting")
    for need in (needs["mem_mb"], needs["runtime"]):
        assert need({"ntrain": "50"}, 1) > need({"ntrain": "10"}, 1)
        assert need({"ntrain": "50"}, 3) == 4 * need({"ntrain": "50"}, 1)


def test_a_cluster_job_does_not_look_at_the_collection(small_images, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link").symlink_to(small_images)
    first = Plan({"images": "link"}, str(tmp_path), True)
    (tmp_path / "link").unlink()
    assert Plan({"images": "link"}, "/", False).source == first.source


@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/job", "memory/memory.limit_in_bytes")],
)
def test_the_tightest_enclosing_memory_limit_counts(tmp_path, line, file):
    files = {"cgroup": f"3:cpu:/\n{line}", "job/step/memory.max": "max", file: "1000"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert machine.memory_limit(tmp_path / "cgroup", tmp_path) == 1000
