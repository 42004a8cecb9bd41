"""The numbers in a user's table, in the notation of any country."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from vistax.errors import UserError
from vistax.tables.cells import Row

NUMERAL = re.compile(r"[-+\u2212]?[.,]?\d[\d.,'\u2019\s]*([eE][-+]?\d+)?\s*%?")
EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # 1,234: a thousand and more, or barely one
GROUPED = re.compile(r"[1-9]\d{0,2}([.,'\u2019\s])\d{3}(\1\d{3})*")
NOTHING = ("", "-", "\u2013", "\u2014", ".")  # how pivot tables and accountants show zero
UNDEFINED = ("nan", "na", "#div/0!")


def is_number(cell: str) -> bool:
    """Whether the cell is one that a matrix may hold, rather than a name."""
    return bool(NUMERAL.fullmatch(cell)) or cell in NOTHING or cell.casefold() in UNDEFINED


def read_numbers(rows: Sequence[Row], path: str | Path, decimal: str | None) -> np.ndarray:
    """(rows, cells) numbers, NaN where a cell holds none. `decimal` is "." or ",", if known."""
    mark = decimal or _decimal_mark(rows, path)
    value = lru_cache(2**16)(lambda cell: _value(cell, mark))
    numbers = np.empty((len(rows), len(rows[0][1])))
    for row, (_, cells) in zip(numbers, rows, strict=True):
        # Dividing by its total leaves the row of a category with no images undefined.
        undefined = len(cells) > 1 and all(cell.casefold() in UNDEFINED for cell in cells)
        row[:] = 0 if undefined else list(map(value, cells))
    return numbers


def require_counts(numbers: np.ndarray, row: Row, columns: Sequence[int], path: str | Path) -> None:
    """Refuse a row's first number that is negative or not finite. It has one for each column."""
    for place in np.flatnonzero(~(np.isfinite(numbers) & (numbers >= 0))):
        cell = row[1][columns[int(place)]]
        cause = "is negative" if numbers[place] < 0 else "is not a number"
        if NUMERAL.fullmatch(cell) and math.isnan(numbers[place]):
            cause += ", given that the table has another decimal mark"
        raise UserError(f"{path}, line {row[0]}: {cell!r} {cause}. Give a count or a rate.")


def _decimal_mark(rows: Sequence[Row], path: str | Path) -> str:
    doubtful = None
    for line, cells in rows:
        for cell in dict.fromkeys(cells):
            place = max(cell.rfind("."), cell.rfind(","))
            if place < 0 or not NUMERAL.fullmatch(cell):
                continue
            if EITHER_WAY.fullmatch(cell):
                doubtful = doubtful or (line, cell)
            elif cell.count(cell[place]) == 1:
                return cell[place]
            elif GROUPED.fullmatch(cell):
                return "." if cell[place] == "," else ","
    if doubtful:
        raise UserError(
            f"{path}, line {doubtful[0]}: {doubtful[1]!r} could have decimals or thousands. "
            "Say which mark is the decimal one, with --decimal point or --decimal comma."
        )
    return "."


def _value(cell: str, decimal: str) -> float:
    if cell in NOTHING:
        return 0.0
    if not NUMERAL.fullmatch(cell):
        return math.nan
    whole, _, fraction = cell.rstrip("%").strip().replace("\u2212", "-").partition(decimal)
    if GROUPED.fullmatch(whole):
        whole = re.sub(r"\D", "", whole)
    elif "." in whole:
        return math.nan
    try:
        return float(f"{whole}.{fraction}" if fraction else whole) / (100 if "%" in cell else 1)
    except ValueError:
        return math.nan
