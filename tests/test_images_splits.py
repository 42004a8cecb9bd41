from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vistax.collection.dataset.splits import Split, drop_small, require_enough, too_small
from vistax.collection.inventory import settle, summary
from vistax.errors import UserError


def images(sizes, role="", root="root", suffix="jpg"):
    """Stems recur in two subfolders, as they do when a camera starts counting again."""
    return [
        {"path": f"{root}/{name}/{n % 2}/{n // 2}.{suffix}", "category": name, "role": role}
        for name, size in sizes.items()
        for n in range(size)
    ]


def paths(rows):
    return [row["path"] for row in rows]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.dictionaries(st.text("ab é", min_size=1, max_size=3), st.integers(6, 12), min_size=2),
    st.none() | st.integers(1, 9),
    st.integers(0, 99),
    st.randoms(use_true_random=False),
)
def test_training_sets_nest_and_never_meet_the_test_set(sizes, ntest, seed, random):
    rows = images(sizes)
    small, large = (Split(size, seed, 0).training(rows, size) for size in (2, 5))
    test = Split(5, seed, 0).test(rows, ntest)
    assert set(paths(small)) < set(paths(large))
    assert not set(paths(large)) & set(paths(test))
    assert [row["category"] for row in large] == sorted(5 * list(sizes))
    assert [row["category"] for row in test] == sorted(
        name for name, size in sizes.items() for _ in range(min(size - 5, ntest or size))
    )
    random.shuffle(rows)
    assert Split(5, seed, 0).training(rows, 5) == large


def test_the_draw_ignores_the_root_and_the_extension():
    sizes = {"a": 20, "b": 20}
    here = paths(Split(5, 0, 0).training(images(sizes), 5))
    there = paths(Split(5, 0, "0").training(images(sizes, root="/x/y", suffix="PNG"), 5))
    assert [path.replace("/x/y", "root").replace("PNG", "jpg") for path in there] == here


def test_every_image_trains_equally_often_over_splits():
    rows = images({"a": 4, "b": 4})
    drawn = Counter(p for k in range(400) for p in paths(Split(1, 0, k).training(rows, 1)))
    assert len(drawn) == 8
    assert all(65 < count < 135 for count in drawn.values())  # 100, give or take four sigma


def test_a_given_split_is_honoured():
    train, test = images({"a": 5, "b": 3}, "train"), images({"a": 2, "b": 4}, "test", "other")
    assert [row["role"] for row in Split(3, 0, 0).training(train + test, 3)] == ["train"] * 6
    assert sorted(paths(Split(3, 0, 0).test(train + test, None))) == sorted(paths(test))


def test_small_categories_are_named_together_with_the_ways_out():
    counts = {"a": {"": 11}, "b": {"": 10}, "c": {"": 4}, "d": {"": 30}}
    assert too_small(counts, 10) == {"b": 10, "c": 4}
    with pytest.raises(
        UserError, match=r"'b' \(10 images\), 'c'.*=all.*ntrain=3,.*drop_small=true"
    ):
        require_enough(counts, 10)
    require_enough(counts, 3)
    given_split = {"a": {"train": 3, "test": 1}, "b": {"train": 9}, "c": {"train": 2, "test": 9}}
    assert list(too_small(given_split, 3)) == ["b", "c"]


def test_dropping_small_categories_must_leave_two():
    rows = images({"a": 6, "b": 2, "c": 4})
    used, skipped = drop_small(rows, 3)
    assert (used, paths(skipped)) == (rows[:6] + rows[8:], paths(rows[6:8]))
    assert "2 in categories that are too small" in summary(used, skipped)
    with pytest.raises(UserError, match="set ntrain=all"):
        drop_small(rows, 4)
    assert drop_small(rows, "all") == (rows, [])


def test_one_of_identical_files_is_kept_and_the_rest_accounted_for():
    screened = [
        ("cat/x - Copy.jpg", "cat", "train", "1", ""),
        ("cat/x.jpg", "cat", "train", "1", ""),
        ("cat/y.jpg", "cat", "test", "2", ""),
        ("dog/long name.jpg", "dog", "train", "2", ""),
        ("dog/bad.jpg", "dog", "train", "", "cut off"),
        ("dog/worse.jpg", "dog", "train", "", "empty file"),
    ]
    keys = ("path", "category", "role", "digest", "reason")
    rows = [dict(zip(keys, row, strict=True), group="") for row in screened]
    used, skipped = settle(rows)
    assert settle(rows[::-1]) == (used, skipped)
    assert paths(used) == ["cat/x.jpg", "dog/long name.jpg"]
    assert skipped[0] == {"path": "cat/x - Copy.jpg", "reason": "identical to cat/x.jpg"}
    assert "two categories, cat and dog" in skipped[1]["reason"]
    assert summary(used, skipped) == (
        "The collection has 2 usable images in 2 categories.\n"
        "Skipped 4 files (2 unreadable, 1 identical to another, "
        "1 filed under two categories): see results/skipped.tsv."
    )
