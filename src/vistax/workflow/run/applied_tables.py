"""Which table of corrections a run applies, and the copies that it keeps of those it has applied.

No run writes to the user's own table.
"""

import re
import time
from pathlib import Path

from vistax.collection.correcting.decisions import Decision, DecisionTable
from vistax.collection.correcting.table_record import TableRecord, combined, includes
from vistax.errors import UserError
from vistax.workflow.handover import CORRECTIONS
from vistax.workflow.run.provenance import write_whole

KEPT = Path("results/applied_corrections")
# What browsers and file managers add to a name that is taken: " (1)", "(1)", "-1" or " 2".
NUMBERING = r"(?: ?\(\d+\)|[- ]\d+)+"


def is_numbered_copy(path: Path, table: Path) -> bool:
    name = re.escape(table.stem) + NUMBERING + r"\.tsv"
    return path.parent == table.parent and re.fullmatch(name, path.name) is not None


def usual_name(table: str | None) -> str | None:
    """Where the next save belongs, though the one in force has a number in its name."""
    return CORRECTIONS if table and is_numbered_copy(Path(table), Path(CORRECTIONS)) else table


def latest_save(table: str) -> str | None:
    """The table, or a later save that lies beside it under a name such as `corrections (1).tsv`.

    None if there is neither. A save that a later one has replaced in some run never comes back.
    """
    usual = Path(table)
    found = {table: DecisionTable.read(usual)} if usual.is_file() else {}
    copies = [path for path in sorted(usual.parent.glob("*.tsv")) if is_numbered_copy(path, usual)]
    copies = [path for path in copies if _record_in(path).saved]
    if not copies:
        return table if found else None
    applied = [DecisionTable.read(path) for path in _kept_files()]
    seen = combined(each.record.changes for each in applied)
    for path in copies:
        own = DecisionTable.read(path)
        is_in_force = applied and own.record == applied[-1].record
        if is_in_force or not includes(seen, own.record.changes):
            found[str(path)] = own
    if not found:
        return None

    def order(name: str) -> tuple[bool, int]:
        changes = found[name].record.changes
        return not includes(seen, changes), sum(changes.values())

    latest = max(found, key=order)  # of equals, the one with the usual name
    known = {found[latest].record.parent, found[latest].checksum()}
    known |= {each.checksum() for each in applied}
    for name, other in found.items():
        if other.checksum() not in known and not found[latest].descends_from(other):
            raise UserError(
                f"{Path(name).absolute()} has decisions or edits that {Path(latest).name!r} beside "
                f"it lacks. Put the rows that you want into {usual.name}, and remove the other."
            )
    return latest


def changes_applied(table: DecisionTable) -> dict[str, int]:
    """The browsers' changes that this table or an earlier one took up, even if it has gone."""
    return combined(each.changes for each in [table.record, *map(_record_in, _kept_files())])


def keep_copy(table: DecisionTable) -> bool:
    """Keep the table that is being applied, unless it is the one that was applied last.

    Returns whether it is new. A table that has gone is kept as an empty one.
    """
    files = _kept_files()
    last = files[-1].read_bytes().decode() if files else DecisionTable().text()
    if table.text() == last:
        return False
    number = int(files[-1].name.partition("_")[0]) + 1 if files else 1
    write_whole(KEPT / f"{number:05}_{time.strftime('%Y-%m-%d')}.tsv", table.text())
    return True


def vanished(table: DecisionTable) -> tuple[Path | None, list[Decision], bool]:
    """After `keep_copy`: the copy of the table before this one, its decisions that are no longer in
    force, and whether that is because this one was saved from a page that never knew of them."""
    files = _kept_files()
    if len(files) < 2:
        return None, [], False
    before = DecisionTable.read(files[-2])
    is_new_save = bool(table.record.saved) and table.record != before.record
    unaware = is_new_save and not table.descends_from(before)
    # Where the user knew of a decision, another about the same subject has taken its place.
    identity = (lambda each: each[:4]) if unaware else (lambda each: each.subject)
    present = set(map(identity, table.decisions))
    return files[-2], [each for each in before.decisions if identity(each) not in present], unaware


def _record_in(path: Path) -> TableRecord:
    with path.open(encoding="utf-8", errors="replace") as file:
        return TableRecord.among([file.readline()])


def _kept_files() -> list[Path]:
    return sorted(KEPT.glob("[0-9][0-9][0-9][0-9][0-9]_*.tsv"))
