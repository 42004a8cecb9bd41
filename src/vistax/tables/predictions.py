"""A table with a row for each image: its true label, and what it was taken for."""

import logging
import re
from collections import Counter
from pathlib import Path

import numpy as np

from vistax.errors import UserError, did_you_mean
from vistax.tables.cells import Row
from vistax.tables.numerals import is_number, read_numbers, require_counts
from vistax.tables.spelling import listed

log = logging.getLogger(__name__)
TRUE = "true|truth|actuals?|ground.?truth|gt|gold|expected|observed|obs|reference|real"
PREDICTED = "predicted|predictions?|preds?|guess|classified|y.?hat"
ROLE = f"{TRUE}|{PREDICTED}"
KIND = "(labels?|class|category|name|values?|y)"
# For each role, the headings that are sure, then those that will do.
HEADINGS = {
    "true": (f"{KIND}?({TRUE}){KIND}*|ytest", f"{KIND}+|targets?"),
    "predicted": (f"{KIND}?({PREDICTED}){KIND}*|{KIND}hat", "output|estimate"),
    "count": ("counts?|freq|frequency", "n"),
}


def role_of(title: str) -> str:
    """The first role that a title names, "true" or "predicted": in "true/pred" it is the rows'."""
    found = re.search(rf"(?<![a-z])(({TRUE})|{PREDICTED})(?![a-z])", title.casefold())
    return "" if not found else "true" if found[2] else "predicted"


def find_columns(
    top: list[Row], path: str | Path, true: str | None, predicted: str | None
) -> tuple[int, list[int]] | None:
    """The first row of data, and the columns: true, predicted, perhaps count. None if a matrix."""
    # Only in a matrix do headings return as the names of rows of numbers, whatever they say.
    numeric = {cells[0] for _, cells in top if cells[2:] and all(map(is_number, cells[1:9]))}
    headings = {cell for _, cells in top for cell in cells[1:]}
    if not (true or predicted) and not all(map(is_number, numeric & headings)):
        return None
    for start, (line, cells) in enumerate(top, 1):
        found = {"true": _headed(cells, "true", true)}
        found["predicted"] = _headed(cells, "predicted", predicted)
        if not all(found.values()):
            continue
        for role, columns in found.items():
            if len(columns) > 1:
                raise UserError(
                    f"{path}, line {line}: any of {listed([cells[i] for i in columns])} could "
                    f"hold the {role} labels. Name one with --{role}."
                )
        columns = found["true"] + found["predicted"]
        if columns[0] == columns[1]:
            raise UserError("The true and the predicted labels are one column. Name two.")
        return start, columns + [i for i in _headed(cells, "count") if i not in columns][:1]

    table = [(line, cells) for line, cells in top if sum(map(bool, cells)) > 1] or top
    line, first = table[0]
    if true or predicted:
        role, name = ("predicted", predicted) if _headed(first, "true", true) else ("true", true)
        raise UserError(
            f"{path}, line {line}: no column of {role} labels{f' named {name!r}' if name else ''} "
            f"is among {listed(first, 10)}. Name it with --{role}.{did_you_mean(name or '', first)}"
        )
    two_by_two = len(table) <= 3 and all(is_number(c) for _, cells in table[-2:] for c in cells)
    if len(first) != 2 or two_by_two or 2 * sum(len(c) == 2 for _, c in table) <= len(table):
        return None
    return top.index(table[0]), []


def count_pairs(
    rows: list[Row], start: int, columns: list[int], path: str | Path, decimal: str | None
) -> dict[tuple[str, str], float]:
    """How often each (true, predicted) pair occurs. With no `columns`, the table has just two."""
    if not columns:
        first, columns = rows[start][1], [0, 1]
        headed = set(first).isdisjoint(cell for _, cells in rows[start + 1 :] for cell in cells)
        what = f"columns {first[0]!r} and {first[1]!r}" if headed else "two columns"
        log.warning("%s: taking the %s for true and predicted labels, in that order", path, what)
        rows, start = rows[start:], int(headed)
    heading = rows[start - 1][1] if start else []
    body = [(line, cells) for line, cells in rows[start:] if cells != heading]  # joined files
    if not body:
        raise UserError(f"{path} has headings, but no rows. Add a row for each image.")
    width = max(len(heading), 2)
    if len(heading) > 1 and all(len(cells) == width + 1 for _, cells in body):
        body = [(line, cells[1:] if cells[-1] else cells) for line, cells in body]  # R's row names
    for line, cells in body:
        if any(cells[width:]):
            raise UserError(
                f"{path}, line {line}: this row has {len(cells)} cells, not {width}. "
                "Put double quotes round a label that holds a comma."
            )
        for what, column in zip(("true label", "predicted label", "count"), columns, strict=False):
            if column >= len(cells) or not cells[column]:
                raise UserError(
                    f"{path}, line {line}: the {what} is missing. Fill it in, or remove the row."
                )
    pairs = [(_whole(cells[columns[0]]), _whole(cells[columns[1]])) for _, cells in body]
    if {truth for truth, _ in pairs}.isdisjoint(guess for _, guess in pairs):
        raise UserError(
            f"{path}, line {body[0][0]}: true labels such as {pairs[0][0]!r} and predictions such "
            f"as {pairs[0][1]!r} have no name in common. Write both the same way."
        )
    if len(columns) == 2:
        return dict(Counter(pairs))
    counts, name = [(line, [cells[columns[2]]]) for line, cells in body], heading[columns[2]]
    weights = read_numbers(counts, path, decimal)[:, 0]
    if _are_row_numbers(weights, len(set(pairs)) < len(pairs), name, path):
        return dict(Counter(pairs))
    log.warning("%s: each row counts as often as its %r says", path, name)
    totals = dict.fromkeys(pairs, 0.0)
    for pair, weight, row in zip(pairs, weights, counts, strict=True):
        require_counts(weight[None], row, [0], path)
        totals[pair] += weight
    return totals


def _are_row_numbers(values: np.ndarray, pairs_repeat: bool, name: str, path: str | Path) -> bool:
    """A table of counts lists each pair once, and a table of images numbers each row anew."""
    steps, gaps = np.diff(values), np.diff(np.sort(values))
    counting = 2 * (steps == 1).sum() > len(steps) or (gaps == 1).all()
    if pairs_repeat and (counting or (name.casefold() == "n" and (steps > 0).all())):
        return True
    if name.casefold() == "n" and (counting or (pairs_repeat and gaps.all())):
        raise UserError(
            f"{path}: the column {name!r} could number the rows, or count each pair. "
            "Rename it to 'row' or to 'count'."
        )
    return False


def _headed(cells: list[str], role: str, chosen: str | None = None) -> list[int]:
    if chosen:
        return [i for i, cell in enumerate(cells) if cell.casefold() == chosen.strip().casefold()]
    words = {cell: re.sub(r"[\W_]", "", cell.casefold()) for cell in set(cells)}
    for pattern in HEADINGS[role]:
        if found := {cell for cell, word in words.items() if re.fullmatch(pattern, word)}:
            return [i for i, cell in enumerate(cells) if cell in found]
    return []


def _whole(label: str) -> str:
    """Category 3, also where it was saved as 3.0 or 3.000e+00."""
    if re.fullmatch(r"-?\d+[.,]0+|-?\d\.\d+e[-+]0\d", label):
        number = float(label.replace(",", "."))
        return str(int(number)) if number.is_integer() else label
    return label
