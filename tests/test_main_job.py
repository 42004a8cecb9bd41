"""Whole runs of the workflow, against what the method promises."""

import shutil

import numpy as np
import pytest
from PIL import Image
from planted import intersections
from workflows import FINISHED, FINISHED_TARGETS, FIT, SMALL, result, snakemake

from vistax.collection.sources.demo_categories import CATEGORIES, planted_path
from vistax.settings.model import Settings
from vistax.taxonomy.newick import read_newick

RUN, TREE = FIT.removesuffix("/svm"), f"{FIT}/spectral"
FITTED = [
    f"{RUN}/vocabulary.npz",
    f"{RUN}/match/train.npy",
    f"{FIT}/flat.npz",
    f"{FIT}/affinity.npz",
    *(f"{TREE}/{name}" for name in ("groups.nwk", "level1.npz", "level2.npz", "thresholds.tsv")),
]


def differing(first, second, names):
    return [
        name
        for name in names
        if (first / "results" / name).read_bytes() != (second / "results" / name).read_bytes()
    ]


def without_timings(folder, name):
    return [
        {key: cell for key, cell in row.items() if "per_second" not in key}
        for row in result(folder, name)
    ]


def test_the_curve_starts_at_the_flat_predictions_and_has_the_public_columns(finished):
    curve = result(finished, "leakage_curve.tsv")
    public = (
        "method ntrain split depth leakage realised_leakage accuracy classifiers_per_image "
        "kernels_per_image images_per_second"
    )
    assert set(public.split()) <= curve[0].keys()
    assert [(row["depth"], float(row["leakage"])) for row in curve] == [
        (depth, leakage) for depth in "12" for leakage in SMALL["leakage"]
    ]
    flat = result(finished, f"{FIT}/flat_predictions.tsv")
    names = np.array(sorted({row["category"] for row in flat}))
    answers = names[np.load(finished / "results" / TREE / "answers.npy")]
    for row, found in zip(curve, answers, strict=True):
        right = np.mean(found == [image["category"] for image in flat])
        assert float(row["accuracy"]) == pytest.approx(right, abs=1e-6)
        if float(row["leakage"]) == 0:
            assert list(found) == [image["predicted"] for image in flat]
    assert (finished / "results" / "leakage_curve.pdf").read_bytes().startswith(b"%PDF")


def test_the_flat_predictions_are_scikit_learns_from_the_same_vectors(finished):
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.svm import SVC

    train, test = (np.load(finished / f"results/{RUN}/vectors/{p}.npy") for p in ("train", "test"))
    labels = [row["category"] for row in result(finished, "splits/split0/train6.tsv")]
    peer = OneVsRestClassifier(SVC(kernel="precomputed", C=Settings().svm_c))
    expected = peer.fit(intersections(train, train), labels).predict(intersections(test, train))
    found = [row["predicted"] for row in result(finished, f"{FIT}/flat_predictions.tsv")]
    assert np.count_nonzero(found != expected) <= 1


@pytest.mark.slow
def test_two_cores_and_more_shards_give_the_same_tables(finished, tmp_path):
    config = FINISHED | {"images": finished.parent / "images", "shards": 3}
    snakemake(tmp_path, *FINISHED_TARGETS, "-j", "2", **config)
    tables = ["images.tsv", "branch_accuracy.tsv", f"{FIT}/flat_predictions.tsv"]
    assert differing(finished, tmp_path, [*FITTED, *tables, f"{TREE}/answers.npy"]) == []
    curves = [without_timings(folder, "leakage_curve.tsv") for folder in (finished, tmp_path)]
    assert curves[0] == curves[1]


@pytest.fixture(scope="module")
def rerun(finished, small_images, tmp_path_factory):
    """The finished run again, on two cores and other shards. Every second test image is noise now,
    and so are the images that the split does not use. Gives which test images are unchanged too."""
    home, rng = tmp_path_factory.mktemp("rerun"), np.random.default_rng(0)
    images = shutil.copytree(small_images, home / "images")
    train, test = (result(finished, f"splits/split0/{name}.tsv") for name in ("train6", "test"))
    kept = {tuple(row["path"].split("/")[-2:]) for row in train + test[::2]}
    for image in sorted(images.glob("*/*")):
        if image.parts[-2:] not in kept:
            Image.fromarray(rng.integers(256, size=(70, 50), dtype=np.uint8)).save(image)
    config = FINISHED | {"images": images, "shards": 1}
    snakemake(home / "work", f"results/{TREE}/thresholds.tsv", "-j", "2", **config)
    return home / "work", np.arange(len(test)) % 2 == 0


def test_other_test_images_cores_and_shards_change_nothing_that_is_fitted(finished, rerun):
    tested = [f"{RUN}/vectors/test.npy", f"{TREE}/answers.npy"]
    assert differing(finished, rerun[0], FITTED + tested) == tested


def test_an_image_gets_the_same_vector_and_answers_in_another_run(finished, rerun):
    work, unchanged = rerun
    vectors = [np.load(folder / f"results/{RUN}/vectors/test.npy") for folder in (finished, work)]
    answers = [np.load(folder / f"results/{TREE}/answers.npy") for folder in (finished, work)]
    np.testing.assert_array_equal((vectors[0] == vectors[1]).all(axis=1), unchanged)
    np.testing.assert_array_equal(answers[0][:, unchanged], answers[1][:, unchanged])


@pytest.mark.slow
def test_shuffled_labels_give_chance_accuracy(demo_images, tmp_path):
    files = sorted(demo_images.glob("*/*"))
    for number, place in enumerate(np.random.default_rng(0).permutation(len(files))):
        folder = tmp_path / "images" / f"label{number % 8}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.png").symlink_to(files[place])
    work = tmp_path / "work"
    snakemake(work, "results/leakage_curve.tsv", images=tmp_path / "images", ntrain=20, ntest=140)
    for row in result(work, "leakage_curve.tsv"):
        assert float(row["accuracy"]) == pytest.approx(1 / 8, abs=0.035)  # 3.5 standard errors


@pytest.mark.slow
def test_the_demo_is_hard_and_its_planted_top_split_is_recovered(tmp_path):
    defaults = Settings().model_dump(include=SMALL.keys()) | {"shards": 1, "ntrain": 10}
    methods = ("spectral", "montecarlo", "upgma")
    trees = [f"results/runs/spm/split0/ntrain10/svm/{method}/groups.nwk" for method in methods]
    snakemake(tmp_path, *trees, "results/flat_accuracy.tsv", **defaults)
    assert 0.3 < float(result(tmp_path, "flat_accuracy.tsv")[0]["accuracy"]) < 0.9
    for path in trees:
        tree = read_newick(tmp_path / path, sorted(CATEGORIES))
        sides = [{planted_path(tree.names[k])[0] for k in tree.leaves(n)} for n in tree.level(1)]
        assert sorted(map(sorted, sides)) == [["round"], ["square"]], path
