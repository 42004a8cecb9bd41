"""Arrays that are read from disk piece by piece give what an array in memory gives."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vistax.arrays import ChosenRows, RowFiles, read_archive, write_archive
from vistax.features.storage.shards import Shards, write_shard
from vistax.features.storage.vector_shards import ShardedVectors, packed

KEYS = st.one_of(st.slices(20), st.lists(st.integers(0, 19)).map(lambda k: np.array(k, int)))


@given(st.lists(st.integers(0, 20), max_size=3), KEYS)
def test_the_rows_of_several_files_are_those_of_one_array(cuts, key):
    whole = np.random.default_rng(0).integers(256, size=(20, 3, 2), dtype=np.uint8)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{k}.npy") for k in range(len(cuts) + 1)]
        for path, part in zip(paths, np.split(whole, sorted(cuts)), strict=True):
            np.save(path, part)
        stored, order = RowFiles(*paths), np.arange(20)[::-1]
        np.testing.assert_array_equal(stored[key], whole[key], strict=True)
        np.testing.assert_array_equal(ChosenRows(stored, order)[key], whole[order][key])
        np.testing.assert_array_equal(np.asarray(stored), whole)


@given(st.sampled_from([1, 255, 256, 70_000]), KEYS)
def test_sharded_vectors_come_back_whole_however_many_zeros_they_have(length, key):
    rng = np.random.default_rng(length)
    vectors = rng.normal(size=(20, length)).astype(np.float32)
    vectors[rng.random(vectors.shape) < np.linspace(1, 0, 20)[:, None]] = 0
    names = [f"image\udcff {k}" for k in range(20)]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{k}.npz") for k in range(3)]
        for first, file in enumerate(files):
            write_shard(file, names[first::3], map(packed, vectors[first::3]))
        np.testing.assert_array_equal(ShardedVectors(files, names)[key], vectors[key], strict=True)


def test_a_damaged_shard_is_named(tmp_path):
    write_shard(path := tmp_path / "shard0.npz", ["a"], [[np.zeros(500)]])
    content = bytearray(path.read_bytes())
    content[1000] ^= 1
    path.write_bytes(content)
    with pytest.raises(OSError, match=r"shard0\.npz is damaged"):
        Shards([path])["a"]


def test_an_archive_compresses_only_what_shrinks(tmp_path):
    arrays = {"zeros": np.zeros(10**5), "noise": np.random.default_rng(0).random(10**5)}
    write_archive(tmp_path / "a.npz", arrays.items(), compress=True)
    assert 8e5 < (tmp_path / "a.npz").stat().st_size < 8.2e5
    assert all((read_archive(tmp_path / "a.npz")[k] == a).all() for k, a in arrays.items())
