"""Listing images where no label is needed."""

from pathlib import Path

import pytest
from PIL import Image

from vistax.collection.intake import list_pictures
from vistax.errors import UserError

PATHS = ["d/a/1.jpg", "d/b/deep/2.jpg", "d/top 3.jpg"]


@pytest.fixture(autouse=True)
def pictures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in map(Path, PATHS):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.effect_noise((32, 32), 60).save(path)


def test_a_folder_gives_its_subfolders_as_samples_without_masks_or_junk():
    Image.new("L", (32, 32)).save("d/a/1_mask.png")
    Path("d/@eaDir").mkdir()
    Image.new("L", (8, 8)).save("d/@eaDir/1.jpg")
    note = "skipped 1 segmentation mask 'd/a/1_mask.png'."
    assert list_pictures(["d"]) == list_pictures(["d/"]) == (PATHS, ["a", "b", ""], [note])
    assert list_pictures(sorted(map(str, Path("d").iterdir()))).paths == PATHS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.txt", "a/1.jpg\nb/deep/2.jpg\ntop 3.jpg\n"),
        ("t.txt", "a/1.jpg 0\nb/deep/2.jpg 1\ntop 3.jpg 1\n"),
        ("t.csv", "path\na/1.jpg\nb\\deep\\2.jpg\n./top 3.jpg\n"),
        ("t.csv", "Cruise 7\nid;file\n1;a/1.jpg\n2;b/deep/2.jpg\n3;top 3.jpg\n;three in all\n"),
        ("t.csv", "image_id,depth\n1,5\n2,5\ntop 3,9\n"),
        ("t.csv", "path,label\na/1.jpg,x\na/1.jpg,y\nb/deep/2.jpg,\ntop 3.jpg,NA\n"),
        ("t.jsonl", '{"file": "1"}\n{"file": "2"}\n{"file": "top 3"}\n'),
    ],
)
def test_a_table_needs_no_labels(name, text):
    Path("d", name).write_text(text)
    assert list_pictures([f"d/{name}"]) == (PATHS, ["a", "b", ""], [])


def test_an_ecotaxa_export_gives_its_samples():
    rows = ["img_file_name\tobject_annotation_category\tsample_id", "[t]\t[t]\t[t]"]
    rows += ["a/1.jpg\t\tnet 1", "b/deep/2.jpg\tegg\tnet 1", "top 3.jpg\t\tnet 2"]
    Path("d/ecotaxa.tsv").write_text("\n".join(rows))
    for sources in (["d"], ["d/ecotaxa.tsv"], ["d/a", "d/b", "d/ecotaxa.tsv", "d/top 3.jpg"]):
        assert list_pictures(sources) == (PATHS, ["net 1", "net 1", "net 2"], [])


def test_a_camtrap_package_gives_its_deployments():
    rows = [f"{k},cam{k // 2},{path[2:]}" for k, path in enumerate(PATHS)]
    Path("d/media.csv").write_text("\n".join(["mediaID,deploymentID,filePath", *rows]))
    Path("d/observations.csv").write_text("mediaID,scientificName\n")
    for source in ("d", "d/media.csv", "d/observations.csv"):
        assert list_pictures([source]) == (PATHS, ["cam0", "cam0", "cam1"], [])


def test_a_text_that_names_no_images_is_refused_alone_and_skipped_among_others():
    Path("notes.txt").write_text("Taken in May.\n")
    with pytest.raises(UserError, match="names no images"):
        list_pictures(["notes.txt"])
    paths, _, (note,) = list_pictures(["notes.txt", "d"])
    assert paths == PATHS
    assert note.startswith("skipped 'notes.txt'")
