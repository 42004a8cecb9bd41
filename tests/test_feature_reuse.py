"""Training again describes only new pictures, and writes the bytes of a fresh run."""

import hashlib
import logging
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vistax.features.storage.reuse import FOLDER, write_shard_reusing
from vistax.features.storage.shards import write_shard


def description(path):
    """Arrays of several types and layouts, which depend on the file's content alone."""
    number = int(Path(path).read_text())
    grid = np.random.default_rng(number).random((number % 3, 400), np.float32)
    return [grid, np.asfortranarray(np.full((2, 3), number, np.uint8)), np.array(number)]


class Study:
    """A picture is a file that holds a number."""

    def __init__(self, folder):
        self.folder, self.store, self.runs = Path(folder), Path(folder) / FOLDER, 0

    def run(self, shard, pictures, settings="usual"):
        """The pictures that had to be described. Each has a new name every time."""
        self.runs += 1
        digests, described = {}, []
        for picture in pictures:
            (path := self.folder / f"{self.runs}-{picture}").write_text(str(picture))
            digests[str(path)] = hashlib.sha256(path.read_bytes()).hexdigest()[:32]

        def describe(paths):
            described.extend(int(Path(path).read_text()) for path in paths)
            return map(description, paths)

        output, fresh = self.folder / f"shard{shard}.npz", self.folder / "fresh.npz"
        output.unlink(missing_ok=True)  # as Snakemake does
        write_shard_reusing(output, shard, digests, {"code": settings}, describe)
        write_shard(fresh, list(digests), map(description, digests))
        assert output.read_bytes() == fresh.read_bytes()
        return described


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)


def test_only_new_pictures_are_described(study, caplog):
    caplog.set_level(logging.INFO, "vistax")
    assert study.run(0, [1, 2, 3]) == [1, 2, 3]
    assert study.run(0, [3, 4, 1, 2]) == [4]
    assert caplog.messages[-1] == "reused 3 of 4 images from earlier runs"
    [kept] = study.store.glob("*.npz")
    assert kept.samefile(study.folder / "shard0.npz")  # so it takes no room


@pytest.mark.parametrize("order", [(1, 10), (10, 1)])
def test_pictures_may_change_shard(study, order):
    study.run(1, [1, 2])
    study.run(10, [3, 4])
    assert [study.run(shard, {1: [1, 3], 10: [2, 4]}[shard]) for shard in order] == [[], []]


def test_other_settings_reuse_nothing_and_keep_nothing(study):
    study.run(0, [1, 2])
    study.run(1, [3])
    assert study.run(0, [1, 3], "other") == [1, 3]
    assert len(list(study.store.glob("shard0.*.npz"))) == 1


@given(st.lists(st.tuples(st.integers(0, 2), st.sets(st.integers(0, 9))), max_size=6))
def test_any_history_gives_fresh_bytes_in_bounded_room(history):
    with tempfile.TemporaryDirectory() as folder:
        study, present = Study(folder), {}
        for shard, pictures in history:
            assert not set(study.run(shard, pictures)) & set().union(*present.values())
            present[shard] = pictures
            assert len(list(study.store.glob(f"shard{shard}.*"))) in (2, 4)


@pytest.mark.parametrize("suffix", ["npz", "digests"])
@pytest.mark.parametrize("fault", ["deleted", "cut short", "copied over", "one bit"])
def test_a_damaged_store_changes_no_result(study, suffix, fault):
    study.run(0, [1, 2])
    study.run(1, [4, 5])
    [file], [other] = (study.store.glob(f"shard{shard}.*.{suffix}") for shard in (0, 1))
    content = bytearray(file.read_bytes())
    if fault == "deleted":
        file.unlink()
    elif fault == "cut short":
        file.write_bytes(content[:20])
    elif fault == "copied over":
        shutil.copyfile(other, file)
    else:
        content[min(1000, len(content) - 1)] ^= 1
        file.write_bytes(content)
    assert study.run(0, [1, 2])
    assert study.run(0, [1, 2]) == []


def test_a_picture_edited_after_screening_is_not_remembered(study):
    (path := study.folder / "edited").write_text("2")
    screened = {str(path): hashlib.sha256(b"1").hexdigest()[:32]}
    output = study.folder / "shard0.npz"
    write_shard_reusing(output, 0, screened, {"code": "usual"}, lambda p: map(description, p))
    assert study.run(0, [1]) == [1]


def test_without_hard_links(study, monkeypatch):
    def refuse(*paths):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    study.run(0, [1, 2])
    assert study.run(0, [1, 2, 3]) == [3]
