import pytest
from hypothesis import given
from hypothesis import strategies as st

from vistax.images import survey as surveying
from vistax.images.survey import Selection, count_shards, list_shard, shard_of, survey


@pytest.mark.parametrize(
    ("categories", "images", "gigabytes", "shards"),
    [
        (2, 2, 0, 1),
        (41, 900, 0.1, 1),
        (41, 900, 10, 4),  # camera files
        (256, 30_000, 1.2, 4),
        (1000, 1_300_000, 150, 256),
        (2, 1_000_000, 1, 8),  # all but two would be empty
    ],
)
def test_auto_follows_the_size_of_the_collection(categories, images, gigabytes, shards):
    assert count_shards("auto", categories, images, gigabytes * 1e9) == shards
    assert count_shards(5, categories, images, gigabytes * 1e9) == 5


@given(st.integers(1, 10**7))
def test_the_count_changes_at_most_once_while_a_collection_doubles(images):
    assert len({count_shards("auto", 500, images + images * k // 8) for k in range(9)}) <= 2


def test_a_large_collection_is_shared_out_evenly():
    count = count_shards("auto", 1000, 100_000)
    shards = [shard_of(f"species {number}", count) for number in range(1000)]
    assert max(map(shards.count, range(count))) < 1.5 * 1000 / count


def test_the_survey_and_the_jobs_agree_on_automatic_shards(tmp_path, monkeypatch):
    for category in "abcdef":
        (tmp_path / category).mkdir()
        (tmp_path / category / "1.jpg").write_bytes(b"abc")
    monkeypatch.setattr(surveying, "IMAGES_PER_SHARD", 2)
    found = survey(str(tmp_path), Selection(), "auto")
    assert found == survey(str(tmp_path), Selection(), 4)
    assert found.shard_sizes == [
        len(list_shard(str(tmp_path), Selection(), k, 4)) for k in range(4)
    ]
