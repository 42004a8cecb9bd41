"""Whatever happened to a folder before, a run hands over what a fresh folder would get."""

import os
import random
import shutil
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from outcomes import differences, outcome
from PIL import Image
from workflows import ROOT, planned, result, snakemake

FIT = "runs/colour_histogram/split0/ntrain3/nearest_mean"
TARGET = f"results/{FIT}/flat.npz"
LIGHT = {"features": "colour_histogram", "classifier": "nearest_mean", "ntrain": 3}
STAGES = [
    "screened/shard0",
    "images",
    "descriptors/",
    "vectors/train",
    "basis",
    "nearest_mean/flat",
]
# Python runs this at its start. A job's command names its log, and so its stage.
SABOTAGE = """
import os, resource, signal, sys
stage, fault = os.environ["SABOTAGE"].split()
if "vistax.workflow.run.job" in sys.orig_argv and stage in sys.orig_argv[-2]:
    if fault == "disk":
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    else:
        victim = os.getpid() if fault == "job" else int(open(".snakemake/pid").read())
        os.kill(victim, signal.SIGKILL)
        os._exit(1)
elif "snakemake" in sys.orig_argv:
    os.makedirs(".snakemake", exist_ok=True)
    open(".snakemake/pid", "w").write(str(os.getpid()))
"""


def paint(path, rng):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(
        np.random.default_rng(rng.getrandbits(32)).integers(256, size=(12, 12, 3), dtype=np.uint8)
    ).save(path)


def collection(folder, rng):
    for number in range(18):
        paint(folder / f"{folder.name}{number % 3}" / f"{number}.png", rng)
    return folder


class Study:
    """A folder of results, and all that can befall it."""

    def __init__(self, home, seed):
        self.home, self.rng, self.work = home, random.Random(seed), home / "work"
        self.collections = [collection(home / name, self.rng) for name in ("birds", "moths")]
        self.config = LIGHT | {"images": self.collections[0]}
        for name in ("config", "envs", "rules", "scripts", "src"):
            shutil.copytree(ROOT / name, home / name, ignore=shutil.ignore_patterns("*.nb?"))
        shutil.copy2(ROOT / "Snakefile", home)
        (home / "saboteur").mkdir()
        (home / "saboteur" / "sitecustomize.py").write_text(SABOTAGE)
        self.env = os.environ | {"PYTHONPATH": str(home / "src")}

    def run(self, folder, *arguments, **more):
        return snakemake(
            folder, *arguments, root=self.home, **({"env": self.env} | more), **self.config
        )

    def images(self):
        return sorted(self.config["images"].glob("*/*.png"))

    def repaint(self):
        for path in self.images():
            paint(path, self.rng)

    def add_image(self):
        paint(self.rng.choice(self.images()).with_name(f"{self.rng.getrandbits(20)}.png"), self.rng)

    def swap_labels(self):
        first, last = self.images()[0], self.images()[-1]
        first.rename(last.parent / first.name)
        last.rename(first.parent / last.name)

    def change_setting(self):
        self.config |= {
            self.rng.choice(["colour_bins", "seed", "dimensions"]): self.rng.randrange(2, 8)
        }

    def change_collection(self):
        self.collections.reverse()
        self.config["images"] = self.collections[0]

    def edit_code(self):
        with (self.home / "src/vistax/features/baselines/colour_histogram.py").open("a") as source:
            rolled = f"np.roll(old(*given), {self.rng.randrange(1, 7)})"
            source.write(f"\nencode = (lambda old: lambda *given: {rolled})(encode)\n")

    def copy_without_snakemakes_records(self):
        """As from a zip made in another time zone, whose files are all dated later today."""
        shutil.rmtree(self.work / ".snakemake", ignore_errors=True)
        later = time.time() + self.rng.choice([0, 20_000])
        for path in self.work.rglob("*"):
            os.utime(path, (later, later))

    def delete_a_file(self):
        files = sorted(path for path in self.work.glob("results/**/*") if path.is_file())
        if files:
            self.rng.choice(files).unlink()

    def run_part(self):
        self.run(
            self.work, self.rng.choice(["results/images.tsv", "results/splits/split0/train3.tsv"])
        )

    def fail(self, stage=None, fault=None):
        stage, fault = (
            stage or self.rng.choice(STAGES),
            fault or self.rng.choice(["job", "disk", "run"]),
        )
        path = f"{self.home / 'saboteur'}:{self.env['PYTHONPATH']}"
        env = self.env | {"PYTHONPATH": path, "SABOTAGE": f"{stage} {fault}"}
        done = self.run(self.work, TARGET, env=env, check=False)
        shutil.rmtree(self.work / ".snakemake" / "locks", ignore_errors=True)
        return done.returncode

    def check(self):
        """The dry run, the run, and a fresh folder must all agree."""
        listed = planned(self.work, TARGET, root=self.home, env=self.env, **self.config)
        done = self.run(self.work, TARGET)
        assert done.stderr.count("Finished jobid") == listed.total()
        fresh = self.home / "fresh"
        shutil.rmtree(fresh, ignore_errors=True)
        self.run(fresh, TARGET)
        found, expected = outcome(self.work), outcome(fresh)
        assert TARGET.removeprefix("results/") in found
        stale = differences(found, {name: expected.get(name) for name in found})
        assert not stale, f"{stale} differ from a fresh folder's"

    def play(self, rounds):
        edits = [self.repaint, self.add_image, self.swap_labels, self.change_setting]
        edits += [self.change_collection, self.edit_code]
        mishaps = [self.fail, self.fail, self.copy_without_snakemakes_records]
        mishaps += [self.delete_a_file, self.run_part]
        self.run(self.work, TARGET)
        for _ in range(rounds):
            for step in (self.rng.choice(edits), *self.rng.choices(mishaps, k=2)):
                print(step.__name__)
                step()
            self.check()


