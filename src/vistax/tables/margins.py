"""Tell a confusion matrix's margins from its categories: a margin is what adds up."""

import re
from itertools import product
from typing import NamedTuple

import numpy as np

TOTAL = re.compile(r"[\W_]*((grand|row|col|column)\W*)?(all|totals?|sum|n|\u03a3)[\W_]*", re.I)
SCORE = re.compile(
    r"\W*(class.)?(recall|precision|accuracy|support|f1(.score)?|err(ors?)?(.rate)?|rate)\W*", re.I
)
MAX_MARGINS = 3  # on each side, besides the scores that are known by name


class Side(NamedTuple):
    """The matrix as its rows see it or, transposed, as its columns do."""

    names: list[str]  # empty where the side has none
    opposite: list[str]
    numbers: np.ndarray


def categories_of(
    down: list[str], across: list[str], numbers: np.ndarray
) -> tuple[list[int], list[int]]:
    """The rows and the columns that are categories."""
    numbers = np.nan_to_num(numbers, posinf=0)
    sides = Side(down, across, numbers), Side(across, down, numbers.T)
    rows, columns = map(_candidates, sides)
    for cut in sorted(product(range(MAX_MARGINS + 1), repeat=2), key=sum, reverse=True)[:-1]:
        height, width = len(rows) - cut[0], len(columns) - cut[1]
        if min(height, width) < 2 or (height != width and not set(down) & set(across)):
            continue
        below = _verdicts(sides[0], rows, height, columns, width)
        beside = _verdicts(sides[1], columns, width, rows, height)
        # In a table of rates only one of the two margins named Total adds up.
        proven = {name for name, adds_up in below + beside if adds_up and TOTAL.fullmatch(name)}
        if all(adds_up or name in proven for name, adds_up in below + beside):
            return sorted(rows[:height]), sorted(columns[:width])
    return sorted(rows), sorted(columns)


def is_largest(numbers: np.ndarray, row: int) -> bool:
    """Whether no other row has more in any column, as is true of a total."""
    return not (numbers > numbers[row]).any()


def _candidates(side: Side) -> list[int]:
    """The rows without scores such as recall, and with what looks like a total moved last."""
    names, opposite = side.names or [""] * len(side.numbers), set(side.opposite)
    rows = [i for i, name in enumerate(names) if name in opposite or not SCORE.fullmatch(name)]
    if not opposite and len(names) == side.numbers.shape[1]:  # square, so "error" is a category
        rows = list(range(len(names)))
    return sorted(
        rows, key=lambda i: bool(TOTAL.fullmatch(names[i])) and is_largest(side.numbers, i)
    )


def _verdicts(
    side: Side, rows: list[int], height: int, columns: list[int], width: int
) -> list[tuple[str, bool]]:
    """For each row past `height`: its name, and whether it is a margin of the rows above it."""
    inner, kept = rows[:height], columns[:width]
    totals = (np.isin(np.arange(len(side.numbers)), inner) @ side.numbers)[kept]
    row_of = {side.names[i]: i for i in inner if side.names}
    names_kept = [side.opposite[j] for j in kept if side.opposite]
    # A column's right answers are in the row of its name or, failing that, of its position.
    by_position = inner if height == width else [-1] * width
    diagonal = np.array(list(map(row_of.get, names_kept or [""] * width, by_position)))
    right = np.where(diagonal >= 0, side.numbers[diagonal, kept], 0)
    share, counted = right / np.where(totals > 0, totals, np.inf), not (totals % 1).any()

    def adds_up(row: int, name: str) -> bool:
        line, corner = side.numbers[row, kept], side.numbers[row, columns[width:]]
        named = bool(TOTAL.fullmatch(name) or SCORE.fullmatch(name))
        if name in names_kept or not (named or line.any()):
            return False
        # Rates and percentages are rounded, so a total of them is off by a little.
        rounding = 0.02 if named else 0 if counted else 0.002
        slack = 0 if counted else rounding * totals.mean()
        # Where two margins meet, the corner holds the sum of either, or nothing.
        corner_sums = np.isclose(corner, line.sum(), rtol=0 if counted else 0.01).any()
        corner_fits = bool(corner_sums or not corner.any())
        if np.allclose(line, totals, rtol=rounding, atol=slack):
            return named or corner_fits
        if np.allclose(line, totals - right):  # the errors
            # A few small or equal counts can match them by chance, so those need a name.
            if width > 2 or named:
                return corner_fits and bool(named or line.sum() > 2)
            return bool(corner_sums and line.sum() > 4 and line[0] != line[1])
        if (counted or named) and (line % 1).any():  # recall or its complement, under any name
            rates = (scale * rate for scale in (1, 100) for rate in (share, 1 - share))
            if any(np.allclose(line, rate, rtol=0.01, atol=0.006) for rate in rates):
                return True
        # A Total with no namesake across is a margin even where it averages rates or is stale.
        one_sided = bool(TOTAL.fullmatch(name)) and name not in side.opposite
        return one_sided and bool((line % 1).any() or (line >= right).all())

    names = [side.names[i] if side.names else "" for i in rows[height:]]
    return [(name, adds_up(row, name)) for row, name in zip(rows[height:], names, strict=True)]
