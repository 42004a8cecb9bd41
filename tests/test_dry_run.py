"""A dry run lists exactly the jobs that a change makes stale."""

import os
import shutil

import pytest
from workflows import FINISHED, FINISHED_TARGETS, FIT, ROOT, planned_jobs, snakemake

from vistax.collection.sharing import shard_of

RUN, TREE = FIT.removesuffix("/svm"), f"{FIT}/spectral"
# Each set holds a stage's jobs and all that follow from them.
FIGURE = {"leakage_curve.pdf"}
CASCADE = FIGURE | {f"{TREE}/cascade", "leakage_curve.tsv"}
EVALUATION = CASCADE | {f"{TREE}/first_split", "branch_accuracy.tsv"}
SCORING = EVALUATION | {f"{FIT}/flat_test"}
LEVELS = EVALUATION | {f"{TREE}/level1", f"{TREE}/level2"}
GROUPS = LEVELS | {f"{TREE}/groups"}
AFFINITY = GROUPS | {f"{FIT}/affinity"}
TRIALS = AFFINITY | {f"{FIT}/confusion/trial0"}
SVMS = TRIALS | SCORING | {f"{FIT}/flat"}
MATCH = SVMS | {f"{RUN}/match/block0of1", f"{RUN}/match/train"}
VECTORS = MATCH | {f"{RUN}/vectors/train", f"{RUN}/vectors/test"}
VOCABULARY = VECTORS | {f"{RUN}/vocabulary"}
SIFT = VOCABULARY | {"descriptors/spm/shard0", "descriptors/spm/shard1"}
IMAGE_LIST = VOCABULARY | {"images", "splits/split0/train6", "splits/split0/test"}
EVERYTHING = SIFT | IMAGE_LIST | {"screened/shard0", "screened/shard1"}


@pytest.fixture
def jobs(finished):
    def listed(folder=finished, **changes):
        config = FINISHED | {"images": finished.parent / "images"} | changes
        return planned_jobs(folder, *FINISHED_TARGETS, **config)

    return listed


@pytest.fixture
def jobs_of_copy(jobs, tmp_path):
    """Dry runs of the workflow and library as they are in a copy at tmp_path."""
    for name in ("config", "envs", "rules", "scripts", "src"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("*.nb?"))
    shutil.copy2(ROOT / "Snakefile", tmp_path)
    return lambda: jobs(root=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path / "src")})


def test_an_empty_folder_needs_every_job(jobs, tmp_path):
    assert jobs(tmp_path) == EVERYTHING


def test_a_finished_run_needs_none_even_after_the_config_is_touched(jobs_of_copy, tmp_path):
    (tmp_path / "config" / "config.yaml").touch()  # and the user's file is always written anew
    assert jobs_of_copy() == set()


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"leakage": [0, 0.25]}, EVALUATION),
        ({"trials": 2}, AFFINITY | {f"{FIT}/confusion/trial1"}),
        ({"depth": 3}, CASCADE | {f"{TREE}/level3"}),
        ({"depth": 1}, CASCADE),
        (
            {"methods": ["spectral", "montecarlo"]},
            {job.replace("spectral", "montecarlo") for job in GROUPS},
        ),
        ({"words": 30}, VOCABULARY),
        ({"branch_c": 1}, LEVELS),
    ],
    ids=["leakage", "trials", "deeper", "shallower", "method", "words", "branch_c"],
)
def test_a_setting_reruns_what_depends_on_it(jobs, change, expected):
    assert jobs(**change) == expected


@pytest.mark.parametrize("change", ["added", "removed", "replaced by an older file"])
def test_an_image_reruns_one_shard_and_what_follows(jobs, finished, tmp_path, change):
    image, other, *_ = sorted((finished.parent / "images").glob("*/*.png"))
    if change == "added":
        image = image.with_name("new.png")
    else:
        image.rename(tmp_path / "original")
    try:
        if change != "removed":
            shutil.copy(other, image)
            os.utime(image, (1e9, 1e9))
        found = jobs()
    finally:
        image.unlink(missing_ok=True)
        if change != "added":
            (tmp_path / "original").rename(image)
    shard = shard_of(image.parent.name, 2)
    assert found == IMAGE_LIST | {f"screened/shard{shard}", f"descriptors/spm/shard{shard}"}


EDITS = {
    "features/visual_words/sift": SIFT,
    "features/visual_words/vocabulary": VOCABULARY,
    "features/visual_words/pyramid": VECTORS,
    "match/intersection": MATCH,
    "classify/dual": SVMS,
    "classify/scoring/lookup": SCORING,
    "taxonomy/affinity": AFFINITY,
    "taxonomy/spectral": GROUPS,
    "cascade/branch": LEVELS,
    "cascade/leakage": CASCADE,
    "plots/leakage_curve": FIGURE,
    "taxonomy/montecarlo": set(),
}
QUICK = (
    "features/visual_words/vocabulary",
    "classify/dual",
    "taxonomy/spectral",
    "plots/leakage_curve",
)


@pytest.mark.parametrize(
    "module", [m if m in QUICK else pytest.param(m, marks=pytest.mark.slow) for m in EDITS]
)
def test_a_library_edit_reruns_its_stage_and_what_follows(jobs_of_copy, tmp_path, module):
    with (tmp_path / "src" / "vistax" / f"{module}.py").open("a") as source:
        source.write("\nEDITED = True\n")
    assert jobs_of_copy() == EDITS[module]


def test_forgotten_settings_do_not_put_the_demo_over_a_real_run(finished):
    done = snakemake(finished, "-n", check=False)
    assert done.returncode == 2
    assert "the demo would replace it" in done.stderr
    snakemake(finished, "--unlock")
