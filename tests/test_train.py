"""`vistax train`: its settings, its estimate, and how a quiet run ends."""

import argparse
import json
import logging
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from vistax import progress
from vistax.cli import main as cli
from vistax.cli import make, quiet, train
from vistax.cli.forecast import Forecast, Job
from vistax.errors import UserError
from vistax.workflow.handover import Front

RUN = Front("run")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "_show_log", lambda: None)  # pytest's streams do not outlive a test
    Path("photos").mkdir()
    Path("own.npz").touch()


def settings(line):
    parser = argparse.ArgumentParser()
    train.add_arguments(parser)
    args = parser.parse_args(shlex.split(line))
    return train.settings_for(Path(args.images), Path(args.directory), args)


def test_what_the_command_adds_to_the_settings(tmp_path):
    assert settings("photos") == {"images": "photos"}
    assert settings("photos -d work") == {"images": str(tmp_path / "photos")}
    assert settings("photos --features vlad")["features"] == "vlad"
    assert settings("photos --config seed=1 features=census")["features"] == "census"
    assert settings("own.npz") == {"vectors": "own.npz", "features": "precomputed"}


@pytest.mark.parametrize(
    ("remembered", "source", "expected"),
    [
        ("images: ../photos", "week1", {"images": "work/../photos"}),
        ("", "week1", {"images": "work/corrections.tsv"}),
        ("", "week1.npz", {"vectors": "work/corrections.tsv", "features": "precomputed"}),
    ],
)
def test_without_images_it_takes_the_directorys(remembered, source, expected, monkeypatch):
    Path("work").mkdir()
    Path("work/vistax-settings.yaml").write_text(remembered)
    Path("work/corrections.tsv").write_text(f"action\tpath\tto\tsource\nlabel\ta\tcat\t{source}\n")

    def run_quietly(arguments, *_):
        text = Path(arguments[-1].removeprefix("--configfile=")).read_text()
        assert json.loads(text.replace(f"{Path.cwd()}/", "")) == expected
        return 7

    monkeypatch.setattr(quiet, "run_quietly", run_quietly)
    monkeypatch.setenv(train.COMMAND, "")
    assert cli.main(["train", "-d", "work"]) == 7


def test_the_command_for_the_review_page_names_no_setting(tmp_path):
    again = shlex.split(train.command_again(Path("my pets"), Path("work")))
    assert again == ["cd", str(tmp_path / "work"), "&&", "vistax", "train", f"{tmp_path}/my pets"]


