"""Pictures that are filed under two labels, as twins or as identical files."""

from collections.abc import Iterator, Sequence

from vistax.collection.duplicates.grouping import copies_under_two_labels
from vistax.collection.inventory import Row

COLUMNS = ("path", "category", "twin", "twin_category")


def twin_rows(images: Sequence[Row], skipped: Sequence[Row]) -> Iterator[dict[str, str]]:
    """From images.tsv and skipped.tsv."""
    for row, twin in copies_under_two_labels(images, skipped):
        values = row["path"], row["category"], twin["path"], twin["category"]
        yield dict(zip(COLUMNS, values, strict=True))
