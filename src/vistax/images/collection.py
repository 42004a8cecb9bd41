"""The files of a collection, whichever way it is laid out."""

from collections.abc import Callable
from operator import itemgetter
from pathlib import Path

from vistax.errors import UserError, did_you_mean
from vistax.images.entry import Entry, Level
from vistax.images.folders import list_folder
from vistax.images.label_column import USUAL_COLUMN, LabelColumn
from vistax.images.label_files import label_files
from vistax.images.labels import list_tables
from vistax.images.suffixes import PICTURE_SUFFIXES, suffix_of

ARCHIVE_SUFFIXES = ("zip", "tar", "tgz", "gz", "bz2", "xz", "7z", "rar")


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
    tables, unlabelled = label_files(source, column != USUAL_COLUMN) if is_folder else ({}, [])
    if tables:
        entries = list_tables(tables, column, by_folder=True)
        entries += (Entry(p, "", "", reason="its folder has no label file") for p in unlabelled)
    elif is_folder:
        column.require_unset(source)
        entries = list(list_folder(source, keep, level))
    elif suffix_of(source) in ARCHIVE_SUFFIXES:
        raise UserError(f"images: {source!r} is an archive. Unpack it, and give the folder.")
    elif suffix_of(source) in PICTURE_SUFFIXES:
        raise UserError(
            f"images: {source!r} is a single picture. Give the folder that holds the categories."
        )
    else:
        entries = list_tables({source: ""}, column)
    if tables or not is_folder:
        entries = [entry for entry in entries if keep(entry.category)]
    return sorted(entries, key=itemgetter(1, 0, 2))


def _neighbours(path: Path) -> list[str]:
    try:
        return [other.name for other in path.parent.iterdir() if other.name != path.name]
    except OSError:
        return []
