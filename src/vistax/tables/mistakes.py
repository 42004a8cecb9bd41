"""Any classifier's mistakes, read from a confusion matrix or from true and predicted labels."""

import logging
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from unicodedata import normalize

import numpy as np
from scipy import sparse

from vistax.errors import UserError, did_you_mean
from vistax.tables.cells import Row, read_lines, stream_rows, trimmed
from vistax.tables.matrix import TOP_ROWS, count_columns, read_matrix
from vistax.tables.numerals import is_number
from vistax.tables.predictions import count_pairs, find_columns
from vistax.tables.spelling import listed, warn_of_look_alikes

log = logging.getLogger(__name__)
WEKA_HEADING = "<-- classified as"
WEKA_ROW = re.compile(r"([\d.\s]+)\|\s*[a-z]+ = (.*)")


def read_mistakes(
    path: str | Path,
    true: str | None = None,
    predicted: str | None = None,
    transpose: bool = False,
    decimal: str | None = None,
    check_width: Callable[[int], None] = lambda categories: None,
) -> tuple[list[str], sparse.csr_array]:
    """The categories, and (C, C) counts or rates: row true, column what it was taken for.

    `true` and `predicted` name columns of labels, and `decimal` is "." or ",". `check_width` may
    refuse a large matrix, by its number of categories, before the file is read to its end.
    """
    rows = _rows(path)
    top = list(islice(rows, TOP_ROWS))
    sample = trimmed([(line, cells.copy()) for line, cells in top], path)
    wide = len(top) == TOP_ROWS and len(sample[-1][1]) > TOP_ROWS
    if wide and not find_columns(sample, path, true, predicted):
        check_width(count_columns(sample, path))
    table = _weka_matrix(trimmed(chain(top, rows), path), path)
    if found := find_columns(table[:TOP_ROWS], path, true, predicted):
        counts = count_pairs(table, *found, path, decimal)
        sides = list(zip(*counts, strict=True))[:: -1 if transpose else 1]
        down, across = (sorted(set(side), key=_numbers_first) for side in sides)
        numberings = [{name: i for i, name in enumerate(names)} for names in (down, across)]
        where = tuple([of[n] for n in side] for of, side in zip(numberings, sides, strict=True))
        cells = sparse.coo_array((list(counts.values()), where), dtype=float)
    else:
        down, across, numbers = read_matrix(table, path, decimal, transpose)
        cells = sparse.coo_array(numbers)
    number_of = {name: number for number, name in enumerate(dict.fromkeys([*down, *across]))}
    names, columns = list(number_of), np.array([number_of[name] for name in across])
    confusion = sparse.csr_array((cells.data, (cells.row, columns[cells.col])), (len(names),) * 2)
    if len(names) < 2:
        raise UserError(f"{path} has fewer than two categories. A taxonomy needs two or more.")
    if not confusion.sum():
        raise UserError(f"{path} holds only zeros. Give the classifier's counts or rates.")
    if strangers := names[len(down) :]:
        hint = did_you_mean(strangers[0], down)
        log.warning(
            "%s: predicted, but never the true category: %s.%s", path, listed(strangers), hint
        )
    warn_of_look_alikes(names, path)
    return names, confusion


def _rows(path: str | Path) -> Iterator[Row]:
    rows = (
        (line, cells if "".join(cells).isascii() else [normalize("NFC", cell) for cell in cells])
        for line, cells in stream_rows(path)
    )
    top = list(islice(rows, TOP_ROWS))
    # numpy, pandas and R print numbers with blanks between them, and numpy adds brackets.
    last = top[-1][1][0].strip("[]").split() if top else []
    printed = all(len(cells) == 1 for _, cells in top) and len(last) > 1 and is_number(last[-1])
    for line, cells in chain(top, rows):
        if cells := " ".join(cells).strip("[]#").split() if printed else cells:
            yield line, cells


def _weka_matrix(rows: list[Row], path: str | Path) -> list[Row]:
    """The rows as they are or, if they are Weka's report, those of the matrix in it."""
    starts = [line for line, cells in rows if " ".join(cells[-3:]).endswith(WEKA_HEADING)]
    if not starts:
        return rows
    # Of several matrices, the last is that of the test set or of cross-validation.
    lines = (
        (n, WEKA_ROW.fullmatch(text)) for n, text in read_lines(path).items() if n > starts[-1]
    )
    body = [(line, [found[2], *found[1].split()]) for line, found in lines if found]
    return [(starts[-1], ["true", *(cells[0] for _, cells in body)]), *body]


def _numbers_first(label: str) -> tuple[int, str]:
    return (len(label) if label.isdigit() else 1 << 30, label)