@pytest.mark.slow
def test_a_short_random_history(tmp_path):
    """This seed edits the code, kills a job, and copies the folder."""
    Study(tmp_path, seed=18).play(rounds=1)


@pytest.mark.slow
def test_the_short_history_goes_wrong_with_snakemakes_own_records_alone(tmp_path):
    study, snakefile = Study(tmp_path, seed=18), tmp_path / "Snakefile"
    snakefile.write_text(snakefile.read_text().replace("rerun_by_provenance(run_settings)\n", ""))
    with pytest.raises(AssertionError, match="differ from a fresh folder's"):
        study.play(rounds=1)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
def test_a_long_random_history(tmp_path, seed):
    Study(tmp_path, seed).play(rounds=6)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "stage", "fault"),
    [
        ("repaint", "descriptors/", "disk"),
        ("change_setting", "basis", "job"),
        ("edit_code", "vectors", "run"),
    ],
)
def test_a_failed_job_is_run_again(tmp_path, edit, stage, fault):
    study = Study(tmp_path, seed=0)
    study.run(study.work, TARGET)
    getattr(study, edit)()
    assert study.fail(stage, fault) != 0
    study.check()


@pytest.mark.slow
def test_copied_results_are_kept_if_current_and_else_made_again(tmp_path):
    study = Study(tmp_path, seed=0)
    study.run(study.work, TARGET)
    study.copy_without_snakemakes_records()
    assert not planned(study.work, TARGET, root=tmp_path, env=study.env, **study.config)
    study.config["seed"] = 9
    study.check()


@pytest.mark.slow
def test_another_collections_results_are_set_aside_and_no_input_is_written_over(tmp_path):
    study, exported = Study(tmp_path, seed=0), "results/vectors.npz"
    study.run(study.work, TARGET, exported)
    before = (study.work / exported).read_bytes()
    own = {"features": "precomputed", "vectors": exported, "ntrain": 3}
    refused = snakemake(study.work, exported, check=False, **own)
    assert refused.returncode == 2 and "its own input" in refused.stderr

    snakemake(study.work, "results/images.tsv", **own)
    assert (study.work / exported).read_bytes() == before
    assert not (study.work / TARGET).exists()
    assert (study.work / "outdated" / "1" / FIT / "flat.npz").exists()
    assert len(result(study.work, "images.tsv")) == 18


@pytest.mark.slow
def test_the_demo_does_not_replace_a_taxonomy_without_labels(tmp_path):
    images, target = (
        collection(tmp_path / "birds", random.Random(0)),
        "results/unsupervised/images.tsv",
    )
    snakemake(tmp_path / "work", target, images=images)
    done = snakemake(tmp_path / "work", target, check=False)
    assert done.returncode == 2 and "the demo would replace it" in done.stderr


def test_jobs_run_where_every_path_has_a_space(tmp_path):
    home = tmp_path / "My Projects"
    images = collection(home / "my birds", random.Random(0))
    (home / ".venv").symlink_to(sys.prefix)
    python = home / ".venv" / Path(sys.executable).relative_to(sys.prefix)
    snakemake(home / "my work", "results/images.tsv", python=python, images=images, **LIGHT)
    assert len(result(home / "my work", "images.tsv")) == 18
    assert f"Python: {python}" in (home / "my work/logs/images.log").read_text()
