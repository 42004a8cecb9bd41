"""Which columns of a user's table name the images, and give their labels, split and group."""

import re
from collections.abc import Callable, Container
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from vistax.errors import UserError, did_you_mean
from vistax.tables.cells import Row, read_lines, read_rows
from vistax.tables.spelling import listed

TITLE_ROWS = 30  # how far down the header may be
# Patterns for headings in lower case, without spaces or punctuation. The earliest wins.
HEADINGS = {
    "path": "path (file|image|img|relative|full)path file filename (image|img)(file)?(name)? "
    "picture photo fname",
    "label": "category (category|class|label)name label class categories species target tag",
    "split": "split set subset partition role datasplit traintest usage",
}
# These will do where none of the above is there.
OTHER_HEADINGS = {
    "path": "(image|img|file|photo|isic)(id|index) id idcode name",
    "label": "(label|class|category)(id|idx|index) breed diagnosis dx y",
}
TICKS = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False, "": False}


class LabelRow(NamedTuple):
    line: int
    path: str
    label: str
    split: str
    group: str


def read_labels(
    table: str,
    is_picture: Callable[[str], bool],
    parts: Container[str],
    label: str | None = None,
    group: str | None = None,
) -> list[LabelRow]:
    """The rows of a table of images. `parts` are the words, such as "train", of a split."""
    rows = _split_at_blanks(table, read_rows(table), is_picture)
    top = list(takewhile(lambda row: not any(map(is_picture, row[1])), rows[:TITLE_ROWS]))
    # From the bottom up, because a title such as "Images, labels" reads like a header too.
    starts = [n for n, (_, cells) in enumerate(top) if headed(cells, "path") and cells[1:]]
    for start in reversed(starts or list(range(len(top)))[-1:]):
        header = rows[start]
        body = [row for row in rows[start + 1 :] if row[1] != header[1]]  # of joined files
        if found := label_rows(table, header, body, is_picture, parts, label, group):
            return found
    if label is None and (header := _header_by_content(rows, is_picture, parts))[1]:
        return label_rows(table, header, rows, is_picture, parts, None, group)
    line, cells = top[-1] if 0 < len(top) < min(len(rows), TITLE_ROWS) else rows[0]
    line, cells = rows[starts[-1]] if starts else (line, cells)
    _chosen(table, (line, cells), "label_column", label)
    if len(rows) == 1 and starts:
        raise UserError(f"{table} lists no images: add a row with a path and a label for each.")
    raise UserError(
        f"{table}, line {line}: no header names a column of paths and one of labels among "
        f"{listed(cells, 8)}. Head the columns path, label and, if any, split; or set label_column."
    )


def label_rows(
    table: str,
    header: Row,
    body: list[Row],
    is_picture: Callable[[str], bool] | None,
    parts: Container[str],
    label: str | None,
    group: str | None,
) -> list[LabelRow]:
    """The rows below the header; none if it lacks labels or, given `is_picture`, paths."""
    headings = header[1]
    columns = [[c[i] if i < len(c) else "" for _, c in body] for i in range(len(headings))]
    labels = _named(headings, label) if label else headed(headings, "label")
    unclaimed = [i for i in range(len(headings)) if not (label and i in labels)]
    paths = [i for i in headed(headings, "path") if i in unclaimed]
    if is_picture:  # of "id" and "file", the one that holds file names
        paths = [i for i in paths + unclaimed if any(map(is_picture, columns[i][:5]))][:1] or paths
    splits = [i for i in headed(headings, "split") if i in unclaimed and not _is_ticked(columns[i])]
    splits = splits or [i for i in unclaimed if i not in labels and _names_parts(columns[i], parts)]
    ticked = [i for i in unclaimed if i not in paths[:1] and headings[i] and _is_ticked(columns[i])]
    one_hot = not label and set(labels) <= set(ticked) and _is_one_hot([columns[i] for i in ticked])
    if not (labels or one_hot) or (is_picture and not paths):
        return []
    for line, cells in body:
        if any(cells[len(headings) :]):
            raise UserError(
                f"{table}, line {line}: the row has more cells than the header. "
                "Put quotes around a name that holds the separator."
            )
    if one_hot:
        names = [
            [headings[i] for i in ticked if TICKS[columns[i][k].lower()]] for k in range(len(body))
        ]
    else:
        _check_labels_agree(table, header, labels, columns)
        names = [[cell] for cell in columns[labels[0]]]
    for (line, _), own in zip(body, names, strict=True):
        if own[1:] or ("".join(own)[:1] in ("[", "{") and ".json" in Path(table).suffix):
            raise UserError(
                f"{table}, line {line}: there are several labels, {listed(own)}. Keep one."
            )
    groups = _chosen(table, header, "group_column", group)
    path, split, group_of = (
        columns[i[0]] if i else [""] * len(body) for i in (paths, splits, groups)
    )
    lines = (line for line, _ in body)
    return list(map(LabelRow, lines, path, map("".join, names), split, group_of))


