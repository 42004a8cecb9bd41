"""The numbered changes that the server has made to a table of corrections.

The table's record names the last change that it includes. An editor that has had the table open
for a while saves an earlier number, which tells the rows that it never saw from those that the user
deleted.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vistax.collection.correcting.decisions import COLUMNS, Decision


def identity(decision: Decision) -> tuple[str, ...]:
    """A row stays the same one when it moves, or gets a note."""
    cells = (getattr(decision, column) for column in COLUMNS)
    return *cells, decision.notes.get("source", "")


class Change(NamedTuple):
    add: Sequence[Decision] = ()
    remove: Sequence[Decision] = ()

    def applied_to(self, decisions: Sequence[Decision]) -> list[Decision]:
        """Of equal rows the last is removed, so that an undo restores what counted before."""
        unwanted, kept = Counter(map(identity, self.remove)), list(decisions)
        at = len(kept)
        while unwanted and (at := at - 1) >= 0:
            if (found := identity(kept[at])) in unwanted:
                unwanted -= Counter([found])
                del kept[at]
        return [*kept, *self.add]


def journal_of(table: Path) -> Path:
    file = table.resolve()
    return file.with_name(f".{file.name}.journal")


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path

    def append(self, number: int, change: Change) -> None:
        # Each entry starts a line, so one that was cut off spoils no other.
        with self.path.open("a", encoding="ascii") as file:
            file.write("\n" + json.dumps([number, *change]))

    def changes(self) -> Iterator[tuple[int, Change]]:
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            with suppress(ValueError):
                number, add, remove = json.loads(line)
                yield number, Change(_decisions(add), _decisions(remove))


def _decisions(rows: Iterable[list]) -> list[Decision]:
    return [Decision(*row) for row in rows]
