"""The audit's review, with each decision written to the table as it is made."""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from vistax.collection.correcting.corrections import as_written
from vistax.collection.correcting.decisions import (
    CATEGORY_ACTIONS,
    COLUMNS,
    IMAGE_ACTIONS,
    Decision,
    fault_of,
)
from vistax.errors import UserError
from vistax.pages.label.page import served_review
from vistax.pages.review.page import read_review
from vistax.server.journal import Change, identity
from vistax.server.questions import ReviewChange
from vistax.server.table import SharedTable

PAGE = Path("results/audit/review.html")
ACTIONS = (*IMAGE_ACTIONS, *CATEGORY_ACTIONS)  # the rows about new images are not the review's


class Review:
    """The questions are those of the offline page that the last run wrote."""

    def __init__(self, table: SharedTable, has_new_images: bool) -> None:
        self._table, self._has_new_images = table, has_new_images
        self._ids: dict[tuple[str, str], str] = {}  # what the page calls each path and digest

    def page(self) -> str:
        content = read_review(PAGE) if PAGE.exists() else {}
        if "table" not in content:  # a run is writing the page, or an earlier release wrote it
            raise UserError("There is no up-to-date review: run vistax train, and load this again.")
        table = content["table"]
        for key in ("inForce", "lost"):
            table[key] = [each for each in table[key] if each["row"]["action"] in ACTIONS]
        with self._table.turn():
            for image in content["images"]:
                image["link"] = None  # a served page cannot open a file
                self._ids[image["path"], image["digest"]] = image["id"]
            for each in (*table["lost"], *table["inForce"]):
                self._ids[each["row"]["path"], each["row"]["digest"]] = each["id"]
            present = self._present() | {"hasNewImages": self._has_new_images}
        return served_review(content, content.get("title", ""), present)

    def decide(self, asked: ReviewChange) -> dict[str, Any]:
        """Make the change, if the page knows the table as it is. Either way, say how it is now."""
        change = Change(list(map(_decision, asked.add)), list(map(_decision, asked.remove)))
        is_known = False

        def wanted(decisions: Sequence[Decision]) -> Change | None:
            nonlocal is_known
            is_known = _version(decisions) == asked.version
            return change if is_known and any(change) else None

        with self._table.turn():
            self._table.change(wanted)
            return self._present() | {"isMade": is_known}

    def _present(self) -> dict[str, Any]:
        rows = [each.cells() for each in _reviewed(self._table.decisions)]
        entries = [
            {"row": row, "id": self._ids.get((path, digest), digest or as_written(path))}
            for row in rows
            for path, digest in [(row["path"], row["digest"])]
        ]
        return {"entries": entries, "version": _version(self._table.decisions)}


def _reviewed(decisions: Sequence[Decision]) -> list[Decision]:
    return [each for each in decisions if each.action in ACTIONS]


def _version(decisions: Sequence[Decision]) -> int:
    rows = sorted((identity(each), *sorted(each.notes.items())) for each in _reviewed(decisions))
    return zlib.crc32(ascii(rows).encode())


def _decision(row: Mapping[str, str]) -> Decision:
    action, path, category, to, digest = (row.get(column, "").strip() for column in COLUMNS)
    notes = {heading: cell for heading, cell in row.items() if heading not in COLUMNS and cell}
    decision = Decision(action, path, category, to, digest, notes=notes)
    if fault := fault_of(decision):
        raise UserError(fault)
    return decision
