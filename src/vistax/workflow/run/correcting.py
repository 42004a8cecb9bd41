"""The corrections, as the jobs that read the screened files apply them."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from vistax.collection.correcting.corrections import Corrected, Corrections, Screened
from vistax.collection.correcting.decisions import COLUMNS, DecisionTable, TableHistory
from vistax.collection.entry import CONFIRMED
from vistax.collection.inventory import Row
from vistax.collection.survey import Selection
from vistax.features.options import VectorSource
from vistax.tables import read_table, write_table
from vistax.tables.spelling import listed
from vistax.workflow.run.applied_tables import changes_applied, keep_copy, vanished

log = logging.getLogger("vistax.corrections")


class Correcting(TypedDict):
    file: str | None
    decisions: str  # a digest, so that saving the same decisions again reruns nothing
    root: str | None  # where the images' paths start; None for vectors alone
    vectors: VectorSource | None  # where they stand in for images
    exclude: list[str]
    clutter: str | None


def read_screened(shards: Sequence[str], settings: Correcting | None) -> Screened:
    rows = [row for shard in shards for row in read_table(shard)]
    if settings is None:
        return Screened(rows, [], Corrections(), Corrected(rows, {}, [], []))
    vectors, corrections = settings["vectors"], Corrections.read(settings["file"])
    digests = _vector_digests(rows, vectors) if vectors else [row["digest"] for row in rows]
    keeps = Selection(tuple(settings["exclude"]), settings["clutter"]).keeps
    return Screened.of(rows, digests, corrections, settings["root"], keeps)


def _vector_digests(rows: Sequence[Row], source: VectorSource) -> list[str]:
    """A row that has a name is known by it, whatever encoder its vector next comes from. A row
    that has only a number is known by its vector, in case the rows are reordered."""
    from vistax.features.own_vectors.confirmed_rows import vector_digests
    from vistax.features.own_vectors.vector_file import open_vectors

    own = [row for row in rows if row["role"] != CONFIRMED]  # the confirmed rows come last
    if any(row["path"] != f"row{row['digest']}" for row in own):
        return [""] * len(rows)
    vectors = open_vectors(source["path"]).vectors()
    digests = vector_digests(vectors[int(row["digest"])] for row in own)
    return digests + [""] * (len(rows) - len(own))


def note_applied(file: str | None) -> DecisionTable:
    """Keep a copy of the table, and say if decisions that were in force are no longer in it."""
    table = DecisionTable.read(file)
    if keep_copy(table):
        before, gone, unaware = vanished(table)
        if gone:
            cause = f"They are not in {file}." if file else "This run has no table of corrections."
            if unaware:
                cause = (
                    f"{file} was saved from a page that did not know of them. The review page "
                    "offers to restore them, under Decisions."
                )
            log.warning(
                "Decisions that are no longer in force: %d (%s). %s The table that was applied "
                "before is kept as %s.",
                len(gone),
                listed(
                    [" ".join(filter(None, (d.action, d.path or d.category, d.to))) for d in gone],
                    3,
                ),
                cause,
                before,
            )
    return table


def table_history(file: str | None) -> TableHistory:
    """For the review page. A save that changes no decision reruns no job but the page's."""
    table = note_applied(file)
    _, gone, unaware = vanished(table)
    return TableHistory(table.checksum(), changes_applied(table), gone if unaware else ())


def report(screened: Screened, table: str | Path) -> None:
    """Write the decisions that match nothing, and say what the user may not expect."""
    file, corrected = screened.corrections.file, screened.corrected
    note_applied(file)
    rows = [
        {"line": each.line, **each.cells(), "problem": why} for each, why in corrected.unmatched
    ]
    write_table(table, rows, ["line", *COLUMNS, "problem"])
    if rows:
        log.warning(
            "Rows of %s that match nothing, and were not applied: %d of %d (see "
            "results/unmatched_corrections.tsv).",
            *(file, len(rows), len(screened.corrections.decisions)),
        )
    if corrected.new_categories:
        log.warning("New categories in %s: %s.", file, listed(corrected.new_categories))
