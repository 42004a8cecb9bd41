"""Read an EcoTaxa export: a table for each sample, or one for all, with a row for each image."""
# ruff: noqa: PTH118, PTH119, PTH123, PTH208

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from vistax.errors import UserError
from vistax.images.entry import Entry, Listing, Origin
from vistax.images.files import walk_folders
from vistax.images.label_column import LabelColumn
from vistax.images.labels import require_one_label, tables_in_words
from vistax.images.locate import locate
from vistax.images.suffixes import suffix_of
from vistax.tables.cells import stream_rows
from vistax.tables.headings import chosen, named
from vistax.tables.label_cells import is_missing
from vistax.tables.labels import LabelRow

FILE, OBJECT = "img_file_name", "object_id"
CATEGORY, STATUS = "object_annotation_category", "object_annotation_status"
TYPES = {"[t]", "[f]", ""}  # the row below the header says which columns are text
VALIDATED = ("validated", "v")
SUFFIXES = ("tsv", "csv", "txt")
HEADER_BYTES = 2**16


def is_ecotaxa(table: str) -> bool:
    if suffix_of(table) not in SUFFIXES:
        return False
    try:
        with open(table, "rb") as file:
            header = file.readline(HEADER_BYTES).replace(b"\0", b"")
    except OSError:
        return False
    return FILE.encode() in header and CATEGORY.encode() in header


def ecotaxa_tables(root: str) -> list[str]:
    """All of an export's tables, at any depth."""
    folders = (path for path, found, _ in walk_folders(root, max_pictures=0) if found is not None)
    return [
        path
        for folder in folders
        for name in sorted(os.listdir(folder))
        if not name.startswith(".") and is_ecotaxa(path := os.path.join(folder, name))
    ]


def list_ecotaxa(tables: Sequence[str], column: LabelColumn) -> Listing:
    """Only a validated category is a label. The images of one object form a group."""
    entries = [entry for table in tables for entry in _entries(table, column)]
    groups = column.group_words() or "the images of one object" * any(e.group for e in entries)
    labels = (
        f"the column {column.heading or CATEGORY!r} of EcoTaxa's {tables_in_words(tables)}, "
        "for the objects that are validated"
    )
    return Listing(entries, Origin(labels, groups=groups))


def _entries(table: str, column: LabelColumn) -> Iterator[Entry]:
    lines = stream_rows(table)  # an export has some hundred columns, of which four are kept
    header = next(lines)
    places = [
        chosen(table, header, "the column", FILE),
        chosen(table, header, "label_column", column.heading or CATEGORY),
        chosen(table, header, "group_column", column.group) or named(header[1], OBJECT),
        named(header[1], STATUS),
    ]
    rows, statuses = [], []
    for line, cells in lines:
        if cells != header[1] and not TYPES.issuperset(cells):
            path, label, group, status = (
                "".join(cells[i[0] : i[0] + 1]) if i else "" for i in places
            )
            if path:
                label = "" if is_missing(label) else label
                rows.append(LabelRow(line, path, label, "", group))
                statuses.append(status.casefold() if places[3] else VALIDATED[0])
    if not rows:
        return
    if not column.group:  # two samples may number their objects alike
        times, sample = Counter(row.group for row in rows), os.path.basename(table)
        several = {name: f"{sample} {name}" for name in times if name and times[name] > 1}
        rows = [row._replace(group=several.get(row.group, "")) for row in rows]
    try:
        paths = locate(table, rows)
    except UserError as error:
        raise UserError(f"{error} Or export from EcoTaxa again, with the images.") from None
    labelled = []
    for row, path, status in zip(rows, paths, statuses, strict=True):
        if row.label and status in VALIDATED:
            category = column.category(row.label, f"{table}, line {row.line}")
            labelled.append(row._replace(path=path, label=category))
            yield Entry(path, category, "", row.group)
        else:
            is_guess = row.label and status
            why = f"its category is {status}, and not validated" if is_guess else "not classified"
            yield Entry.without_label(path, why, group=row.group)
    require_one_label(table, labelled, {row.label: row.label for row in labelled})
