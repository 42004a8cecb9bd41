"""The table of corrections, in which each row is one decision about an image or a category."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vistax.collection.correcting.table_record import TableRecord, checksum, includes
from vistax.errors import UserError, did_you_mean
from vistax.tables.cells import read_rows
from vistax.tables.tsv import format_row

COLUMNS = ("action", "path", "category", "to", "digest")
# `drop_copy` leaves a picture out of one category, and spares identical files in the others.
DROPPING_ACTIONS = ("drop", "drop_copy")
IMAGE_ACTIONS = ("keep", "relabel", *DROPPING_ACTIONS)
RENAMING_ACTIONS = ("merge", "rename")
# `apart` changes nothing: like `keep`, it records that a question has been answered.
CATEGORY_ACTIONS = (*RENAMING_ACTIONS, "apart")
# About an image that is not in the collection: it is of the category `to`, or it is not.
NEW_IMAGE_ACTIONS = ("label", "reject")
DIGEST_PREFIX = "sha256:"  # a spreadsheet would take some bare digests for numbers


class Decision(NamedTuple):
    action: str
    path: str  # of an image, within its collection; of a new one, from the working directory
    category: str  # the one to merge or rename; for an image, where the collection filed it
    to: str
    digest: str  # of the image's content, with its prefix
    line: int = 0
    notes: Mapping[str, str] = {}  # the cells of the user's own columns, by heading

    @property
    def concerns_image(self) -> bool:
        return self.action in IMAGE_ACTIONS

    @property
    def concerns_new_image(self) -> bool:
        return self.action in NEW_IMAGE_ACTIONS

    @property
    def subject(self) -> tuple[str, ...]:
        """What it is about: an image, a category, or a pair of categories."""
        if self.concerns_new_image:
            rejected = self.to if self.action == "reject" else ""
            return self.action, self.notes.get("source", ""), self.path, rejected
        if self.concerns_image:
            return "image", self.path or self.digest
        if self.action == "apart":
            return "pair", *sorted((self.category, self.to))
        return "category", self.category

    def cells(self) -> dict[str, str]:
        return {**{column: getattr(self, column) for column in COLUMNS}, **self.notes}


class DecisionTable(NamedTuple):
    decisions: Sequence[Decision] = ()
    record: TableRecord = TableRecord()

    @classmethod
    def read(cls, path: str | Path | None) -> "DecisionTable":
        if not path:
            return cls()
        (_, header), *body = read_rows(path)
        return cls(_decisions(header, body, path), TableRecord.among(header))

    def checksum(self) -> str:
        return checksum((d.action, d.path, d.category, d.to) for d in self.decisions)

    def descends_from(self, other: "DecisionTable") -> bool:
        """Whether the page that saved this table knew of all that is in the other."""
        is_unedited = other.checksum() == other.record.saved
        return other.checksum() == self.record.parent or (
            is_unedited and includes(self.record.changes, other.record.changes)
        )

    def text(self) -> str:
        """As a TSV file."""
        rows = [each.cells() for each in self.decisions]
        columns = list(dict.fromkeys([*COLUMNS, *(column for row in rows for column in row)]))
        columns += filter(None, [self.record.heading()])
        return "".join(map(format_row, [columns, *(map(row.get, columns) for row in rows)]))


class TableHistory(NamedTuple):
    """What the runs so far know of the table in force."""

    checksum: str = "00000000"  # of its file
    applied: Mapping[str, int] = {}  # the browsers' changes that it or an earlier table took up
    lost: Sequence[Decision] = ()  # decisions that it lacks because its page was out of date


def read_decisions(path: str | Path) -> list[Decision]:
    return list(DecisionTable.read(path).decisions)


def has_labels(path: Path) -> bool:
    """Whether a table is there, can be read, and labels any new image."""
    try:
        return path.is_file() and any(each.action == "label" for each in read_decisions(path))
    except (UserError, OSError):
        return False


def _decisions(
    header: list[str], body: list[tuple[int, list[str]]], path: str | Path
) -> list[Decision]:
    """Columns may come in any order, and those that no row needs may be missing."""
    headings = [cell.casefold() if cell.casefold() in COLUMNS else cell for cell in header]
    if "action" not in headings or any(headings.count(name) > 1 for name in COLUMNS):
        raise UserError(
            f"{path} is not a table of corrections: its first row must name the columns "
            f"{', '.join(COLUMNS)}, once each."
        )
    # A note under the record is one without a heading, since the next save has another record.
    headings = ["" if TableRecord.among([heading]).saved else heading for heading in headings]
    decisions = []
    for line, cells in body:
        # A note may stand in a column that has no heading.
        unheaded = [""] * (len(cells) - len(headings))
        keys = [heading or f"column {k}" for k, heading in enumerate(headings + unheaded, 1)]
        row = dict(zip(keys, cells, strict=False))
        action, image, category, to, digest = (row.pop(name, "") for name in COLUMNS)
        if digest:
            digest = DIGEST_PREFIX + digest.lower().removeprefix(DIGEST_PREFIX)
        notes = {heading: cell for heading, cell in row.items() if cell}
        decision = Decision(action.casefold(), image, category, to, digest, line, notes)
        if fault := fault_of(decision):
            raise UserError(f"{path}, line {line}: {fault}")
        decisions.append(decision)
    return decisions


def fault_of(decision: Decision) -> str:
    action, actions = decision.action, (*IMAGE_ACTIONS, *CATEGORY_ACTIONS, *NEW_IMAGE_ACTIONS)
    if action not in actions:
        advice = did_you_mean(action, actions) or f" Write one of {', '.join(actions)}."
        return f"{action!r} is not an action.{advice}"
    if decision.concerns_new_image:
        return _new_image_fault(decision)
    if decision.concerns_image and not (decision.path or decision.digest):
        whole = "To leave a category out, set exclude." if action == "drop" else ""
        return f"{action} is for one image: fill in its path. {whole}".strip()
    if not decision.concerns_image and decision.path:
        return f"{action} is for whole categories: empty the path, or write relabel for one image."
    if not decision.concerns_image and not decision.category:
        return f"{action} needs a category: fill in that column."
    if action == "drop_copy" and not decision.category:
        return "drop_copy needs the category that the copy is filed under: fill in that column."
    if action not in ("keep", *DROPPING_ACTIONS) and not decision.to:
        return f"{action} needs a category in the column `to`: fill it in."
    if action == "keep" and decision.to not in ("", decision.category):
        return f"keep leaves the label as it is: empty `to`, or write relabel for {decision.to!r}."
    return ""


def _new_image_fault(decision: Decision) -> str:
    if not decision.path:
        return f"{decision.action} is for one new image: fill in its path."
    if not decision.to and (decision.action == "reject" or decision.category):
        return f"{decision.action} needs a category in the column `to`: fill it in."
    return ""
