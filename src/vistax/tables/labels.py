"""Which columns of a user's table name the images, and give their labels, split and group."""

from collections.abc import Callable, Container
from itertools import takewhile
from typing import NamedTuple

from vistax.errors import UserError
from vistax.tables.blanks import split_at_blanks
from vistax.tables.cells import Row, read_rows
from vistax.tables.headings import (
    chosen,
    headed,
    holds_predictions,
    keyword_columns,
    label_columns,
    named,
    rank_columns,
)
from vistax.tables.label_cells import SeveralLabels, is_missing, keywords_in_cells, labels_in_cells
from vistax.tables.spelling import listed
from vistax.tables.split_columns import flag_columns, parts_from_flags

TITLE_ROWS = 30  # how far down the header may be
TICKS = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False, "": False}


class LabelRow(NamedTuple):
    line: int
    path: str
    label: str
    split: str
    group: str


class LabelTable(NamedTuple):
    rows: list[LabelRow]
    labels_from: str  # words for the user, such as "the column 'species'"
    split_from: str  # likewise; empty if no column gives a split
    has_header: bool = True


class WhichColumn(UserError):
    """Several columns could hold the labels. `choices` are their values for label_column."""

    def __init__(self, message: str, choices: list[str]) -> None:
        super().__init__(message)
        self.choices = choices


def read_labels(
    table: str,
    is_picture: Callable[[str], bool],
    parts: Container[str],
    label: str | None = None,
    group: str | None = None,
) -> LabelTable:
    """The rows of a table of images. `parts` are the words, such as "train", of a split."""
    rows = split_at_blanks(table, read_rows(table), is_picture, parts)
    top = list(takewhile(lambda row: not any(map(is_picture, row[1])), rows[:TITLE_ROWS]))
    # From the bottom up, because a title such as "Images, labels" reads like a header too.
    starts = [n for n, (_, cells) in enumerate(top) if headed(cells, "path") and cells[1:]]
    for start in reversed(starts or list(range(len(top)))[-1:]):
        header = rows[start]
        body = [row for row in rows[start + 1 :] if row[1] != header[1]]  # of joined files
        found = below_header(table, header, body, is_picture, parts, label, group)
        if found and found.rows:
            return found
    if not starts and (found := _without_header(table, rows, is_picture, parts, label, group)):
        return found
    line, cells = top[-1] if 0 < len(top) < min(len(rows), TITLE_ROWS) else rows[0]
    line, cells = rows[starts[-1]] if starts else (line, cells)
    chosen(table, (line, cells), "label_column", label)
    if len(rows) == 1 and starts:
        raise UserError(f"{table} lists no images: add a row with a path and a label for each.")
    if tags := [cells[i] for i in keyword_columns(cells)]:
        raise WhichColumn(
            f"{table} is a listing by ExifTool, with tags under {listed(tags)}. If each image has "
            f"one tag, which is its label, set label_column={tags[0]}.",
            tags,
        )
    if holds_predictions(cells):
        raise UserError(
            f"{table} is the output of vistax predict, so its categories are a model's guesses, "
            "mistakes included. If you have checked them, set label_column=category."
        )
    raise UserError(
        f"{table}, line {line}: no header names a column of paths and one of labels among "
        f"{listed(cells, 8)}. Head the columns path, label and, if any, split; or set label_column."
    )


def below_header(
    table: str,
    header: Row,
    body: list[Row],
    is_picture: Callable[[str], bool] | None,
    parts: Container[str],
    label: str | None,
    group: str | None,
) -> LabelTable | None:
    """The rows below the header; None if it lacks labels or, given `is_picture`, paths."""
    headings, lines = header[1], [line for line, _ in body]
    columns = _columns(body, len(headings))
    labels = named(headings, label) if label else label_columns(headings)
    unclaimed = [i for i in range(len(headings)) if not (label and i in labels)]
    paths = [i for i in headed(headings, "path") if i in unclaimed]
    if is_picture:  # of "id" and "file", the one that holds file names
        paths = [i for i in paths + unclaimed if any(map(is_picture, columns[i][:5]))][:1] or paths
    splits = [i for i in headed(headings, "split") if i in unclaimed and not _is_ticked(columns[i])]
    splits = splits or [i for i in unclaimed if i not in labels and _names_parts(columns[i], parts)]
    flags = flag_columns(headings, columns, unclaimed)
    ticked = [i for i in unclaimed if i not in paths[:1] and headings[i] and _is_ticked(columns[i])]
    # A column headed "train" is a category if no row has a 1 both there and in another.
    if any(sum(TICKS[columns[i][k].lower()] for i in ticked) > 1 for k in range(len(body))):
        ticked = [i for i in ticked if i not in flags]
    one_hot = not label and set(labels) <= set(ticked) and _is_one_hot([columns[i] for i in ticked])
    if not (labels or one_hot) or (is_picture and not paths):
        return None
    for line, cells in body:
        if any(cells[len(headings) :]):
            raise UserError(
                f"{table}, line {line}: the row has more cells than the header. "
                "Put quotes around a name that holds the separator."
            )
    if one_hot:
        flags = {i: part for i, part in flags.items() if i not in ticked}
        labels_from = f"the columns of 0 and 1 ({listed([headings[i] for i in ticked], 3)})"
        names = [
            [headings[i] for i in ticked if TICKS[columns[i][k].lower()]] for k in range(len(body))
        ]
    else:
        _check_labels_agree(table, header, labels, columns)
        labels_from = _column_words(headings, labels[:1])
        cells = _with_genus(headings, columns, labels[0])
        read = keywords_in_cells if labels[0] in keyword_columns(headings) else labels_in_cells
        names = list(map(read(cells).__getitem__, cells))
    for line, own in zip(lines, names, strict=True):
        if own[1:]:
            raise SeveralLabels.at(table, line, own)
    groups = chosen(table, header, "group_column", group)
    path, split, group_of = (
        columns[i[0]] if i else [""] * len(body) for i in (paths, splits, groups)
    )
    if flags and not splits and (marked := parts_from_flags(table, header, lines, columns, flags)):
        split, split_from = marked, _column_words(headings, list(flags))
    else:
        split_from = _column_words(headings, splits[:1]) if any(split) else ""
    group_of = ["" if cell and is_missing(cell) else cell for cell in group_of]
    rows = list(map(LabelRow, lines, path, map("".join, names), split, group_of))
    return LabelTable(rows, labels_from, split_from)


