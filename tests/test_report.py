"""The experiments through the workflow, and their report in a browser."""

import base64
import shutil

import numpy as np
import pytest
from browser import chromium, visit  # noqa: F401
from PIL import Image
from planted import histograms
from workflows import planned, result, snakemake

from vistax.pages.captions import CAPTIONS
from vistax.pages.catalogue import EXPERIMENTS, MAIN_FIGURES

pytestmark = pytest.mark.slow
ODD = '<b>$x$ & "{{ y }}"'
CONFIG = {"ntrain": 2, "experiments": "all", "draws": 1, "clutter": "noise", "replicates": 0}


@pytest.fixture(scope="module")
def reported(tmp_path_factory, small_images):
    """A run on a collection with clutter, an odd name, a broken file, a copy and a blank."""
    images = tmp_path_factory.mktemp("report") / "my <photos>"
    shutil.copytree(small_images, images)
    first, second, *_ = sorted(images.iterdir())
    Image.open(second / "00.png").resize((70, 70)).save(first / "copy.jpg")
    Image.new("L", (50, 50), 255).save(first / "blank.png")
    (first / "broken.jpg").write_text("no picture")
    first.rename(images / ODD)
    (images / "noise").mkdir()
    for number, pixels in enumerate(np.random.default_rng(0).integers(256, size=(24, 64, 64))):
        Image.fromarray(pixels.astype(np.uint8)).save(images / "noise" / f"{number}.png")
    snakemake(images.parent / "work", "results/report.html", images=images, **CONFIG)
    return images.parent / "work", CONFIG | {"images": images}


def test_the_page_shows_everything_offline_and_names_stay_text(reported, visit):  # noqa: F811
    folder, _ = reported
    alone = shutil.copy(folder / "results/report.html", folder.parent / "sent.html")
    page = visit(alone)
    assert set(page.each(".plot", "id")) == {*MAIN_FIGURES, *EXPERIMENTS, "interest_examples"}
    assert min(page.each(".plot img", "naturalWidth")) > 500
    assert page.each("h1") == ["my <photos>"] and page.each("b") == []
    accuracy = float(result(folder, "flat_accuracy.tsv")[0]["accuracy"])
    assert f"every category gives an accuracy of {accuracy:.1%}" in page.one("#cascade").text
    assert "ntrain=all" in page.one("#use-all").text and "noise" in page.one("#clutter").text
    assert f"{ODD}/broken.jpg" in page.one("#unreadable").text
    assert "numpy" in page.one("#versions").text and "noise" in page.one("#settings").text
    download = page.each("#per_category a", "href")[0].partition(",")[2]
    assert base64.b64decode(download) == (folder / "results/per_category.tsv").read_bytes()
    assert page.run("return performance.getEntriesByType('resource')") == []
    page.driver.switch_to.frame(page.one("iframe"))
    assert ODD in page.each(".leaf .name")


def test_the_tables_hold_what_was_planted(reported):
    folder, _ = reported
    pair = result(folder, "duplicates.tsv")[0]
    assert pair["path_a"].endswith("copy.jpg") and pair["path_b"].endswith("00.png")
    assert "categories" in pair["straddles"]
    assert [row["path"][-9:] for row in result(folder, "blank_images.tsv")] == ["blank.png"]
    rates = result(folder, "interest_rates.tsv")[0]
    assert float(rates["auc"]) > 0.95 and rates["clutter_tested"] == "12"
    flat = result(folder, "flat_accuracy.tsv")[0]["accuracy"]
    assert [row["ntrain"] for row in result(folder, "ntrain_curve.tsv")] == ["1", "2"]
    assert result(folder, "ntrain_curve.tsv")[-1]["accuracy"] == flat
    assert result(folder, "ncat_curve.tsv")[-1]["accuracy"] == flat


def test_snakemakes_own_report_has_the_captions(reported):
    folder, config = reported
    snakemake(folder, "results/report.html", "--report", "own.html", **config)
    assert CAPTIONS["duplicates"].text[:60] in (folder / "own.html").read_text()


def test_new_clutter_reruns_nothing_of_the_main_job(reported):
    folder, config = reported
    added = shutil.copy(config["images"] / "noise/0.png", config["images"] / "noise/new.png")
    jobs = planned(folder, "results/report.html", **config)
    added.unlink()
    assert {"screen_clutter", "gate", "duplicates"} <= jobs.keys()
    assert not {"descriptors", "vocabulary", "flat", "cascade"} & jobs.keys()


def test_without_clutter_the_detector_names_its_setting_before_any_job(tmp_path, small_images):
    done = snakemake(tmp_path, "results/interest_roc.pdf", images=small_images, check=False)
    assert done.returncode == 2 and "set clutter to its name" in done.stderr
    assert "Traceback" not in done.stderr and not (tmp_path / "results").exists()


def test_vectors_without_pictures_have_clutter_and_duplicates_too(tmp_path):
    vectors, labels = histograms(4, 20, count=2000)
    vectors[25] = vectors[3]
    np.savez(tmp_path / "own.npz", vectors=vectors, labels=labels)
    config = {"features": "precomputed", "vectors": "own.npz", "classifier": "lda", "clutter": "3"}
    snakemake(tmp_path, "results/duplicates.pdf", "results/interest_rates.tsv", **config)
    assert [(r["category_a"], r["category_b"]) for r in result(tmp_path, "duplicates.tsv")] in (
        [("0", "1")],
        [("1", "0")],
    )
    assert min(float(row["auc"]) for row in result(tmp_path, "interest_rates.tsv")) > 0.9


def test_a_report_on_every_image_needs_no_cascade_unless_it_is_asked_for(tmp_path, small_images):
    config = {"images": small_images, "ntrain": "all", "trials": 2}
    model = planned(tmp_path, "results/model_accuracy.tsv", **config)
    report = planned(tmp_path, "results/report.html", **config)
    assert report - model == {"audit": 1, "model_page": 1, "more_images": 1, "report_page": 1}
    asked = planned(tmp_path, "results/report.html", experiments="leakage_curve", **config)
    assert asked["cascade"] == asked["figure"] == 1


@pytest.mark.parametrize("ntrain", [2, "all"])
def test_vectors_alone_have_a_report_that_names_what_was_left_out(tmp_path, visit, ntrain):  # noqa: F811
    vectors, numbers = histograms(6, 12, count=400)
    labels = np.array(["a", "b", "c", "d", "tmp", "257.clutter"])[numbers]
    labels[0] = "one"
    np.savez(tmp_path / "own.npz", vectors=vectors, labels=labels)
    config = {"features": "precomputed", "vectors": "own.npz", "exclude": "tmp", "drop_small": True}
    snakemake(tmp_path, "results/report.html", ntrain=ntrain, **config)
    page = visit(tmp_path / "results/report.html")
    accuracy = float(result(tmp_path, "model_accuracy.tsv")[0]["image_accuracy"])
    assert f"right for {accuracy:.0%} " in page.one(".lead").text
    assert "one" in page.one("#untested" if ntrain == "all" else "#dropped td").text
    assert "tmp" in page.one("#excluded").text and "257.clutter" in page.one("#clutter").text
    assert page.each(".plot", "id") == ([] if ntrain == "all" else list(MAIN_FIGURES))
    page.driver.switch_to.frame(page.one("iframe"))
    assert {"a", "b", "c", "d"} <= set(page.each(".leaf .name"))
