"""Where a table of corrections came from, as the review page records it in the table itself.

The record is the heading of an empty last column, where it survives a spreadsheet, a new order of
the rows, and the deletion of any of them. pages/review/table.js writes it.
"""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

HEADING = re.compile(r"saved (\w{8}) from (\w{8}) after((?: \w+:\d+)*)")
# A browser numbers the changes that are made in it. For each browser's draft, by its random name,
# this holds the number of the last change that a table includes.
Changes = Mapping[str, int]


class TableRecord(NamedTuple):
    """A table that no page has saved, or one from before there were records, has an empty one."""

    saved: str = ""  # the checksum of the table as it was saved
    parent: str = ""  # the checksum of the table that the page was built from
    changes: Mapping[str, int] = {}

    @classmethod
    def among(cls, headings: Iterable[str]) -> "TableRecord":
        for found in filter(None, map(HEADING.search, headings)):
            pairs = (pair.split(":") for pair in found[3].split())
            return cls(found[1], found[2], {draft: int(number) for draft, number in pairs})
        return cls()

    def heading(self) -> str:
        changes = "".join(f" {draft}:{number}" for draft, number in self.changes.items())
        return f"saved {self.saved} from {self.parent} after{changes}" if self.saved else ""


def includes(changes: Changes, others: Changes) -> bool:
    return all(changes.get(draft, 0) >= number for draft, number in others.items())


def combined(several: Iterable[Changes]) -> dict[str, int]:
    """The changes that any of several tables includes."""
    return dict(sorted(pair for changes in several for pair in changes.items()))


def checksum(rows: Iterable[Sequence[str]]) -> str:
    """Of each row's action, path, category and target, whatever the order of the rows."""
    texts = ("\t".join(row[:4]).encode(errors="surrogateescape") for row in rows)
    return f"{sum(map(zlib.crc32, texts)) % 2**32:08x}"
