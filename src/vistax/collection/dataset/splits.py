"""Choose each category's training and test images.

A category's images are put in one random order per split. Training images come from its front
and test images from its back, so smaller training sets nest in larger ones and share a test set.
The images of a `group` are neighbours in that order, and no group has images on both sides.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from posixpath import basename, splitext
from typing import Literal, NamedTuple, TypeVar

from vistax.collection.entry import CONFIRMED
from vistax.collection.inventory import TOO_SMALL
from vistax.errors import UserError
from vistax.seeds import stable_hash

Row = TypeVar("Row", bound=Mapping[str, str])
Counts = Mapping[str, Mapping[str, int]]  # category -> role -> images
Size = int | Literal["all"]  # training images in each category

# The roles of exported vectors whose features were fitted to them, without or with their labels.
# Such a row may be trained on, and is never tested on.
FITTED, FITTED_TO_LABELS = "fitted", "fitted_to_labels"
TEST_SHARE = 0.2  # of each category, under ntrain=all
NAMED = 50  # categories that one message lists
TRAINING_COLUMNS = ("path", "category", "role", "group")


class Split(NamedTuple):
    """One division of a collection. A collection's own split is kept, and is only drawn from."""

    largest_ntrain: Size
    seed: int
    number: int | str

    def training(self, rows: Sequence[Row], ntrain: Size) -> list[Row]:
        """`ntrain` images of each category, the categories in sorted order."""
        require_enough(count_images(rows), self.largest_ntrain)
        pools = self._ranked(row for row in rows if row["role"] != "test")
        if self.largest_ntrain == "all" and not _has_own_split(rows):
            held = self._fifth(rows)
            pools = [[row for row in pool if _group(row) not in held] for pool in pools]
        return [row for pool in pools for row in (pool if ntrain == "all" else pool[:ntrain])]

    def test(self, rows: Sequence[Row], ntest: int | None) -> list[Row]:
        """Up to `ntest` images of each category, from groups that no training set touches."""
        trained = set(map(_group, self.training(rows, self.largest_ntrain)))
        trained |= {_group(row) for row in rows if row["role"] not in ("", "test")}
        pools = self._ranked(row for row in rows if row["role"] != "train")
        unseen = ([row for row in pool[::-1] if _group(row) not in trained] for pool in pools)
        if not (test := [row for pool in unseen for row in pool[:ntest]]):
            raise UserError(
                "No image is left to test on. Each is needed for training, shares a twin or a "
                "group with a training image, had the features fitted to it, or was confirmed as a "
                "new image: add images to the collection."
            )
        return test

    def _ranked(self, rows: Iterable[Row]) -> list[list[Row]]:
        pools = defaultdict(list)
        for _, row in self._keyed(rows):
            pools[row["category"]].append(row)
        return [pools[name] for name in sorted(pools)]

    def _keyed(self, rows: Iterable[Row]) -> list[tuple[tuple[int, int], Row]]:
        """The rows in random order, each with its group's key and its own.

        Only a file's category and stem count, so the order survives moving the collection,
        converting its files or editing a picture, and a new image leaves the others in order.
        """
        keyed = []
        seen: Counter[tuple[str, str]] = Counter()
        group_keys: dict[str, int] = {}
        for row in sorted(rows, key=lambda row: splitext(row["path"])):
            name = row["category"], splitext(basename(row["path"]))[0]
            own = stable_hash(self.seed, self.number, *name, seen[name])
            keyed.append(((group_keys.setdefault(_group(row), own), own), row))
            seen[name] += 1
        return sorted(keyed, key=itemgetter(0))

    def _fifth(self, rows: Sequence[Row]) -> set[str]:
        """Groups that hold about a fifth of each category, and leave each a training image."""
        sizes = Counter(row["category"] for row in rows if row["role"] != CONFIRMED)
        members: dict[str, Counter[str]] = defaultdict(Counter)
        for _, row in reversed(self._keyed(rows)):
            members[_group(row)][row["category"]] += 1
        for row in rows:
            if row["role"] not in ("", "train"):
                members.pop(_group(row), None)
        taken: Counter[str] = Counter()
        held = set()
        for group, counts in members.items():
            lacking = {name: round(TEST_SHARE * sizes[name]) - taken[name] for name in counts}
            gain = sum(abs(lacking[name]) - abs(lacking[name] - n) for name, n in counts.items())
            # A category of few large groups gives up one, although that is well over a fifth.
            is_first = max(lacking.values()) > 0 and not any(taken[name] for name in counts)
            leaves_some = all(taken[name] + n < sizes[name] for name, n in counts.items())
            if leaves_some and (
                gain > 0 or (is_first and 2 * counts.total() <= _total(sizes, counts))
            ):
                held.add(group)
                taken.update(counts)
        return held


