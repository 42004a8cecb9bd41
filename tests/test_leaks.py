"""Runs on collections that tempt a leak: copies, patients, and features that learn from labels."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from sklearn.metrics import recall_score
from workflows import result, snakemake

from vistax.classify.training_set import kind_of
from vistax.collection.dataset.labelled import Dataset
from vistax.collection.entry import MASK
from vistax.collection.sources.demo_categories import planted_path
from vistax.settings.model import Settings
from vistax.taxonomy.confusion import read_trial, run_trial
from vistax.taxonomy.newick import read_newick

FIT = "runs/spm/split0/ntrainall/lda"
LONE = "a lone image"  # sorts first, so that forgetting it would shift every category's number


def save_copy(original, path, kind):
    picture, note = Image.open(original), PngInfo()
    note.add_text("Comment", "a copy")
    if kind == "re-tagged":
        picture.save(path.with_suffix(".png"), pnginfo=note)
    elif kind == "re-saved":
        picture.save(path.with_suffix(".jpg"), quality=85)
    else:
        picture.resize((72, 72)).save(path.with_suffix(".png"))


@pytest.fixture(scope="module")
def scraped(small_images, tmp_path_factory):
    """A run on nested folders, with a copy of each picture, masks, and a category of one image.

    Gives its folder, and the original of each file.
    """
    home, original_of = tmp_path_factory.mktemp("scraped"), {}
    categories = sorted(small_images.iterdir())
    for category in categories[::2]:
        folder = home / "images" / planted_path(category.name)[0] / category.name
        for k, path in enumerate(sorted(shutil.copytree(category, folder).iterdir())):
            copy = folder / f"other{k}"
            save_copy(path, copy, ("re-tagged", "re-saved", "resized")[k % 3])
            original_of |= {str(path): path, str(*folder.glob(f"{copy.name}.*")): path}
    for name in ("00", "01"):
        Image.new("L", (96, 96)).save(folder / f"{name}_mask.png")
    (lone := folder.with_name(LONE) / "00.png").parent.mkdir()
    original_of[str(lone)] = shutil.copy(categories[-1] / "00.png", lone)
    targets = ["flat_accuracy.tsv", "confusion/trial0.npz", "given/groups.nwk"]
    config = {"images": home / "images", "category_level": "deepest", "methods": ["given"]}
    config |= {"ntrain": "all", "ntest": None, "classifier": "lda"}
    snakemake(home / "work", *(f"results/{FIT}/{target}" for target in targets), **config)
    return home / "work", original_of


def test_copies_stay_on_one_side_of_the_split_the_folds_and_a_trial(scraped):
    work, original_of = scraped
    train = Dataset.read(work / "results/splits/split0/trainall.tsv")
    test = train.read_test(work / "results/splits/split0/test.tsv")
    assert sorted(train.paths + test.paths) == sorted(original_of)
    assert not set(map(original_of.get, train.paths)) & set(map(original_of.get, test.paths))
    assert list(test.sizes) == [0, 4, 4, 4, 4]

    originals = [original_of[path] for path in train.paths]
    folds = train.folds(np.random.default_rng(0))
    assert len(set(zip(originals, folds, strict=True))) == len(set(train.groups)) == 4 * 10 + 1
    held = read_trial(work / f"results/{FIT}/confusion/trial0.npz").rows
    assert len(held) == 4 * 2 and len({originals[row] for row in held}) == 4  # two by two


def test_a_category_with_no_test_image_is_named_and_shifts_no_label(scraped):
    work, _ = scraped
    rows = result(work, f"{FIT}/flat_predictions.tsv")
    truth, answers = ([row[key] for row in rows] for key in ("category", "predicted"))
    expected = recall_score(truth, answers, labels=sorted(set(truth)), average="macro")
    [found] = result(work, f"{FIT}/flat_accuracy.tsv")
    assert float(found["accuracy"]) == pytest.approx(expected, abs=1e-6) and expected > 0.6
    assert f"not in the test figures: {LONE}." in (work / "logs/splits/split0/test.log").read_text()


def test_the_deepest_folders_are_the_categories_and_those_above_the_given_tree(scraped):
    work, original_of = scraped
    tree, halves = read_newick(work / f"results/{FIT}/given/groups.nwk"), {}
    for path in map(Path, original_of):
        halves.setdefault(path.parts[-3], set()).add(path.parts[-2])
    found = [sorted(tree.names[k] for k in tree.leaves(node)) for node in tree.level(1)]
    assert sorted(found) == sorted(map(sorted, halves.values())) and len(found) == 2


def test_masks_are_listed_as_skipped(scraped):
    skipped = result(scraped[0], "skipped.tsv")
    assert [Path(row["path"]).name for row in skipped] == ["00_mask.png", "01_mask.png"]
    assert all(row["reason"].startswith(MASK) for row in skipped)


@pytest.mark.parametrize(
    ("run", "ntrain", "words"),
    [
        ("split0/ntrain8", 6, "set ntrain=8"),
        pytest.param("split0/ntrainall", 6, "set ntrain=all", marks=pytest.mark.slow),
        ("splitnone/ntrainall", "all", "none is left to test it on"),
    ],
)
def test_a_run_that_would_test_on_its_training_images_is_refused(tmp_path, run, ntrain, words):
    target = f"results/runs/spm/{run}/lda/flat_accuracy.tsv"
    done = snakemake(tmp_path, target, "-n", check=False, ntrain=ntrain)
    assert done.returncode == 2 and words in done.stderr


def run_on_patients(small_images, folder, given_split, **config):
    """Patient k gave images 2k and 2k + 1 of two categories. Gives each side's patients."""
    lines, patient_of = ["path,label,patient" + ",split" * given_split], {}
    for number, category in enumerate(sorted(small_images.iterdir())[:4]):
        for k, path in enumerate(sorted(category.iterdir())):
            patient_of[str(path)] = f"p{number // 2}-{k // 2}"
            part = [",train" if k < 7 else ",test"] * given_split
            lines.append("".join([f"{path},{category.name},{patient_of[str(path)]}", *part]))
    (folder / "labels.csv").write_text("\n".join(lines))
    lists = [f"splits/split0/{name}.tsv" for name in (f"train{config['ntrain']}", "test")]
    config |= {"images": folder / "labels.csv", "group_column": "patient", "ntest": None}
    done = snakemake(folder / "work", *(f"results/{name}" for name in lists), **config)
    sides = [[patient_of[row["path"]] for row in result(folder / "work", name)] for name in lists]
    return *sides, done.stderr


