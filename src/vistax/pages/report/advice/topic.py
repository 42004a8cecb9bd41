"""One piece of advice, as plain text that the page lays out."""

from collections.abc import Sequence
from typing import NamedTuple

MAX_ROWS = 50  # of one table
MAX_PICTURES = 12  # of one topic
MAX_NAMES = 30  # categories that one sentence lists


class Picture(NamedTuple):
    path: str
    caption: str


class Topic(NamedTuple):
    key: str  # its id in the page
    title: str
    text: Sequence[str]  # paragraphs
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()  # the first MAX_ROWS
    total: int = 0  # rows, had none been cut
    pictures: Sequence[Picture] = ()
    source: str = ""  # the table under results/ that lists everything, without .tsv


def counted(count: int, one: str, several: str = "") -> str:
    """Such as "1 image" or "1,200 images"."""
    return f"{count:,} {one if count == 1 else several or one + 's'}"