@pytest.mark.parametrize(
    "line",
    [
        "",
        "absent",
        "photos -j 0",
        "photos --config ntrain",
        "photos --config images=other",
        "photos --features vlad --config features=spm",
        "own.npz --features vlad",
        "photos -d photos/work",
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(line, tmp_path, capsys):
    assert cli.main(["train", *line.split()]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert {path.name for path in tmp_path.rglob("*")} == {"photos", "own.npz"}


def test_the_advice_for_the_image_folder_works(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(Path("photos").rename("my photos"))
    monkeypatch.setattr(quiet, "run_quietly", lambda *arguments: 7)
    assert cli.main(["train", "."]) == 2
    advice = shlex.split(capsys.readouterr().err.partition(": add ")[2])
    assert advice == ["--directory", str(tmp_path / "my photos-vistax")]
    assert cli.main(["train", ".", *advice]) == 7
    assert not list(Path().iterdir())


def test_a_mistyped_directory_is_named(tmp_path, capsys):
    assert cli.main(["train", "--directory", str(tmp_path / "wrok")]) == 2
    assert "wrok' does not exist" in capsys.readouterr().err and not (tmp_path / "wrok").exists()


def test_start_up_is_not_counted_in_a_loops_estimate(monkeypatch, caplog):
    clock = iter(range(60, 1000))  # a minute for the first item, and then a second for each
    monkeypatch.setattr(progress, "time", argparse.Namespace(monotonic=lambda: next(clock)))
    caplog.set_level(logging.INFO, "vistax")
    assert list(progress.tracked(range(100), 100, "images")) == list(range(100))
    assert caplog.messages[0] == "12 of 100 images, about 88 s left"
    caplog.clear()
    in_parts = (k for size in (64, 7) for k in progress.tracked(range(size), size, "images"))
    assert len(list(progress.tracked(in_parts, 71, "images"))) == 71
    assert caplog.messages and all(" of 71 images" in line for line in caplog.messages)


def test_the_estimate_follows_work_and_learns_from_a_running_job():
    forecast = Forecast(cores=2)
    shards = [Job(f"shard{n}", "descriptors", 0, 1, 1_000_000) for n in range(4)]
    forecast.plan([*shards, *(Job(f"small{n}", "figure", 1, 1, 0) for n in range(10))])
    for process in (0, 1):
        forecast.start(process, f"shard{process}", 0)
        forecast.advance(process, 1990, 10)
    # Two rounds of 2,000 s, though the formula expected a quarter of that.
    assert forecast.seconds_left(10) == pytest.approx(3990, rel=0.01)
    assert forecast.seconds_left(1000) == pytest.approx(3000, rel=0.01)


def test_spare_cores_do_not_shorten_a_chain_of_jobs():
    forecast = Forecast(cores=64)
    forecast.plan(jobs := [Job(str(n), "flat", n, 1, 60_000) for n in range(3)])
    assert forecast.seconds_left(0) == pytest.approx(3 * jobs[0].expected)


# Stands in for Snakemake: it takes the lock, starts a long job, and runs the body as another.
STAND_IN = """
import logging, os, signal, subprocess, sys, time
from vistax.errors import UserError
from vistax.progress import announce
from vistax.workflow.run import job
os.makedirs(".snakemake/locks"); open(".snakemake/locks/0.output.lock", "w")
print("Building DAG of jobs...", flush=True)
if {long_job}: open("pid", "w").write(str(subprocess.Popen(["sleep", "300"]).pid))
announce("planned", jobs=[("logs/flat.log", "flat", 0, 1, 0)])
def main(_): {body}
job.run(main, job.Task("flat", {{}}, {{}}, {{}}, {{}}, "", []), "logs/flat.log", 1)
"""


@pytest.fixture
def run_with(monkeypatch, capsys):
    def run(body, long_job=False):
        command = [sys.executable, "-c", STAND_IN.format(body=body, long_job=long_job)]
        monkeypatch.setattr(quiet, "snakemake_command", lambda arguments, front: command)
        status = cli.exit_status(lambda arguments: quiet.run_quietly([], Path(), 1, RUN), [])
        return status, capsys.readouterr().err.splitlines()

    return run


def test_a_warning_is_shown_once_and_snakemakes_text_is_logged(run_with):
    body = "[logging.getLogger('vistax.collection').warning('Odd.') for _ in range(3)]"
    assert run_with(body) == (0, ["vistax: Odd."])
    assert "Building DAG" in quiet.LOG.read_text()


@pytest.mark.parametrize(
    ("body", "message", "log"),
    [
        ("raise UserError('Mend it.')", "Mend it.", "flat"),
        ("1 / 0", "The step flat failed with ZeroDivisionError: division by zero", "flat"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "The step flat was killed.", "snakemake"),
    ],
)
def test_a_failure_gives_the_jobs_message_and_log(run_with, body, message, log):
    status, lines = run_with(body)
    assert status and lines[0].startswith(f"vistax: {message}")
    assert lines[1:] == [f"The log is logs/{log}.log"]
    assert run_with("pass") == (0, [])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_job_and_no_lock(run_with, number):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background run ignores it
    status, [line] = run_with(f"os.kill(os.getppid(), {number:d}); time.sleep(300)", long_job=True)
    assert status == 130 and "Stopped" in line
    if psutil.pid_exists(pid := int(Path("pid").read_text())):
        assert psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    assert run_with("pass") == (0, [])


@pytest.mark.parametrize(
    "body",
    [
        "raise OSError(28, 'No space left on device')",
        "raise RuntimeError('write failed: No space left on device')",
        "os.write(2, b'OSError: No space left on device\\n'); os._exit(1)",
    ],
)
def test_a_full_disk_is_named_wherever_it_strikes(run_with, body):
    status, lines = run_with(body)
    assert status == 2 and "No space left" in lines[0] and "Make room" in lines[0]


def test_another_workflows_log_is_not_written_over(run_with):
    quiet.LOG.parent.mkdir()
    quiet.LOG.write_text("Building DAG of jobs...\n")
    status, [line] = run_with("pass")
    assert status == 2 and str(quiet.LOG) in line
    assert quiet.LOG.read_text() == "Building DAG of jobs...\n"
    quiet.LOG.write_text(
        "Using workflow specific profile /vistax/profiles/default for setting default arguments.\n"
        "Config file /vistax/config/config.yaml is extended by additional config\n"
    )
    assert run_with("pass") == (0, [])  # as an earlier version left it


def test_only_the_lock_of_a_killed_quiet_run_is_removed(run_with):
    with quiet._sole_use_of(Path()), pytest.raises(UserError, match="Another run"):
        quiet.run_quietly([], Path(), 1, RUN)
    quiet.SNAKEMAKE_LOCKS.mkdir()
    (quiet.SNAKEMAKE_LOCKS / "0.output.lock").touch()
    assert run_with("pass")[0] == 2
    quiet.LOCK.write_text("running\n")
    assert run_with("pass") == (0, [])


def test_make_leaves_a_dry_run_to_snakemake(monkeypatch):
    monkeypatch.setattr(os, "execv", lambda program, command: sys.exit(command[-1]))
    with pytest.raises(SystemExit, match="-n"):
        make.make(["results/leakage_curve.pdf", "-n"])


def test_a_moved_collection_is_not_described_again(small_images, capsys):
    def reused(images):
        target = "results/descriptors/colour_histogram/shard0.npz"
        assert make.make([target, "--config", f"images={images}", "shards=1", "ntrain=5"]) == 0
        assert "Building DAG" not in capsys.readouterr().err
        return Path("logs/descriptors/colour_histogram/shard0.log").read_text()

    shutil.copytree(small_images, "before")
    picture = min(Path("before").glob("*/*")).rename("set aside")
    assert "reused 0 of 95 images" in reused("before")
    moved = Path("before").rename("after")
    picture.rename(max(moved.iterdir()).rename(moved / "renamed") / "new.png")
    assert "reused 95 of 96 images" in reused("after")


def vistax(*arguments, **environment):
    program = [sys.executable, "-c", "from vistax.cli.main import main; raise SystemExit(main())"]
    command = [*program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_with_no_network_it_names_vlad(small_images, tmp_path):
    empty = {"HF_HUB_CACHE": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    done = vistax("train", small_images, "-j", "1", **empty)
    assert done.returncode == 2 and "--features vlad" in done.stderr
    assert not list(tmp_path.glob("results/screened/*.tsv"))


@pytest.mark.slow
def test_train_and_then_the_command_that_it_offers(small_images):
    images = Path("2024: [a], #b")  # text that YAML would take apart
    images.symlink_to(small_images)
    done = vistax("train", images, "-d", "my work", "--features", "colour_histogram")
    assert done.returncode == 0, done.stderr
    assert "rule " not in done.stderr and len(done.stdout.splitlines()) < 15
    assert done.stdout.startswith("Learned 8 categories from 96 images.")
    assert all(Path("my work", target).exists() for target in train.TARGETS)
    offered = shlex.split(done.stdout.rpartition(": vistax ")[2])
    assert len(vistax(*offered[:-1], images).stdout.splitlines()) == 1 + 96