def _columns(rows: list[Row], count: int) -> list[list[str]]:
    return [[cells[i] if i < len(cells) else "" for _, cells in rows] for i in range(count)]


def _column_words(headings: list[str], columns: list[int]) -> str:
    return f"the column{'s' * (len(columns) > 1)} {listed([headings[i] for i in columns])}"


def _with_genus(headings: list[str], columns: list[list[str]], label: int) -> list[str]:
    """The labels, each after its genus if they are epithets, which several genera may share."""
    ranks, cells = rank_columns(headings), columns[label]
    if "genus" not in ranks or label not in (ranks.get("species"), ranks.get("specificepithet")):
        return cells
    pairs = list(zip(columns[ranks["genus"]], cells, strict=True))
    whole = {pair for pair in pairs if all(pair) and not any(map(is_missing, pair))}
    is_shared = len({epithet for _, epithet in whole}) < len(whole)
    if any(" " in epithet for _, epithet in whole) or not (is_shared or "species" not in ranks):
        return cells
    return [" ".join(pair) if pair in whole else pair[1] for pair in pairs]


def _names_parts(column: list[str], parts: Container[str]) -> bool:
    """Whether the column is a split, whatever its heading: most cells say train, test or val."""
    return 2 * sum(cell.casefold() in parts for cell in column) > len(column)


def _is_ticked(column: list[str]) -> bool:
    return any(column) and all(cell.lower() in TICKS for cell in column)


def _is_one_hot(columns: list[list[str]]) -> bool:
    """Whether these columns of 0 and 1 are the categories: most rows have just one 1."""
    counts = [sum(TICKS[cell.lower()] for cell in row) for row in zip(*columns, strict=True)]
    return len(columns) > 1 and 2 * counts.count(1) > len(counts)


def _without_header(
    table: str,
    rows: list[Row],
    is_picture: Callable[[str], bool],
    parts: Container[str],
    label: str | None,
    group: str | None,
) -> LabelTable | None:
    """A table whose columns are told by their content, and named in settings by their numbers."""
    columns = _columns(rows, max(len(cells) for _, cells in rows))
    numbers = [str(i + 1) for i in range(len(columns))]
    kinds = [
        "path" if is_picture(column[0]) else "split" if _names_parts(column, parts) else "label"
        for column in columns
    ]
    has_ids = columns[1:] and len(set(columns[0])) == len(rows) > len(set(columns[1]))
    # Below a header of unknown words, the first label would be the only one of its kind.
    is_headed = len(columns) > 2 and all(column.count(column[0]) == 1 for column in columns)
    if kinds[0] == "label" and "path" not in kinds and has_ids and not is_headed:
        kinds[0] = "path"  # ids, for they never repeat
    if kinds.count("path") != 1 or kinds.count("split") > 1 or label not in (None, *numbers):
        return None
    choices = [n for n, kind in zip(numbers, kinds, strict=True) if kind == "label" and n != group]
    if not (choices := [label] if label else choices):
        return None
    if choices[1:]:
        examples = [
            f"column {n} ({listed(list(dict.fromkeys(columns[int(n) - 1])), 3)})" for n in choices
        ]
        raise WhichColumn(
            f"{table} has no header, and the labels could be in {' or in '.join(examples[:6])}. "
            f"Set label_column to the number of one, as in label_column={choices[0]}.",
            choices,
        )
    headings = [n if kind == "label" else kind for n, kind in zip(numbers, kinds, strict=True)]
    header = rows[0][0], headings
    if not (found := below_header(table, header, rows, is_picture, parts, choices[0], group)):
        return None
    split_from = f"column {kinds.index('split') + 1}" if found.split_from else ""
    return LabelTable(found.rows, f"column {choices[0]}", split_from, has_header=False)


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
            raise WhichColumn(
                f"{table}, line {header[0]}: the labels could be in {header[1][labels[0]]!r} or in "
                f"{header[1][other]!r}, which differ. Set label_column to one, or remove the "
                "other.",
                [header[1][i] for i in labels],
            )
