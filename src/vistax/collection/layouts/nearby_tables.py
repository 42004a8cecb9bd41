"""Tables that lie among a collection's folders, and whether their labels are the folders'."""
# ruff: noqa: PTH118, PTH119, PTH120, PTH122, PTH123

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from vistax.collection.entry import PARTS, Entry, Level
from vistax.collection.files import JUNK_FOLDERS
from vistax.collection.layouts.locate import is_picture_name
from vistax.collection.suffixes import TABLES, WORKBOOKS, suffix_of
from vistax.errors import UserError
from vistax.tables.cells import stream_rows
from vistax.tables.headings import heading_word
from vistax.tables.label_cells import SeveralLabels, non_labels
from vistax.tables.labels import LabelRow, WhichColumn, read_labels
from vistax.tables.spelling import folded

# The search stays quick in a collection of any size: it is a sample of what lies near the root.
DEPTH, FOLDERS_PER_DEPTH, NAMES_PER_SUBFOLDER, MAX_TABLES = 3, 30, 5_000, 20
SAMPLE_BYTES, SAMPLE_ROWS = 2**16, 200
NAME_IN_TEXT = re.compile(r"""[^,;|\t"/\\\r\n]+""")


def nearby_files(root: str) -> Iterator[str]:
    """The files that are not pictures, in the root and in the first folders of each depth below."""
    folders = [root]
    for depth in range(DEPTH + 1):
        below: list[str] = []
        for folder in folders[:FOLDERS_PER_DEPTH]:
            try:
                with os.scandir(folder) as scan:
                    children = list(islice(scan, NAMES_PER_SUBFOLDER if depth else None))
                children = [child for child in children if not is_picture_name(child.name)]
                for child in sorted(children, key=lambda child: child.name):
                    if child.name.startswith((".", "~$")) or child.name.casefold() in JUNK_FOLDERS:
                        continue
                    if child.is_dir():
                        below.append(child.path)
                    elif child.is_file():
                        yield child.path
            except OSError:
                continue  # listing the images gives the reason
        # Among many categories, a folder such as annotations/ is not to be missed.
        folders = sorted(below, key=lambda path: not _is_for_tables(os.path.basename(path)))


def _is_for_tables(name: str) -> bool:
    return re.search("annot|label|meta|table|csv|split|list", name, re.IGNORECASE) is not None


def nearby_tables(root: str) -> list[str]:
    tables = [path for path in nearby_files(root) if suffix_of(path) in TABLES]
    tables.sort(key=lambda path: (suffix_of(path) in ("txt", "json"), path.count(os.sep)))
    return tables[:MAX_TABLES]


def tables_of_images(tables: Sequence[str], paths: Sequence[str]) -> list[str]:
    """The tables whose first rows name some of these images."""
    stems = set(map(_stem, paths)) if tables else set()
    # A file with the name of an image describes that image alone, as a list of its boxes does.
    own = (table for table in tables if _stem(os.path.splitext(table)[0]) not in stems)
    return [table for table in own if not stems.isdisjoint(map(_stem, _first_names(table)))]


def has_headings(table: str, *headings: str | None) -> bool:
    """Whether each of these, unless it is unset or a column's number, stands in the first rows."""
    words = set(map(heading_word, _first_names(table)))
    return all(name.isdecimal() or heading_word(name) in words for name in filter(None, headings))


def _stem(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] if is_picture_name(name) else name


def _first_names(table: str) -> list[str]:
    """Whatever could be an image's name in the first rows, however faulty the table is."""
    try:
        if suffix_of(table) in WORKBOOKS:
            rows = islice(stream_rows(table), SAMPLE_ROWS)
            text = "\n".join(cell for _, cells in rows for cell in cells)
        else:
            with open(table, "rb") as file:
                text = file.read(SAMPLE_BYTES).replace(b"\0", b"").decode(errors="replace")
    except (OSError, UserError):
        return []
    cells = [cell.strip("' ") for cell in NAME_IN_TEXT.findall(text)]
    return [name for cell in cells for name in (cell, cell.partition(" ")[0])]


