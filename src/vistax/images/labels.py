"""List a collection that is described by tables of paths and labels."""
# ruff: noqa: PTH113, PTH119, PTH120

import os
from collections.abc import Iterator, Mapping

from vistax.errors import UserError, did_you_mean
from vistax.images.entry import PARTS, Entry
from vistax.images.label_column import LabelColumn
from vistax.images.locate import is_picture_name, locate, part_named
from vistax.tables.labels import LabelRow, read_labels
from vistax.tables.spelling import usual_spellings

ROBOFLOW_UNLABELLED = ("_classes.csv", "Unlabeled")  # the file, and a column that is no category


def list_tables(
    tables: Mapping[str, str], column: LabelColumn, by_folder: bool = False
) -> list[Entry]:
    """The entries of all rows. Files that are missing are listed too, and skipped later.

    Each table comes with the part of a split that it describes, or "". With `by_folder`, a table
    that has no split column takes the split from its paths, if they are in train/, test/ and so on.
    """
    rows: list[LabelRow] = []
    for table, part in tables.items():
        own = read_labels(table, is_picture_name, PARTS, column.heading, column.group)
        if by_folder and not any(row.split for row in own):
            parts = [part or part_named(os.path.dirname(row.path)) for row in own]
            if all(parts) and (len(tables) > 1 or len(set(parts)) > 1):
                own = [row._replace(split=word) for row, word in zip(own, parts, strict=True)]
        rows += _located(table, own, column)
    roles = split_roles(" and ".join(tables), [(row.line, row.split) for row in rows])
    spelling = usual_spellings(row.label for row in rows)
    return [
        Entry(row.path, spelling[row.label], roles[row.split], row.group)
        if row.label and row.split in roles
        else Entry(row.path, "", "", reason="" if row.label else "marked as unlabelled")
        for row in rows
    ]


def _located(table: str, rows: list[LabelRow], column: LabelColumn) -> Iterator[LabelRow]:
    """The rows with the paths of their files, and their categories."""
    for row, path in zip(rows, locate(table, rows), strict=True):
        where = f"{table}, line {row.line}"
        if not (row.label or is_picture_name(path) or os.path.isfile(path)):
            continue  # a remark below the table
        if not (row.path and row.label):
            empty = "label" if row.path else "path"
            raise UserError(f"{where}: the {empty} is empty. Fill it in, or delete the row.")
        unlabelled = (os.path.basename(table), row.label) == ROBOFLOW_UNLABELLED
        yield row._replace(path=path, label="" if unlabelled else column.category(row.label, where))


def split_roles(table: str, parts: list[tuple[int, str]]) -> dict[str, str]:
    """The role for each word in the split column, but for a validation part that goes unused."""
    if not any(word for _, word in parts):
        return {"": ""}
    for line, word in parts:
        if word.casefold() not in PARTS:
            raise UserError(
                f"{table}, line {line}: the split is {repr(word) if word else 'empty'}, and must "
                f"be train, test or val.{did_you_mean(word, PARTS)}"
            )
    named = {word: PARTS[word.casefold()] for _, word in parts}
    held_out = "test" if "test" in named.values() else "val"
    if not {"train", held_out} <= set(named.values()):
        raise UserError(
            f"{table}: the split column needs both train and test rows, but holds only "
            f"{', '.join(sorted(named))}. Delete the column to have the images split at random."
        )
    roles = {"train": "train", held_out: "test"}
    return {word: roles[part] for word, part in named.items() if part in roles}
