"""A file of the same size and date is still noticed, and a mere copy is not."""

import os
import shutil
import time
from pathlib import Path

import pytest
from PIL import Image

from vistax.collection.inventory import SCREENED
from vistax.collection.screening import screen
from vistax.collection.survey import Selection, read_listing, survey
from vistax.tables import write_table
from vistax.workflow.plan import file_changes
from vistax.workflow.run.provenance import Task

TABLE = "results/screened/shard0.tsv"


@pytest.fixture(autouse=True)
def reads(tmp_path, monkeypatch):
    """The files that are read, in a folder of BMPs that all have one size and date."""
    monkeypatch.chdir(tmp_path)
    for number in range(6):
        path = Path("photos", "ab"[number % 2], f"{number // 2}.bmp")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (16, 16), (40 * number, 0, 0)).save(path)
        os.utime(path, (1e9, 1e9))
    read, digest = [], file_changes.content_digest
    monkeypatch.setattr(file_changes, "content_digest", lambda p: read.append(p) or digest(p))
    return read


def plan():
    time.sleep(0.02)  # a change time is no finer than the system's tick
    return file_changes.shard_digests(survey("photos", Selection(), 1))[0]


def run():
    """Plan, and do what the screening job does."""
    digest = plan()
    rows, _ = screen(read_listing(survey("photos", Selection(), 1).listings[0]), 1)
    Path(TABLE).parent.mkdir(parents=True, exist_ok=True)
    write_table(TABLE, rows, SCREENED)
    Task("screen", {"files": digest}, {}, {}, {"table": TABLE}, "photos", []).record("")
    return digest


def swap(first="photos/a/0.bmp", second="photos/b/0.bmp"):
    Path(first).rename("aside")
    Path(second).rename(first)
    Path("aside").rename(second)


def overwrite():
    shutil.copy2("photos/a/1.bmp", "photos/b/1.bmp")


def copy_back():
    shutil.copytree(Path("photos").rename("old"), "photos")
    shutil.rmtree("old")


def test_an_unchanged_collection_is_never_read(reads):
    assert run() == plan() == plan() and not reads


@pytest.mark.parametrize("change", [swap, overwrite, lambda: swap("photos/a", "photos/b")])
@pytest.mark.parametrize("has_notes", [True, False])
def test_a_change_that_keeps_sizes_and_dates_is_seen_once(change, has_notes, reads):
    before = run()
    change()
    if not has_notes:
        shutil.rmtree(".snakemake")
    assert plan() != before and plan() != before  # a dry run does not use the change up
    after = run()
    reads.clear()
    assert plan() == after != before and not reads


def test_swapping_folders_back_is_a_change_too():
    digests = [run()]
    for _ in range(2):
        swap("photos/a", "photos/b")
        digests.append(run())
    assert len(set(digests)) == 3


def test_a_copy_is_read_once_and_changes_nothing(reads):
    Path("photos/a/damaged.bmp").write_text("no picture")
    before = run()
    copy_back()
    assert plan() == before and len(reads) == 6
    os.link("photos/a/0.bmp", "backup")
    assert plan() == plan() == before and reads[6:] == ["photos/a/0.bmp"]


def test_a_mended_file_is_seen():
    damaged = Path("photos/b/1.bmp")
    damaged.write_bytes(bytes(damaged.stat().st_size))
    os.utime(damaged, (1e9, 1e9))
    before = run()
    overwrite()
    assert plan() != before


def test_other_files_are_followed_by_their_content(reads):
    paths = sorted(Path("photos").glob("*/*"))
    before = file_changes.digest_of_files(paths)
    assert file_changes.digest_of_files(paths) == before and len(reads) == 6
    copy_back()
    paths[0].touch()
    assert file_changes.digest_of_files(paths) == before
    swap()
    assert file_changes.digest_of_files(paths) != before
