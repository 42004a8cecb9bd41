"""Say how a collection was read, so that a misreading shows before the long work begins."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from vistax.collection.entry import MASK, Entry, Origin
from vistax.tables.label_cells import is_missing
from vistax.tables.spelling import listed

LARGEST, SMALLEST = 4, 2  # how many categories are named
MAX_NAME = 60  # characters
# Each is a true category in some collections, so none is dropped unasked.
DOUBTFUL = (
    *("none", "unknown", "unsorted", "unclassified", "unidentified", "undetermined", "unassigned"),
    *("uncategorized", "uncategorised", "undefined", "missing", "todo", "tbd", "?", "-", "-1"),
)

Counts = Mapping[str, Mapping[str, int]]  # category -> role -> images


def describe_reading(
    origin: Origin, counts: Counts, entries: Iterable[Entry], set_aside: Sequence[str] = ()
) -> list[str]:
    """A few lines: where the labels came from, the categories, the split, and what is skipped.

    `set_aside` are whole categories that the settings leave out. No file has been opened yet.
    """
    sizes = {name: sum(roles.values()) for name, roles in counts.items()}
    lines = [f"Labels: {origin.labels}.", _categories(sizes), _split(origin, counts)]
    lines.append(_skipped(entries, set_aside))
    if names := [name for name in sizes if name.casefold() in DOUBTFUL or is_missing(name)]:
        lines.append(
            f"Taken as a category: {listed(names)}. If that means no label, add it to exclude."
        )
    return [*lines, *origin.notes]


def _categories(sizes: Mapping[str, int]) -> str:
    names = sorted(sizes, key=lambda name: (-sizes[name], name))
    is_long = len(names) > LARGEST + SMALLEST
    shown = [
        f"{name[:MAX_NAME] + '...' * (len(name) > MAX_NAME)!r} ({sizes[name]:,})"
        for name in (names[:LARGEST] + names[-SMALLEST:] if is_long else names)
    ]
    if is_long:
        shown.insert(LARGEST, "...")
    return f"Categories: {len(names):,}, with {sum(sizes.values()):,} images: {', '.join(shown)}."


def _split(origin: Origin, counts: Counts) -> str:
    train, test = (sum(own.get(role, 0) for own in counts.values()) for role in ("train", "test"))
    if test:
        text = f"Split: {train:,} training and {test:,} test images, given by {origin.split}."
    else:
        text = "Split: none is given, so the images to test on are drawn at random."
    return f"{text} Kept on one side: {origin.groups}." if origin.groups else text


def _skipped(entries: Iterable[Entry], set_aside: Sequence[str]) -> str:
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for entry in entries:
        if not entry.category:
            kind = "outside the categories or the split"
            if entry.reason.startswith(MASK):
                kind = "taken for masks"
            elif entry.is_unlabelled:
                kind = "without a label"
            counts[kind] += 1
            why = entry.reason.partition(": ")[2]
            examples.setdefault(kind, repr(entry.path) + f": {why}" * bool(why))
    parts = [f"{count:,} {kind} (such as {examples[kind]})" for kind, count in counts.items()]
    if set_aside:
        kind = "categories" if set_aside[1:] else "category"
        parts.append(f"the {kind} {listed(set_aside)}")
    return f"Skipped before any file is opened: {'; '.join(parts) or 'nothing'}."
