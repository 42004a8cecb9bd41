"""The files of a collection, whichever way it is laid out."""

from collections.abc import Callable
from operator import itemgetter
from pathlib import Path

from vistax.collection.entry import OUTSIDE, Entry, Level, Listing
from vistax.collection.files import walk_pictures
from vistax.collection.layouts.camtrap import camtrap_tables, list_camtrap, refuse_media_folder
from vistax.collection.layouts.ecotaxa import ecotaxa_tables, is_ecotaxa, list_ecotaxa
from vistax.collection.layouts.folders import read_folder
from vistax.collection.layouts.label_column import USUAL_COLUMN, LabelColumn
from vistax.collection.layouts.label_files import label_files
from vistax.collection.layouts.labels import list_tables
from vistax.collection.layouts.nearby_tables import (
    compare_with_folders,
    has_headings,
    nearby_tables,
    tables_of_images,
)
from vistax.collection.layouts.packed import ARCHIVE_SUFFIXES, refuse_packed
from vistax.collection.suffixes import PICTURE_SUFFIXES, suffix_of
from vistax.errors import UserError, did_you_mean


def list_images(
    source: str,
    keep: Callable[[str], bool] = lambda category: True,
    column: LabelColumn = USUAL_COLUMN,
    level: Level = "top",
) -> list[Entry]:
    """The images of a folder or a label table, sorted by category and then by path.

    Only the folders of categories that `keep` accepts are walked. Pictures that belong to no
    category have the category "", so that they are reported instead of lost.
    """
    return read_collection(source, keep, column, level).entries


def read_collection(
    source: str, keep: Callable[[str], bool], column: LabelColumn, level: Level
) -> Listing:
    """As `list_images`, with the words that say where the labels came from."""
    path = Path(source)
    try:
        is_folder, exists = path.is_dir(), path.exists()
    except OSError as error:
        raise UserError(f"Cannot reach {source!r} ({error.strerror}): check the path.") from None
    if not source or not exists:
        raise UserError(
            f"images: {source!r} does not exist. Give a folder with one subfolder per category, "
            f"or a table of paths and labels.{did_you_mean(path.name, _neighbours(path))}"
        )
    if not is_folder:
        entries, origin = kept(_read_file(source, column), keep)
    elif column.asks_for_folders:
        entries, origin = read_folder(source, keep, level)
    else:
        entries, origin = _read_folder_or_its_tables(source, keep, column, level)
    return Listing(sorted(entries, key=itemgetter(1, 0, 2)), origin)


def _read_file(source: str, column: LabelColumn) -> Listing:
    if suffix_of(source) in ARCHIVE_SUFFIXES:
        raise UserError(f"images: {source!r} is an archive. Unpack it, and give the folder.")
    if suffix_of(source) in PICTURE_SUFFIXES:
        raise UserError(
            f"images: {source!r} is a single picture. Give the folder that holds the categories."
        )
    if package := camtrap_tables(source):
        return list_camtrap(package, column)
    if is_ecotaxa(source):
        return list_ecotaxa([source], column)
    return list_tables({source: ""}, column)


def _read_folder_or_its_tables(
    root: str, keep: Callable[[str], bool], column: LabelColumn, level: Level
) -> Listing:
    if package := camtrap_tables(root):
        return kept(list_camtrap(package, column), keep)
    nearby = nearby_tables(root)
    if any(map(is_ecotaxa, nearby)):
        return kept(list_ecotaxa(ecotaxa_tables(root), column), keep)
    tables, others = label_files(root, column != USUAL_COLUMN)
    if tables:
        listing = list_tables(tables, column, by_folder=True)
        reason = f"{OUTSIDE}: this folder has no label file"
        listing.entries.extend(Entry(path, reason=reason) for path in others)
        return kept(listing, keep)
    if column != USUAL_COLUMN:
        found = tables_of_images(nearby, list(walk_pictures(root)))
        if len(found) == 1 and has_headings(found[0], column.heading, column.group):
            return kept(list_tables({found[0]: ""}, column, by_folder=True), keep)
        column.require_unset(root)
    refuse_media_folder(root)
    try:
        entries, origin = read_folder(root, keep, level)
    except UserError:
        refuse_packed(root)
        raise
    notes = compare_with_folders(nearby, entries, level) if keep("") else []  # once, not by shard
    return Listing(entries, origin._replace(notes=notes))


def kept(listing: Listing, keep: Callable[[str], bool]) -> Listing:
    return listing._replace(entries=[entry for entry in listing.entries if keep(entry.category)])


def _neighbours(path: Path) -> list[str]:
    try:
        return [other.name for other in path.parent.iterdir() if other.name != path.name]
    except OSError:
        return []
