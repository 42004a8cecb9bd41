"""List a collection that is described by tables of paths and labels."""
# ruff: noqa: PTH113, PTH120

import os
from collections.abc import Iterator, Mapping, Sequence

from vistax.collection.entry import PARTS, UNUSED, Entry, Listing, Origin
from vistax.collection.layouts.label_column import LabelColumn
from vistax.collection.layouts.locate import is_picture_name, locate, part_named
from vistax.errors import UserError, did_you_mean
from vistax.tables.label_cells import NO_LABEL, SeveralLabels, non_labels
from vistax.tables.labels import LabelRow, read_labels
from vistax.tables.spelling import usual_spellings


def list_tables(tables: Mapping[str, str], column: LabelColumn, by_folder: bool = False) -> Listing:
    """The entries of all rows. Files that are missing are listed too, and skipped later.

    Each table comes with the part of a split that it describes, or "". With `by_folder`, a table
    that has no split column takes the split from its paths, if they are in train/, test/ and so on.
    """
    located: dict[str, list[LabelRow]] = {}
    for table, part in tables.items():
        own, labels_from, split_from, _ = read_labels(
            table, is_picture_name, PARTS, column.heading, column.group
        )
        if by_folder and not any(row.split for row in own):
            parts = [part or part_named(os.path.dirname(row.path)) for row in own]
            if all(parts) and (len(tables) > 1 or len(set(parts)) > 1):
                own = [row._replace(split=word) for row, word in zip(own, parts, strict=True)]
                split_from = "the folders"
        located[table] = list(_located(table, own, column))
    rows = [row for own in located.values() for row in own]
    missing = non_labels(row.label for row in rows)
    labelled = [row for row in rows if row.label not in missing]
    spelling = usual_spellings(row.label for row in labelled)
    for table, own in located.items():
        require_one_label(table, own, spelling)
    roles = split_roles(" and ".join(tables), [(row.line, row.split) for row in labelled])
    entries = [
        Entry(row.path, spelling[row.label], roles[row.split], row.group)
        if row.split in roles
        else Entry(row.path, reason=UNUSED)
        for row in labelled
    ]
    with_label = {row.path for row in labelled} if missing else set()
    entries += (
        Entry.without_label(row.path, _no_label(row.label), roles.get(row.split, ""), row.group)
        for row in rows
        if row.label in missing and row.path not in with_label
    )
    labels = f"{labels_from} of {tables_in_words(list(tables))}"
    return Listing(entries, Origin(labels, split_from, column.group_words(), (), sorted(missing)))


def _no_label(cell: str) -> str:
    return "its row gives none" if cell == NO_LABEL else f"its row says {cell!r}"


def tables_in_words(tables: Sequence[str]) -> str:
    others = len(tables) - 1
    return repr(tables[0]) + f" and {others:,} more table{'s' * (others > 1)}" * bool(others)


def require_one_label(table: str, rows: Sequence[LabelRow], spelling: Mapping[str, str]) -> None:
    """Stop where two rows give one file different labels. `spelling` has the labels that count."""
    seen: dict[str, LabelRow] = {}
    for row in rows:
        if row.label in spelling:
            first = seen.setdefault(os.path.normpath(row.path), row)
            if spelling[first.label] != spelling[row.label]:
                raise SeveralLabels(
                    f"{table}, line {row.line}: {row.path!r} is labelled {row.label!r} here, and "
                    f"{first.label!r} on line {first.line}. An image has one label: delete one of "
                    "the rows, or both."
                )


def _located(table: str, rows: list[LabelRow], column: LabelColumn) -> Iterator[LabelRow]:
    """The rows with the paths of their files, and their categories."""
    for row, path in zip(rows, locate(table, rows), strict=True):
        where = f"{table}, line {row.line}"
        if not (row.label or is_picture_name(path) or os.path.isfile(path)):
            continue  # a remark below the table
        if not (row.path and row.label):
            empty, mark = ("label", ", with NA if there is none") if row.path else ("path", "")
            raise UserError(f"{where}: the {empty} is empty. Fill it in{mark}, or delete the row.")
        yield row._replace(path=path, label=column.category(row.label, where))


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
