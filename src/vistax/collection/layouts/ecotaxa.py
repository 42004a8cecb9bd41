"""Read an EcoTaxa export: a table for each sample, or one for all, with a row for each image."""
# ruff: noqa: PTH118, PTH119, PTH123, PTH208

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from vistax.collection.entry import Entry, Listing, Origin
from vistax.collection.files import walk_folders
from vistax.collection.layouts.label_column import LabelColumn
from vistax.collection.layouts.labels import require_one_label, tables_in_words
from vistax.collection.layouts.locate import locate
from vistax.collection.suffixes import WORKBOOKS, suffix_of
from vistax.errors import UserError
from vistax.tables.cells import stream_rows
from vistax.tables.headings import chosen, heading_word, named
from vistax.tables.label_cells import is_missing
from vistax.tables.labels import TITLE_ROWS, LabelRow

FILE, OBJECT = "img_file_name", "object_id"
CATEGORY, STATUS = "object_annotation_category", "object_annotation_status"
TYPES = {"[t]", "[f]", ""}  # the row below the header says which columns are text
VALIDATED = ("validated", "v")
SUFFIXES = ("tsv", "csv", "txt")
HEADER_BYTES = 2**16


def is_ecotaxa(table: str) -> bool:
    """Whether one of the first rows is EcoTaxa's header, however faulty the rest is."""
    try:
        if suffix_of(table) in WORKBOOKS:
            top = ["".join(cells) for _, cells in islice(stream_rows(table), TITLE_ROWS)]
        elif suffix_of(table) in SUFFIXES:
            with open(table, "rb") as file:
                text = file.read(HEADER_BYTES).replace(b"\0", b"").decode(errors="replace")
            top = text.splitlines()[:TITLE_ROWS]
        else:
            return False
    except (OSError, UserError):
        return False
    return any(map(_is_header, top))


def _is_header(line: str) -> bool:
    letters = re.sub("[ _]", "", line.casefold())
    return heading_word(FILE) in letters and heading_word(CATEGORY) in letters


def ecotaxa_tables(root: str) -> list[str]:
    """All of an export's tables, at any depth."""
    folders = (path for path, found, _ in walk_folders(root, max_pictures=0) if found is not None)
    return [
        path
        for folder in folders
        for name in sorted(os.listdir(folder))
        if not name.startswith((".", "~$")) and is_ecotaxa(path := os.path.join(folder, name))
    ]


def list_ecotaxa(tables: Sequence[str], column: LabelColumn) -> Listing:
    """Only a validated category is a label. The images of one object form a group."""
    by_path: dict[str, tuple[Entry, str]] = {}
    for table in tables:  # one may be a copy of another, which was saved from a spreadsheet
        for entry in _entries(table, column):
            first, source = by_path.setdefault(entry.path, (entry, table))
            if source != table and first.category != entry.category:
                raise UserError(
                    f"{source!r} and {table!r} disagree about {entry.path!r}. Set images to one "
                    "of these tables, or move the other away."
                )
            if entry.category and not first.category:
                by_path[entry.path] = entry, table
    entries = [entry for entry, _ in by_path.values()]
    groups = column.group_words() or "the images of one object" * any(e.group for e in entries)
    labels = (
        f"the column {column.heading or CATEGORY!r} of EcoTaxa's {tables_in_words(tables)}, "
        "for the objects that are validated"
    )
    return Listing(entries, Origin(labels, groups=groups))


def _entries(table: str, column: LabelColumn) -> Iterator[Entry]:
    lines = stream_rows(table)  # an export has some hundred columns, of which four are kept
    header = next(row for row in lines if _is_header("".join(row[1])))
    places = [
        chosen(table, header, "the column", FILE),
        chosen(table, header, "label_column", column.heading or CATEGORY),
        chosen(table, header, "group_column", column.group) or named(header[1], OBJECT),
        named(header[1], STATUS),
    ]
    rows, statuses = [], []
    for line, cells in lines:
        if cells != header[1]:
            path, label, group, status = (
                "".join(cells[i[0] : i[0] + 1]) if i else "" for i in places
            )
            if path not in TYPES:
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