def headed(cells: list[str], kind: str) -> list[int]:
    """The columns whose heading names this kind, best first."""
    words = list(map(_word, cells))
    usual, others = (
        [i for p in patterns.split() for i, w in enumerate(words) if re.fullmatch(p + "(e?s)?", w)]
        for patterns in (HEADINGS[kind], OTHER_HEADINGS.get(kind, ""))
    )
    return usual or others[:1]


def _word(heading: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", heading.casefold())


def _named(cells: list[str], heading: str) -> list[int]:
    exact = [i for i, cell in enumerate(cells) if cell == heading.strip()]
    return exact or [i for i, cell in enumerate(cells) if _word(cell) == _word(heading) != ""]


def _chosen(table: str, header: Row, setting: str, heading: str | None) -> list[int]:
    """The columns that a setting names, which must exist."""
    line, cells = header
    if heading and not _named(cells, heading):
        advice = did_you_mean(heading, cells) or " Set it to a heading in the table's header."
        raise UserError(
            f"{table}, line {line}: {setting}={heading!r} is none of {listed(cells, 8)}.{advice}"
        )
    return _named(cells, heading) if heading else []


def _names_parts(column: list[str], parts: Container[str]) -> bool:
    """Whether the column is a split, whatever its heading: most cells say train, test or val."""
    return 2 * sum(cell.casefold() in parts for cell in column) > len(column)


def _is_ticked(column: list[str]) -> bool:
    return any(column) and all(cell.lower() in TICKS for cell in column)


def _is_one_hot(columns: list[list[str]]) -> bool:
    """Whether these columns of 0 and 1 are the categories: most rows have just one 1."""
    counts = [sum(TICKS[cell.lower()] for cell in row) for row in zip(*columns, strict=True)]
    return len(columns) > 1 and 2 * counts.count(1) > len(counts)


def _split_at_blanks(table: str, rows: list[Row], is_picture: Callable[[str], bool]) -> list[Row]:
    """The rows as they are, unless only blanks stand between the files' names and their labels."""
    usual = rows[len(rows) // 2][1]
    name_first = any(map(is_picture, usual[0].split())) and not any(map(is_picture, usual))
    if not name_first and 2 * sum(len(cells) > 1 for _, cells in rows) > len(rows):
        return rows
    spaced = []
    for line, text in read_lines(table).items():
        words = text.split()
        # Both may hold blanks, so the cut comes after the extension, or else after the first word.
        cut = next((k for k, word in enumerate(words[:-1], 1) if is_picture(word)), 1)
        spaced.append((line, [" ".join(side) for side in (words[:cut], words[cut:]) if side]))
    return spaced if any(cells[1:] for _, cells in spaced) else rows


def _header_by_content(
    rows: list[Row], is_picture: Callable[[str], bool], parts: Container[str]
) -> Row:
    """A header for a table that has none; empty unless there is only one way to read it."""
    columns = [[c[i] for _, c in rows if i < len(c)] for i in range(max(len(c) for _, c in rows))]
    kinds = [
        "path" if is_picture(column[0]) else "split" if _names_parts(column, parts) else "label"
        for column in columns
    ]
    if kinds.count("label") == 2 and len(set(columns[0])) == len(rows) > len(set(columns[1])):
        kinds[0] = "path"  # ids, for they never repeat
    is_clear = len(set(kinds)) == len(kinds) and {"path", "label"} <= set(kinds)
    return rows[0][0], kinds if is_clear else []


def _check_labels_agree(
    table: str, header: Row, labels: list[int], columns: list[list[str]]
) -> None:
    """Two label columns, such as a number and a name, are fine if they sort the images alike."""
    first = columns[labels[0]]
    for other in labels[1:]:
        if (
            not len(set(zip(first, columns[other], strict=True)))
            == len(set(first))
            == len(set(columns[other]))
        ):
            raise UserError(
                f"{table}, line {header[0]}: the labels could be in {header[1][labels[0]]!r} or in "
                f"{header[1][other]!r}, which differ. Set label_column to one, or remove the other."
            )
