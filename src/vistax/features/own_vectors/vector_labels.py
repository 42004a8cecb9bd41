"""The labels of a user's own vectors, by which the rows stand in for a collection of images."""

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from vistax.collection.entry import PARTS, UNUSED, Entry
from vistax.collection.layouts.labels import split_roles
from vistax.collection.sharing import shard_of
from vistax.collection.survey import Selection
from vistax.errors import UserError
from vistax.features.own_vectors.label_join import Columns, column_of_names, joined
from vistax.features.own_vectors.vector_file import (
    TORCH_SUFFIXES,
    VectorFile,
    as_text,
    open_vectors,
    read_arrays,
    row_names,
)
from vistax.tables.cells import Row, read_lines, read_rows
from vistax.tables.headings import headed
from vistax.tables.label_cells import non_labels
from vistax.tables.labels import below_header
from vistax.tables.numerals import is_number
from vistax.tables.spelling import usual_spellings


def open_labelled(vectors: str, labels: str | None, group: str | None = None) -> VectorFile:
    """What a file of labels says replaces what the vectors' own file does. Where both have names,
    rows are joined by them; otherwise they are taken in order.

    `group` is the setting group_column: a column of that file, or else an array of the `.npz`.
    """
    file = open_vectors(vectors)
    arrays = read_arrays(vectors, [group]) if group else {}
    columns = {"groups": as_text(vectors, "groups", *arrays.values())} if arrays else {}
    if labels is not None:
        names = file.columns.get("names")
        found = _read_labels(labels, None if arrays else group, names, lambda: len(file.vectors()))
        columns |= joined(labels, found, names) if names and "names" in found else found
    if group and "groups" not in columns:
        raise UserError(
            f"group_column={group!r} is no array of {vectors}, and no filled column of a table of "
            "labels: add it to either, or unset group_column."
        )
    return file._replace(columns={**file.columns, **columns})


def entries(file: VectorFile, rows: int) -> list[Entry]:
    """The name, category, role and group of each row."""
    names = row_names(file, rows)
    if "labels" not in file.columns:
        raise UserError(
            f"{file.path} has no labels: set labels to a file with one for each row, or save "
            "both with numpy.savez(path, vectors=..., labels=...)."
        )
    labels = file.columns["labels"]
    if (row := next((k for k, label in enumerate(labels) if not label.strip()), None)) is not None:
        raise UserError(f"{file.path}: row {row} (counting from 0) has no label. Give it one.")
    words, groups = (file.columns.get(kind, [""] * rows) for kind in ("split", "groups"))
    spelling, missing = usual_spellings(labels), non_labels(labels)
    roles = split_roles(file.path, list(enumerate(words, 1)))
    return [
        Entry.without_label(name, f"its label is {label!r}", roles.get(word, ""), group)
        if label in missing
        else Entry(name, spelling[label], roles[word], group)
        if word in roles
        else Entry(name, reason=UNUSED)
        for name, label, word, group in zip(names, labels, words, groups, strict=True)
    ]


def list_rows(
    file: VectorFile, selection: Selection, shard: int, shards: int
) -> Iterator[dict[str, str]]:
    """One shard's rows, as if screened. Equal vectors may be of different images, so all stay."""
    for row, entry in enumerate(entries(file, len(file.columns["labels"]))):
        if selection.keeps(entry.category) and shard_of(entry.category, shards) == shard:
            yield {**entry._asdict(), "digest": str(row)}


def _read_labels(
    path: str, group: str | None, names: Sequence[str] | None, count: Callable[[], int]
) -> Columns:
    """The columns of a file of labels. `names` are the vectors' own, and `count` counts them."""
    suffix = Path(path).suffix.lower()
    if suffix in (".npy", ".npz", *TORCH_SUFFIXES):
        arrays = read_arrays(path, ["labels", "vectors", "names"])
        own = {"names": as_text(path, "names", arrays.pop("names"))} if "names" in arrays else {}
        if not arrays:
            raise UserError(f"{path} has no array named labels: save them under that name.")
        return {"labels": as_text(path, "labels", next(iter(arrays.values())))} | own
    rows = read_rows(path)
    if not (columns := _headed_columns(path, rows, group)):
        return {"labels": _bare_labels(path, rows, count)}
    if names and not set(names) <= set(columns.get("names", ())):
        cells = zip_longest(*(row for _, row in rows[1:]), fillvalue="")
        others = (each for each in map(list, cells) if each != columns["labels"])
        if found := column_of_names(path, others, names):
            columns["names"] = found
    return columns


def _headed_columns(path: str, rows: list[Row], group: str | None) -> Columns:
    """Those of a table with a header and several columns; none for any other file."""
    header, *body = rows
    label = "label" if "label" in map(str.casefold, header[1]) else None
    found = header[1][1:] and below_header(path, header, body, None, PARTS, label, group)
    if found and found.rows:
        _, names, labels, split, groups = map(list, zip(*found.rows, strict=True))
        optional = {"names": names, "split": split, "groups": groups}
        return {"labels": labels} | {kind: cells for kind, cells in optional.items() if any(cells)}
    if len(header[1]) == 2 and not header[1][0]:  # a pandas Series, with its index
        return {"labels": [cells[-1] if cells[1:] else "" for _, cells in body]}
    return {}


def _bare_labels(path: str, rows: list[Row], count: Callable[[], int]) -> list[str]:
    """One on each line, perhaps under a heading."""
    suffix = Path(path).suffix.lower()
    if suffix == ".txt":  # whole lines, since a label may hold a comma
        labels = list(read_lines(path).values())
    elif max(len(cells) for _, cells in rows) > 1:
        raise UserError(f"{path} has several columns, and none headed label: add a header.")
    else:
        labels = [cells[0] for _, cells in rows]
    # pandas heads a Series that has no name with 0, which may also be the first of the labels.
    first, others = labels[0], set(labels[1:])
    if first not in others and (
        headed([first], "label") or (first == "0" and not all(map(is_number, others)))
    ):
        return labels[1:]
    has_heading = (first == "0" or first not in others) and len(labels) == count() + 1
    return labels[has_heading:]
