"""Pictures that are filed under two labels, as twins or as identical files."""

from collections.abc import Iterator, Sequence

from vistax.collection.duplicates.grouping import twins_under_two_labels
from vistax.collection.inventory import Row, conflicting_copies

COLUMNS = ("path", "category", "twin", "twin_category")


def twin_rows(images: Sequence[Row], skipped: Sequence[Row]) -> Iterator[dict[str, str]]:
    """From images.tsv and skipped.tsv. `twin` is always an image that is used: of a set of twins,
    the first. So a set of n gives fewer than n rows, and not one for each of its pairs."""
    pairs = [
        (row, first)
        for first, *others in twins_under_two_labels(images)
        for row in others
        if row["category"] != first["category"]
    ]
    for row, twin in [*pairs, *conflicting_copies(images, skipped)]:
        values = row["path"], row["category"], twin["path"], twin["category"]
        yield dict(zip(COLUMNS, values, strict=True))