def every_image(rows: Iterable[Row], with_test: bool = False) -> list[Row]:
    """The rows that may be learned from, by category and then by path: row2 before row10."""

    def key(row: Row) -> tuple[str, str]:
        return row["category"], re.sub(r"\d+", lambda digits: digits[0].zfill(20), row["path"])

    return sorted((row for row in rows if with_test or row["role"] != "test"), key=key)


def leaking(images: Sequence[Row]) -> list[tuple[Row, Row]]:
    """Each given test image that shares a group with a training image, and one such image."""
    trained = {row["group"]: row for row in images if row.get("group") and row["role"] != "test"}
    tests = (row for row in images if row["role"] == "test")
    return [(row, trained[row["group"]]) for row in tests if row.get("group") in trained]


def remarks_on_test(images: Sequence[Row], test: Sequence[Row]) -> Iterator[str]:
    """What the figures from these test images leave out."""
    if leaked := len(leaking(images)):
        yield (
            f"{leaked:,} of the given test images have a twin or a member of their group among the "
            "training images, and are left out of the test figures."
        )
    if untested := sorted({row["category"] for row in images} - {row["category"] for row in test}):
        more = f" and {len(untested) - NAMED:,} more" * (len(untested) > NAMED)
        yield f"Too small to test, so not in the test figures: {', '.join(untested[:NAMED])}{more}."


def count_images(rows: Sequence[Mapping[str, str]]) -> dict[str, dict[str, int]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    fitted = "train" * _has_own_split(rows)
    for row in rows:
        is_untested = row["role"].startswith((FITTED, CONFIRMED))
        counts[row["category"]][fitted if is_untested else row["role"]] += 1
    return {category: dict(counts[category]) for category in sorted(counts)}


def too_small(counts: Counts, ntrain: Size) -> dict[str, int]:
    """The categories that lack `ntrain` training images and a test image, with their sizes.

    For `all`, one training image is enough.
    """
    return {
        category: sum(roles.values())
        for category, roles in sorted(counts.items())
        if (set(roles) == {"test"} if ntrain == "all" else _largest_ntrain(roles) < ntrain)
    }


def require_enough(counts: Counts, ntrain: Size) -> None:
    """Refuse, in one message, all the categories that are too small."""
    small = too_small(counts, ntrain)
    if not small or ntrain == "all":
        return
    fixes = ["set ntrain=all to use every image"]
    if (largest := min(map(_largest_ntrain, counts.values()))) >= 2:
        fixes.append(f"set ntrain={largest}")
    if len(counts) - len(small) >= 2:
        fixes.append("set drop_small=true to leave them out")
    names = ", ".join(f"{category!r} ({_describe(counts[category])})" for category in small)
    raise UserError(
        f"ntrain={ntrain} needs {ntrain} training images and a test image per category, and "
        f"{len(small)} of {len(counts)} categories have too few: {names}. "
        f"To go on, {', or '.join(fixes)}."
    )


def drop_small(used: Sequence[Row], ntrain: Size) -> tuple[list[Row], list[dict[str, str]]]:
    """The images of the categories that are large enough, and the rest as (path, reason)."""
    counts = count_images(used)
    reasons = {
        category: f"{TOO_SMALL} for ntrain={ntrain}: {category} has {_describe(counts[category])}"
        for category in too_small(counts, ntrain)
    }
    if len(counts) - len(reasons) < 2:
        can_use_all = len(counts) - len(too_small(counts, "all")) >= 2
        raise UserError(
            f"Fewer than two categories have enough usable images for ntrain={ntrain}: "
            f"{'set ntrain=all' if can_use_all else 'add images'}."
        )
    kept = [row for row in used if row["category"] not in reasons]
    dropped = [row for row in used if row["category"] in reasons]
    return kept, [{"path": row["path"], "reason": reasons[row["category"]]} for row in dropped]


def _group(row: Mapping[str, str]) -> str:
    return row.get("group") or row["path"]


def _has_own_split(rows: Iterable[Mapping[str, str]]) -> bool:
    return any(row["role"] == "test" for row in rows)


def _total(sizes: Mapping[str, int], names: Iterable[str]) -> int:
    return sum(sizes[name] for name in names)


def _largest_ntrain(roles: Mapping[str, int]) -> int:
    if roles.get(""):
        return roles[""] - 1
    return roles.get("train", 0) if roles.get("test") else 0


def _describe(roles: Mapping[str, int]) -> str:
    if count := roles.get(""):
        return "1 image" if count == 1 else f"{count} images"
    return f"{roles.get('train', 0)} train, {roles.get('test', 0)} test"