def compare_with_folders(
    tables: Sequence[str], entries: Sequence[Entry], level: Level
) -> list[str]:
    """Stop if a table labels the images otherwise than their folders do.

    Gives a note if one lists the images, and its labels cannot be told.
    """
    images = [entry for entry in entries if entry.category] if tables else []
    unclear: list[str] = []
    if not (tables := tables_of_images(tables, [entry.path for entry in images])):
        return unclear
    index = _Index(images)
    for table in tables:
        try:
            conflicts = [_conflict(index.pairs(table, rows), level) for rows in _readings(table)]
        except SeveralLabels:
            conflicts = ["it gives some of them several labels"]
        except UserError:
            if any(map(is_picture_name, _first_names(table))):
                unclear.append(table)
            continue
        if conflicts and all(conflicts):
            raise UserError(
                f"{table!r} lists these images with other labels than their folders: "
                f"{conflicts[0]}. To use the table, set images to it. To use the folders, set "
                "label_column=folders."
            )
    return [
        f"{table!r} lists these images too, and is not used. If it holds the labels, set images "
        "to it."
        for table in unclear[:1]
    ]


def _readings(table: str) -> list[list[LabelRow]]:
    """The table's rows, once for each column that could hold its labels."""
    try:
        readings = [read_labels(table, is_picture_name, PARTS)]
    except WhichColumn as doubt:
        readings = [read_labels(table, is_picture_name, PARTS, name) for name in doubt.choices]
    # With no heading to go by, a column of serial numbers or of one size is not taken for labels.
    return [
        rows
        for rows, _, _, has_header in readings
        if has_header or 1 < len({row.label for row in rows}) <= len(rows) / 2
    ]


class _Index:
    """Finds the image that a row means, by its path or by as much of it as the row gives."""

    def __init__(self, images: Sequence[Entry]) -> None:
        self.size = len(images)
        self.by_path = {os.path.normpath(entry.path): entry for entry in images}
        self.by_stem: dict[str, list[Entry]] = {}
        for entry in images:
            self.by_stem.setdefault(_stem(entry.path), []).append(entry)

    def pairs(self, table: str, rows: Sequence[LabelRow]) -> list[tuple[LabelRow, Entry]]:
        """The labelled rows, each with its image."""
        missing, folder = non_labels(row.label for row in rows) | {""}, os.path.dirname(table)
        found = ((row, self._image(folder, row.path)) for row in rows if row.label not in missing)
        pairs = [(row, entry) for row, entry in found if entry]
        # A few bare numbers are more likely those of the classes than those of images.
        names_files = any(is_picture_name(row.path) for row in rows[:SAMPLE_ROWS])
        return pairs if names_files or 2 * len(pairs) > self.size else []

    def _image(self, folder: str, name: str) -> Entry | None:
        name = name.replace("\\", "/")
        if entry := self.by_path.get(os.path.normpath(os.path.join(folder, name))):
            return entry
        namesakes = self.by_stem.get(_stem(name), ())
        if len(namesakes) != 1:
            return None
        # A row that names a folder means the image in that folder, and no other of its name.
        own = name.removeprefix("./").split("/")[-2:-1]
        return namesakes[0] if own in ([], namesakes[0].path.split("/")[-2:-1]) else None


def _conflict(pairs: Sequence[tuple[LabelRow, Entry]], level: Level) -> str:
    """An example of disagreement; empty if the labels are the folders, under whatever names."""
    if level == "deepest":  # a label may well be a group above its category
        pairs = [pair for pair in pairs if pair[0].label not in pair[1].path.split("/")[:-2]]
    counts = Counter((row.label, entry.category) for row, entry in pairs)
    folders = {_plain(category) for _, category in counts}
    folder_of: dict[str, str] = {}
    label_of: dict[str, str] = {}
    agreeing = set()
    for (label, category), _ in counts.most_common():
        if _plain(label) in folders:
            agrees = _plain(label) == _plain(category)
        else:  # a number or another name for the folder, if it is that folder's alone
            agrees = folder_of.setdefault(label, category) == category
        if agrees and label_of.setdefault(category, _plain(label)) == _plain(label):
            agreeing.add((label, category))
    differing = [pair for pair in pairs if (pair[0].label, pair[1].category) not in agreeing]
    if not differing:
        return ""
    row, entry = differing[0]
    return (
        f"line {row.line} calls {row.path!r} {row.label!r}, and it lies in {entry.category!r}"
        + f" ({len(differing):,} rows differ)" * (len(differing) > 1)
    )


def _plain(name: str) -> str:
    return folded(name).casefold()
