"""No file of the user's is lost, and the model is always there."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from test_stale_results import LIGHT, SABOTAGE, collection
from workflows import ROOT, result, snakemake

from vistax.cli.caches import move_unwritable_caches
from vistax.errors import UserError
from vistax.workflow.plan import foreign_files, safeguards
from vistax.workflow.run import earlier_models
from vistax.workflow.run.provenance import Task

MODEL = Path("results/model.vistax")
VISTAX = [sys.executable, "-c", "from vistax.cli.main import main; raise SystemExit(main())"]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plant(name, text="mine\n"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return Path(name)


def task_for(*outputs, images="birds"):
    return Task("page", {}, {}, {}, {str(n): str(o) for n, o in enumerate(outputs)}, images, [])


def vistax(*arguments, **environment):
    command = [*VISTAX, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("results/audit/review.html", "mine"),
        ("results/audit/review.html", ""),
        ("results/audit", "a file in the way of a folder"),
        ("logs/page.log", "2027-01-01 10:00:00,000 my own program started\n"),
    ],
)
def test_a_foreign_file_is_named(name, text):
    jobs = [(task_for("results/audit/review.html"), "logs/page.log")]
    plant("results/notes.txt")
    foreign_files.refuse_to_overwrite(jobs)
    plant(name, text)
    with pytest.raises(UserError, match=f"did not make .*{name},"):
        foreign_files.refuse_to_overwrite(jobs)


def test_an_edited_result_is_kept_and_an_untouched_one_is_not():
    task = task_for(plant("results/a.tsv", "made"), plant("results/b.tsv", "made"))
    task.record("")
    plant("results/b.tsv", "edited")
    foreign_files.refuse_to_overwrite(jobs := [(task, "logs/page.log")])
    folder = safeguards.set_aside_changed_results(foreign_files.changed_results(jobs))
    assert {path.name: path.read_text() for path in folder.glob("*.tsv")} == {"b.tsv": "edited"}


def test_another_collections_model_stays_only_until_this_run_replaces_it():
    task_for(plant(MODEL), plant("results/a.tsv"), images="moths").record("")
    for expected in ([Path("outdated/1")], []):
        assert safeguards.set_aside_other_collections([task_for(MODEL)]) == expected
    assert MODEL.exists() and Path("outdated/1/model.vistax").exists()
    safeguards.set_aside_other_collections([task_for("results/a.tsv")])
    assert not MODEL.exists()


def test_the_last_few_models_are_kept_and_the_users_own_stay():
    own = plant("earlier_models/2001-01-01_000000.vistax")
    plant(MODEL, "0")
    for number in [*range(1, 9), 8]:
        earlier_models.keep_before_replacing(MODEL, new := plant("new", str(number)))
        new.replace(MODEL)
    kept = sorted(path.read_text() for path in own.parent.glob("*.vistax"))
    assert kept == [*"34567", "mine\n"]


def test_caches_move_only_from_a_home_that_cannot_be_written(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"XDG_CACHE_HOME": str(tmp_path / "cache")})
    move_unwritable_caches(Path("work"))
    assert os.environ == {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    Path("cache/snakemake").rmdir()
    plant("cache/snakemake")  # root could write to a folder of any mode
    Path("cache/huggingface").mkdir()
    move_unwritable_caches(Path("work"))
    assert Path(os.environ["XDG_CACHE_HOME"]).is_relative_to(tmp_path / "work")
    assert os.environ["HF_HOME"] == str(tmp_path / "cache/huggingface")


@pytest.mark.slow
def test_every_command_stops_before_any_work(tmp_path):
    images = collection(tmp_path / "birds", random.Random(0))
    planted = [plant(name) for name in ("results/report.html", "logs/images.log", MODEL)]
    light = ["--config", "features=colour_histogram"]
    for done in (
        vistax("train", images, *light),
        vistax("run", "-j1", "results/report.html", *light, f"images={images}"),
        snakemake(tmp_path, "results/report.html", check=False, images=images, **LIGHT),
    ):
        assert done.returncode == 2 and all(str(path) in done.stderr for path in planted)
    assert all(path.read_text() == "mine\n" for path in planted)
    assert len(list(Path("results").iterdir())) == 2 and not Path("vistax-settings.yaml").exists()


@pytest.mark.slow
def test_two_images_of_one_size_and_date_are_swapped(tmp_path):
    images = collection(tmp_path / "birds", random.Random(0))
    first, second = images / "birds0/0.png", images / "birds1/1.png"
    shutil.copystat(first, second)
    assert first.stat().st_size == second.stat().st_size

    def screened():
        done = snakemake(tmp_path / "work", "results/images.tsv", images=images, **LIGHT)
        rows = result(tmp_path / "work", "screened/shard0.tsv")
        return {Path(row["path"]): row["digest"] for row in rows}, "Nothing to be" in done.stderr

    before, _ = screened()
    first.rename("aside")
    second.rename(first)
    Path("aside").rename(second)
    after = before | {first: before[second], second: before[first]}
    assert screened() == (after, False)
    shutil.copytree(images.rename("old"), images)
    assert screened() == (after, True)


@pytest.mark.slow
def test_the_life_of_a_trained_directory(tmp_path):
    """Its home is read-only throughout."""
    images = collection(tmp_path / "birds", random.Random(0))
    plant("saboteur/sitecustomize.py", SABOTAGE)
    home = {"XDG_CACHE_HOME": str(plant("home") / "cache")}
    settings = ["features=colour_histogram", "classifier=nearest_mean", "trials=1"]
    done = vistax("train", images, "-j1", "--config", *settings, **home)
    assert done.returncode == 0, done.stderr
    first = MODEL.read_bytes()

    done = vistax("run", "-j1", "results/reliability.tsv", **home)
    assert "Nothing to be done" in done.stderr
    plain = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "-j1", MODEL]
    done = subprocess.run([*plain, "--config", f"images={images}"], capture_output=True, text=True)
    assert done.returncode == 2 and "features=colour_histogram" in done.stderr

    path = os.pathsep.join([str(tmp_path / "saboteur"), os.environ.get("PYTHONPATH", "")])
    again = ["run", "-j1", MODEL, "--config", "keep=0.9"]
    for fault in ("disk", "job", "run"):
        done = vistax(*again, PYTHONPATH=path, SABOTAGE=f"model.vistax {fault}", **home)
        assert done.returncode != 0 and "rule model:" in done.stderr
        assert MODEL.read_bytes() == first
        assert "keep" not in Path("vistax-settings.yaml").read_text()
        shutil.rmtree(".snakemake/locks", ignore_errors=True)

    done = vistax(*again, **home)
    assert done.returncode == 0 and "changes keep from 0.99 to 0.9" in done.stderr
    assert MODEL.read_bytes() != first and "keep: 0.9" in Path("vistax-settings.yaml").read_text()
    [earlier] = Path("earlier_models").glob("*.vistax")
    assert earlier.read_bytes() == first
    assert "trials: 1" in earlier.with_suffix(".yaml").read_text()