def test_a_patient_is_on_one_side_in_every_category(small_images, tmp_path):
    train, test, _ = run_on_patients(small_images, tmp_path, False, ntrain=3)
    assert not set(train) & set(test)
    assert (len(train), len(test)) == (4 * 3, 4 * 8)  # a fourth image of each is on neither


def test_a_given_split_says_how_many_test_images_it_loses(small_images, tmp_path):
    train, test, said = run_on_patients(small_images, tmp_path, True, ntrain="all")
    assert not set(train) & set(test)
    assert (len(train), len(test)) == (4 * 7, 4 * 4)
    assert "4 of the given test images have a twin or a member of their group" in said


@pytest.fixture(
    scope="module",
    params=[
        "fragments",
        pytest.param("wavelets", marks=pytest.mark.slow),
        pytest.param("lda_sift", marks=pytest.mark.slow),
    ],
)
def shuffled(request, demo_images, tmp_path_factory):
    """A run with features that learn from four labels, which say nothing about the pictures."""
    home, files = tmp_path_factory.mktemp("shuffled"), sorted(demo_images.glob("*/*"))
    for k, place in enumerate(np.random.default_rng(0).permutation(len(files))[: 4 * 40]):
        (folder := home / "images" / f"label{k % 4}").mkdir(parents=True, exist_ok=True)
        shutil.copy(files[place], folder / f"{k}.png")
    run = f"results/runs/{request.param}/split0/ntrain20"
    config = {"images": home / "images", "features": request.param, "classifier": "lda"}
    config |= {"ntrain": 20, "nver": 12, "nskip": 0, "fragment_count": 60, "fragment_side": 16}
    config |= {"fragment_candidates": 2000}
    trials = [f"{run}/lda/confusion/trial{k}.npz" for k in range(2)]
    snakemake(home / "work", "results/vectors.npz", *trials, **config)
    return home / "work", home / "work" / run, request.param


def share_right(trials):
    return np.concatenate([trial.guesses[:, 0] == trial.labels for trial in trials]).mean()


def test_trials_are_at_chance_on_shuffled_labels(shuffled):
    work, run, features = shuffled
    found = share_right(map(read_trial, sorted(run.glob("lda/confusion/trial*.npz"))))
    assert found == pytest.approx(1 / 4, abs=0.13)  # 3 standard errors
    if features == "fragments":
        # The control: with features that saw the held-out labels, the same trials seem to learn.
        images, kind = Dataset.read(work / "results/splits/split0/train20.tsv"), kind_of("lda")
        arrays = (np.load(run / name) for name in (kind.data_file, kind.scoring_file))
        leaky = kind(images, *arrays, Settings(classifier="lda").model_dump())
        trials = (run_trial(leaky, 12, 0, np.random.default_rng(k)) for k in range(10))
        assert share_right(trials) > 1 / 4 + 0.13


def test_exported_vectors_are_never_tested_on_the_rows_they_were_fitted_to(shuffled, tmp_path):
    work, *_ = shuffled
    fitted = {row["path"] for row in result(work, "splits/split0/train20.tsv")}
    lists = [f"splits/split{k}/{name}.tsv" for k in range(2) for name in ("train20", "test")]
    config = {"features": "precomputed", "vectors": work / "results/vectors.npz", "splits": 2}
    snakemake(tmp_path, *(f"results/{name}" for name in lists), ntrain=20, ntest=None, **config)
    train0, test0, train1, test1 = ({row["path"] for row in result(tmp_path, n)} for n in lists)
    everything = {row["path"] for row in result(work, "images.tsv")}
    assert train0 == fitted != train1
    assert test0 == everything - fitted and test1 == everything - fitted - train1
