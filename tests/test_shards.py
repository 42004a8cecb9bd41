import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from workflows import planned, result, snakemake

from vistax.collection.entry import Entry
from vistax.collection.sharing import count_shards, share_out
from vistax.collection.survey import Selection, read_listing, survey


@pytest.mark.parametrize(
    ("images", "gigabytes", "shards"),
    [
        (2, 0, 1),
        (900, 0.1, 1),
        (900, 10, 4),  # camera files
        (30_000, 1.2, 4),
        (1_300_000, 150, 256),
        (1_000_000, 1, 16),  # tiny files
    ],
)
def test_auto_follows_the_size_of_the_collection(images, gigabytes, shards):
    assert count_shards("auto", images, gigabytes * 1e9) == shards
    assert count_shards(5, images, gigabytes * 1e9) == 5


@given(st.integers(1, 10**7))
def test_the_count_changes_at_most_once_while_a_collection_doubles(images):
    assert len({count_shards("auto", images + images * k // 8) for k in range(9)}) <= 2


def entries(sizes):
    return [
        Entry(f"{k}/{n}.jpg", f"c{k:04}", "") for k, size in enumerate(sizes) for n in range(size)
    ]


@pytest.mark.parametrize("sizes", [[20] * 1000, [10_000] + [20] * 500, [10_000] * 2, [1000] * 20])
def test_shards_are_even_whatever_the_sizes_of_the_categories(sizes):
    parts = share_out(entries(sizes), 8)
    assert sorted(place for part in parts for place in part) == list(range(20_000))
    assert max(map(len, parts)) < 1.25 * 20_000 / 8


@pytest.mark.parametrize("grown", [[3001, 20, 20], [3000, 21, 20]])
def test_a_new_image_changes_one_shard(grown):
    before, after = (
        [[listed[place] for place in part] for part in share_out(listed, 8)]
        for listed in map(entries, ([3000, 20, 20], grown))
    )
    assert sum(old != new for old, new in zip(before, after, strict=True)) == 1


def test_the_listings_hold_the_entries_of_the_survey(tmp_path):
    for category in "ab":
        (tmp_path / category).mkdir()
        for number in range(70):
            (tmp_path / category / f'{number}\t"\udcff.jpg').write_bytes(b"abc")
    found = survey(str(tmp_path), Selection(), 4)
    shards = list(map(read_listing, found.listings))
    assert sorted(entry for shard in shards for entry in shard) == sorted(found.selected.entries)
    assert found.shard_sizes == list(map(len, shards))
    assert min(found.shard_sizes) > 20


@pytest.mark.slow
@pytest.mark.parametrize("classifier", ["lda", "blend"])
def test_a_large_collection_is_encoded_in_shards_and_gives_the_same_vectors(classifier, tmp_path):
    rng, labels = np.random.default_rng(0), np.arange(50_001) % 3
    vectors = rng.normal(size=(len(labels), 4)) + 3 * np.eye(4)[labels]
    vectors = (vectors / np.linalg.norm(vectors, axis=1)[:, None]).astype(np.float32)
    np.savez(tmp_path / "own.npz", vectors=vectors, labels=labels)
    config = {"features": "precomputed", "vectors": tmp_path / "own.npz", "ntrain": "all"}
    config |= {"shards": 2, "ntest": None, "classifier": classifier}
    jobs = planned(tmp_path / "work", "results/model_accuracy.tsv", **config)
    # A blend reads its rows many times over, so they are joined in one file first.
    assert (jobs["encode"], jobs["vectors"]) == (2, classifier == "blend")
    run = "results/runs/precomputed/splitnone/ntrainall"
    snakemake(tmp_path / "work", "results/model_accuracy.tsv", f"{run}/vectors/train.npy", **config)
    rows = [int(r["path"][3:]) for r in result(tmp_path / "work", "splits/splitnone/trainall.tsv")]
    stored = np.load(tmp_path / "work" / run / "vectors/train.npy")
    assert np.abs(np.diff(stored, axis=0) - np.diff(vectors[rows], axis=0)).max() < 1e-5
    best_possible = (vectors[:, :3].argmax(axis=1) == labels).mean()
    [measured] = result(tmp_path / "work", "model_accuracy.tsv")
    assert float(measured["accuracy"]) == pytest.approx(best_possible, abs=0.005)
