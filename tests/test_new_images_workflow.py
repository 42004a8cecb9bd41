"""The targets under results/new/ are what the commands print, and only what changed is rerun."""

import shutil

import blobs
import pytest
from workflows import planned, result, snakemake

from vistax.cli import main as cli
from vistax.collection.correcting.confirmations import as_decision
from vistax.evaluation import evaluate
from vistax.tables import write_table

TARGETS = "results/new/answers.tsv", "results/new/counts.tsv"
pytestmark = pytest.mark.slow


def printed(capsys, *arguments):
    assert cli.main(list(map(str, arguments))) == 0
    return capsys.readouterr().out


def test_pictures(tmp_path, small_images, demo_images, capsys):
    first, second = sorted(small_images.iterdir())[:2]
    for sample, category in (("week1/north", first), ("week1/south", second), ("week2", first)):
        (tmp_path / sample).mkdir(parents=True)
        for path in sorted((demo_images / category.name).iterdir())[-5:]:
            shutil.copy(path, tmp_path / sample)
    (tmp_path / "week1/north/damaged.png").write_text("damaged")
    work, week = tmp_path / "work", tmp_path / "week1"
    config = {"images": small_images, "new_images": week, "shards": 3}
    refused = snakemake(work, *TARGETS, "-n", check=False, images=small_images)
    assert refused.returncode == 2 and "new_images=FOLDER" in refused.stderr
    assert planned(work, *TARGETS, **config)["new_shard"] == 3
    snakemake(work, *TARGETS, "results/new/counts.pdf", **config)
    model, (answers, counts) = (
        work / "results/model.vistax",
        ((work / t).read_text() for t in TARGETS),
    )
    assert answers == printed(capsys, "predict", model, week)
    assert counts == printed(capsys, "count", model, week, "--subfolders")
    assert [row["path"] for row in result(work, "new/skipped.tsv")] == [f"{week}/north/damaged.png"]

    (week / "north/damaged.png").unlink()
    assert planned(work, *TARGETS, **config) == {"new_shard": 1, "new_answers": 1, "new_counts": 1}
    snakemake(work, *TARGETS, **config | {"new_images": tmp_path / "week2"})
    assert {row["sample"] for row in result(work, "new/counts.tsv")} == {"week2"}
    snakemake(work, *TARGETS, **config)
    assert (work / TARGETS[1]).read_text() == counts


def test_vectors_with_checked_rows(tmp_path):
    training = blobs.save(tmp_path / "train.npz", [30] * 4, 0)
    names = [f"{'a' if k < 10 else 'b'}/{k}" for k in range(30)]
    week = blobs.save(tmp_path / "week.npz", [0, 0, 10, 20], 1, names=names)
    labels = [as_decision(name, "krill", True, "check", "week.npz") for name in names[:10]]
    write_table(tmp_path / "corrections.tsv", [row.cells() for row in labels])
    config = {"vectors": training, "features": "precomputed", "ntrain": "all", "ntest": "auto"}
    snakemake(tmp_path, *TARGETS, new_images=week, **config)
    rows = {(row["sample"], row["category"]): row for row in result(tmp_path, "new/counts.tsv")}
    assert [rows["a", "krill"][key] for key in ("count", "low", "high")] == ["10.0", "10", "10"]
    assert float(rows["b", "fish larva"]["count"]) > 17
    assert [row["path"] for row in result(tmp_path, "new/answers.tsv")] == names
    found = evaluate(tmp_path / "results/model.vistax", week)
    assert (found["images"], found["trained_on"]) == (20, 10)
