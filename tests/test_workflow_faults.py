"""After a kill or a full disk, what is there is whole, and the next run finishes the job."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from outcomes import differences, outcome
from workflows import ROOT, SMALL, snakemake

from vistax.workflow.run.job import run
from vistax.workflow.run.provenance import Task

TARGET = "results/leakage_curve.tsv"


def task_in(folder):
    return Task("write", {}, {}, {}, {"table": str(folder / "a[1].tsv")}, "images", [])


def in_own_process(function):
    """`run` sets up logging and threads for a whole process. Gives the exit status."""
    if (child := os.fork()) == 0:
        try:
            function()
            os._exit(0)
        except BaseException as error:
            os._exit(getattr(error, "code", 1))
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGKILL), -signal.SIGKILL),
        (lambda: os.write(-1, b"a write that fails"), 2),
        (lambda: 1 / 0, 1),
    ],
)
def test_a_job_that_dies_while_writing_leaves_no_output(tmp_path, fault, status):
    def attempt(midway):
        def write(job):
            with open(job.output["table"], "w", buffering=1) as file:  # noqa: PTH123
                file.write("first half\n")
                midway()
                file.write("second half\n")

        return in_own_process(lambda: run(write, task_in(tmp_path), str(tmp_path / "job.log"), 1))

    assert attempt(fault) == status
    assert not (tmp_path / "a[1].tsv").exists() and not (tmp_path / ".provenance").exists()
    assert attempt(lambda: None) == 0
    assert (tmp_path / "a[1].tsv").read_text() == "first half\nsecond half\n"
    left = sorted(str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*"))
    assert left == [".provenance", ".provenance/a[1].tsv.json", "a[1].tsv", "job.log"]


def listing(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


@pytest.fixture(scope="module")
def images(small_images, tmp_path_factory):
    """A read-only collection. Root could write to it even so, and the dates would tell."""
    folder = shutil.copytree(small_images, tmp_path_factory.mktemp("read_only") / "images")
    before = listing(folder)
    for path in before:
        path.chmod(0o555)
    yield folder
    assert listing(folder) == before
    for path in before:
        path.chmod(0o755)


@pytest.fixture(scope="module")
def unbroken(images, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    snakemake(folder, TARGET, images=images)
    return outcome(folder)


def command(folder, images, settings):
    settings.write_text(json.dumps(SMALL | {"images": str(images)}))
    start = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "-d", folder, "-j", "1"]
    return [*start, "--configfile", settings, "--", TARGET]


def assert_only_whole_results(folder, unbroken):
    made = {
        name: content
        for name, content in outcome(folder, hidden=False).items()
        if "/match/block" not in name  # temporary: the unbroken run no longer has it
    }
    assert not differences(made, {name: unbroken[name] for name in made})


@pytest.mark.slow
def test_a_run_that_is_killed_at_stage_after_stage_ends_as_an_unbroken_one(
    images, unbroken, tmp_path
):
    folder = tmp_path / "run"
    stages = ["descriptors/*/shard0", "**/vocabulary", "**/match/train", "**/level1", "**/cascade"]
    for stage in stages:
        arguments = command(folder, images, tmp_path / "settings.json")
        process = subprocess.Popen(arguments, stderr=subprocess.DEVNULL, start_new_session=True)
        try:
            while not any(folder.glob(f"logs/{stage}.log")):
                assert process.poll() is None, f"the run ended before {stage}"
                time.sleep(0.01)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        assert_only_whole_results(folder, unbroken)
        snakemake(folder, "--unlock", images=images)
    snakemake(folder, TARGET, images=images)
    assert not differences(outcome(folder), unbroken)


# The disk grows after each failure, so that it fills at several stages.
FILL = """
disk=$1 copies=$2; shift 2
mount -t tmpfs -o size=1g tmpfs "$disk" || exit
for room in 8 100 400 1200 100000; do
    used=$(df -k --output=used "$disk" | tail -n 1)
    mount -o remount,size=$((used + room))k "$disk"
    rm -rf "$disk/.snakemake/locks"
    "$@" 2> "$copies/$room.log"
    echo $?
    cp -a "$disk" "$copies/$room"
done
"""
PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount"]


@pytest.mark.slow
def test_a_run_that_fills_the_disk_ends_as_an_unbroken_one(images, unbroken, tmp_path):
    disk, copies = tmp_path / "disk", tmp_path / "copies"
    disk.mkdir()
    copies.mkdir()
    trial = [*PRIVATE_MOUNTS, "mount", "-t", "tmpfs", "tmpfs", disk]
    if not shutil.which("unshare") or subprocess.run(trial).returncode:
        pytest.skip("a small disk needs a mount namespace")
    arguments = command(disk, images, tmp_path / "settings.json")
    script = [*PRIVATE_MOUNTS, "bash", "-c", FILL, "fill", disk, copies, *arguments]
    statuses = subprocess.run(script, stdout=subprocess.PIPE, text=True).stdout.split()
    assert statuses[-1] == "0" and sum(status != "0" for status in statuses) >= 3
    assert any("vistax (" in line and "No space left" in line for line in lines_logged(copies))
    for copy in copies.glob("*/"):
        assert_only_whole_results(copy, unbroken)
    assert not differences(outcome(copies / "100000"), unbroken)


def lines_logged(folder):
    return [line for log in folder.glob("*.log") for line in log.read_text().splitlines()]
