"""The table of corrections, shared with editors, other servers and a running workflow.

It is only ever replaced whole, so a reader or a kill at any moment finds every row of it.
"""

import logging
import os
import re
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from vistax.collection.correcting.corrections import Corrections
from vistax.collection.correcting.decisions import COLUMNS, Decision, DecisionTable
from vistax.collection.correcting.table_record import TableRecord
from vistax.errors import UserError
from vistax.server.journal import Change, Journal, identity, journal_of
from vistax.tables.tsv import format_row

log = logging.getLogger(__name__)
WRITER = "label"  # the server's name among the changes in a table's record
SETTLING_SECONDS = 0.3  # an editor that writes in place is given this long to finish


class SharedTable:
    """`decisions` is what the file held when it was last read or written."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if self.path.suffix.lower() != ".tsv":
            raise UserError(
                f"Labels are added only to a TSV file: save {path} as {self.path.stem}.tsv, with "
                "tabs between the cells, and name that in the setting corrections."
            )
        self._file = self.path.resolve()  # a link stays a link
        if not self._file.parent.is_dir():
            raise UserError(f"The folder of {path} does not exist: check the setting corrections.")
        self._lock = FileLock(self._hidden("lock"))
        self._journal = Journal(journal_of(self.path))
        if not self._file.exists():  # the user starts afresh
            self._journal.path.unlink(missing_ok=True)
        self.decisions: Sequence[Decision] = []
        self.edition = 0  # goes up each time that `decisions` is read or changed
        self.in_use = threading.Lock()  # by one of this server's threads
        self.restored = 0  # rows put back so far, after saves from an out-of-date copy
        self._record, self._number = TableRecord(), 0
        self._version: object = "unread"
        self._rows: tuple[list[str], str] | None = None  # the columns, and the text of all rows
        self.refresh()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Sole use of the table, as it now is on disk."""
        with self.in_use:
            self.refresh()
            yield

    def refresh(self) -> None:
        """Take up what others have written. A table that cannot be read raises `UserError`."""
        if self._version != self._version_on_disk():
            self.change(lambda decisions: None)

    def change(self, wanted: Callable[[Sequence[Decision]], Change | None]) -> None:
        """Make the change that is wanted of the rows as they are now. It is on disk on return."""
        with self._lock:
            while True:  # again, if an editor saves in the meantime
                if self._version != self._version_on_disk() and not self._read():
                    continue
                change = wanted(self.decisions)
                if change is None or self._write(change):
                    return

    def _read(self) -> bool:
        version = self._version_on_disk()
        if version and abs(time.time() - version[0] / 1e9) < SETTLING_SECONDS:
            time.sleep(SETTLING_SECONDS)
            if version != self._version_on_disk():
                return False
        table = DecisionTable.read(self.path if version else None)
        Corrections(table.decisions, str(self.path))  # which refuses contradictions
        journal = list(self._journal.changes())
        self.decisions, self._version, self._rows = table.decisions, version, None
        self._number = max([table.record.changes.get(WRITER, 0), *(k for k, _ in journal)])
        is_edited = table.checksum() != table.record.saved
        self._record = table.record._replace(parent=table.checksum()) if is_edited else table.record
        self.edition += 1
        missed = self._missed_by(table, journal) if version else []
        return not missed or self._restore(missed)

    def _missed_by(self, table: DecisionTable, journal: list[tuple[int, Change]]) -> list[Change]:
        """The changes that were made after the copy that this table was saved from."""
        if WRITER in table.record.changes:
            return [change for k, change in journal if k > table.record.changes[WRITER]]
        if table.record.saved:  # by a review page from before the first change
            return [change for _, change in journal]
        # Either that copy is from before the first change, or the record's column was deleted.
        present = set(map(identity, table.decisions))
        knows_some = any(identity(row) in present for _, change in journal for row in change.add)
        return [] if knows_some else [change for _, change in journal]

    def _restore(self, missed: list[Change]) -> bool:
        decisions = self.decisions
        for change in missed:
            decisions = change.applied_to(decisions)
        if not self._replace(decisions, self._number):
            return False
        self.restored += sum(len(change.add) + len(change.remove) for change in missed)
        log.warning(
            "%s was saved from an older copy, so what vistax label had added since is put back. "
            "If you meant to go back, first stop vistax label and delete %s.",
            *(self.path, self._journal.path),
        )
        return True

    def _write(self, change: Change) -> bool:
        for cell in (cell for row in change.add for cell in row.cells().values()):
            if "\t" in cell and re.search("[\r\n]", cell):  # it would be read as two rows
                raise UserError(f"{cell!r} has both a tab and a line break: rename it.")
        decisions = change.applied_to(self.decisions)
        if any(not each.path for each in (*change.add, *change.remove)):
            Corrections(decisions, str(self.path))  # which refuses renamings in a circle
        if not self._replace(decisions, self._number + 1, () if change.remove else change.add):
            return False
        try:
            self._journal.append(self._number, change)
        except OSError as error:  # the change itself is saved
            log.warning("Cannot write %s: %s.", self._journal.path, error.strerror)
        return True

    def _replace(
        self, decisions: Sequence[Decision], number: int, appended: Sequence[Decision] = ()
    ) -> bool:
        """False, with nothing written, if the file is no longer the one that was read."""
        columns, body = self._rows or ([], "")
        if appended and columns and all(set(each.notes) <= set(columns) for each in appended):
            body += _text_of(appended, columns)
        else:
            columns = list(dict.fromkeys([*COLUMNS, *(k for row in decisions for k in row.notes)]))
            body = _text_of(decisions, columns)
        changes = {**self._record.changes, WRITER: number}
        record = TableRecord(DecisionTable(decisions).checksum(), self._record.parent, changes)
        draft = self._hidden("draft")
        try:
            with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                file.writelines([format_row([*columns, record.heading()]), body])
                file.flush()
                os.fsync(file.fileno())
            if self._version != self._version_on_disk():
                return False
            if self._version:
                shutil.copymode(self._file, draft)
            version = _version_of(draft)
            draft.replace(self._file)
        finally:
            draft.unlink(missing_ok=True)
        _flush_folder(self._file.parent)
        self.decisions, self._rows, self._version = decisions, (columns, body), version
        self._record, self._number, self.edition = record, number, self.edition + 1
        return True

    def _version_on_disk(self) -> tuple[int, int, int] | None:
        return _version_of(self._file)

    def _hidden(self, suffix: str) -> Path:
        return self._file.with_name(f".{self._file.name}.{suffix}")


def _text_of(decisions: Sequence[Decision], columns: Sequence[str]) -> str:
    """With an empty last cell, under the record."""
    return "".join(format_row([*map(each.cells().get, columns), ""]) for each in decisions)


def _version_of(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _flush_folder(folder: Path) -> None:
    """So that a renaming in it outlasts a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
