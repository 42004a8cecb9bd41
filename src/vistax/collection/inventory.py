"""Decide which of the screened files are used, and account for the others."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter

from vistax.collection.entry import CONFIRMED, MASK, OUTSIDE, UNLABELLED
from vistax.collection.lfs import POINTER

Row = Mapping[str, str]

SCREENED = ("path", "category", "role", "group", "digest", "reason")  # a screened file's columns

# How reasons begin, by which the summary tells them apart.
COPY = "identical to"
CONFLICT = "filed under two categories"
TOO_SMALL = "category too small"
OF_TRAINING_IMAGE = ", which is a training image"  # how the reason of a leaking copy ends
SAME_FILE = "another row of the table"  # in place of a path, where a file is listed twice
CORRECTED = "left out by the corrections"


def settle(rows: Iterable[Row]) -> tuple[list[dict[str, str]], list[dict[str, str]]]:
    """The used images (path, category, role, group) and the skipped ones (path, reason).

    Of identical files only one is used, so that none can sit on both sides of a split.
    """
    used, skipped = [], []
    copies = defaultdict(list)
    for row in rows:
        if row["reason"]:
            skipped.append({"path": row["path"], "reason": row["reason"]})
        else:
            copies[row["digest"]].append(row)
    for group in copies.values():
        kept, *others = sorted(group, key=_preference)
        used.append({key: kept[key] for key in ("path", "category", "role", "group")})
        skipped += [{"path": row["path"], "reason": _why_not(row, kept)} for row in others]
    used.sort(key=itemgetter("category", "path"))
    skipped.sort(key=itemgetter("path", "reason"))
    return used, skipped


def _preference(row: Row) -> tuple[int, int, int, str, str]:
    """The collection's training copy first, then the shortest name: copies get longer names."""
    path = row["path"]
    name = path.rpartition("/")[2]
    rank = {CONFIRMED: 1, "test": 2}.get(row["role"], 0)
    return rank, len(name), path.count("/"), row["category"], path


def _why_not(row: Row, kept: Row) -> str:
    reason = f"{COPY} {kept['path']}"
    if row["path"] == kept["path"]:
        reason = f"{COPY} {SAME_FILE}"
    if row["role"] != kept["role"]:
        reason += OF_TRAINING_IMAGE
    if row["category"] != kept["category"]:
        return f"{CONFLICT}, {row['category']} and {kept['category']} (kept): {reason}"
    return reason


def conflicting_copies(used: Sequence[Row], skipped: Sequence[Row]) -> list[tuple[Row, Row]]:
    """Each file that was skipped as a copy from another category, with the image that is used.

    It reads the reasons that `_why_not` writes.
    """
    by_path = {row["path"]: row for row in used}
    pairs: list[tuple[Row, Row]] = []
    for row in skipped:
        if row["reason"].startswith(CONFLICT):
            categories, _, path = row["reason"].partition(f" (kept): {COPY} ")
            path = path.removesuffix(OF_TRAINING_IMAGE)
            if kept := by_path.get(row["path"] if path == SAME_FILE else path):
                own = categories.removeprefix(f"{CONFLICT}, ")
                own = own.removesuffix(f" and {kept['category']}")
                pairs.append(({**row, "category": own}, kept))
    return pairs


def summary(used: Sequence[Row], skipped: Sequence[Row]) -> str:
    """One or two lines for the end of a run."""
    categories = len({row["category"] for row in used})
    text = f"The collection has {len(used):,} usable images in {categories:,} categories."
    return (
        "\n".join([text, *skipped_summary(skipped)]) if skipped else f"{text} No file was skipped."
    )


def skipped_summary(skipped: Sequence[Row], results: object = "results") -> list[str]:
    if not skipped:
        return []
    kinds = {
        COPY: "identical to another",
        CONFLICT: "filed under two categories",
        TOO_SMALL: "in categories that are too small",
        OUTSIDE: "outside the categories",
        UNLABELLED: "without a label",
        MASK: "masks",
        POINTER: "Git LFS pointers, for which `git lfs pull` fetches the pictures",
        CORRECTED: CORRECTED,
    }
    counts = {
        words: sum(row["reason"].startswith(start) for row in skipped)
        for start, words in kinds.items()
    }
    counts = {"unreadable": len(skipped) - sum(counts.values()), **counts}
    details = ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
    files = "file" if len(skipped) == 1 else "files"
    return [f"Skipped {len(skipped):,} {files} ({details}): see {results}/skipped.tsv."]
