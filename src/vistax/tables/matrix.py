"""A confusion matrix as people and programs save it: with or without names, either way round."""

import logging
import re
from collections import Counter
from pathlib import Path

import numpy as np

from vistax.errors import UserError
from vistax.tables.cells import Row
from vistax.tables.margins import SCORE, TOTAL, categories_of, is_largest
from vistax.tables.numerals import is_number, read_numbers, require_counts
from vistax.tables.predictions import ROLE, role_of
from vistax.tables.spelling import listed

log = logging.getLogger(__name__)
TOP_ROWS = 20  # these tell what kind of table it is, how wide, and which columns hold text
AFFIX = re.compile(rf"^({ROLE})([\W_]+(as|class|label))?[\W_]+|[\W_]+({ROLE})\W*$|^X(?=\d)", re.I)


def read_matrix(
    rows: list[Row], path: str | Path, decimal: str | None, transpose: bool
) -> tuple[list[str], list[str], np.ndarray]:
    """The true categories, the predicted ones, and the (true, predicted) numbers."""
    down, across, body, role = _take_apart(_names_first(rows, path), path)
    down, across, role = _same_spelling(down, across, role)
    values = read_numbers(body, path, decimal)
    kept, columns = categories_of(down, across, values)
    numbers = values[np.ix_(kept, columns)]
    for row, place in zip(numbers, kept, strict=True):
        require_counts(row, body[place], columns, path)
    if gap := next((body[i][0] for i in kept if "" in body[i][1][: columns[-1] + 1]), None):
        log.warning("%s, line %d: empty cells, here and below, count as 0", path, gap)
    names = {*down, *across}
    down = _checked([(body[i][0], down[i]) for i in kept if down], "row", path)
    across = _checked([(rows[0][0], across[i]) for i in columns if across], "column", path)
    if numbers.shape != values.shape:
        log.warning("%s: left out the margins %s", path, listed(sorted(names - {*down, *across})))
    if not set(down) & set(across):
        down = across = _names_of_square(down, across, numbers.shape, f"{path}, line {body[-1][0]}")
    for name in filter(TOTAL.fullmatch, set(down) & set(across) if len(down) > 2 else ()):
        if is_largest(numbers, down.index(name)) and is_largest(numbers.T, across.index(name)):
            raise UserError(
                f"{path}: {name!r} could be a category, or totals that do not add up. "
                "Rename the category, or remove the totals."
            )
    if role == "predicted" and not transpose:
        if _are_shares(numbers) and not _are_shares(numbers.T):
            raise UserError(
                f"{path}: the rows are headed as predictions, but add up as the true categories' "
                "do. If they are predictions, give --transpose; if not, head them 'true'."
            )
        log.warning("%s: taking the rows for the predictions, as they are headed", path)
    return (
        (across, down, numbers.T) if transpose or role == "predicted" else (down, across, numbers)
    )


def count_columns(top: list[Row], path: str | Path) -> int:
    """How many categories a matrix has across, judged by its first rows alone."""
    _, across, body, _ = _take_apart(top, path)
    count = len(body[0][1]) - sum(bool(TOTAL.fullmatch(n) or SCORE.fullmatch(n)) for n in across)
    numbers = read_numbers(body, path, ".")
    unnamed_total = count == numbers.shape[1] and np.allclose(numbers.sum(1), 2 * numbers[:, -1])
    return count - unnamed_total


def _names_first(rows: list[Row], path: str | Path) -> list[Row]:
    """The rows with their names in the first column, and without columns of remarks."""
    top = [cells for _, cells in rows[:TOP_ROWS]]
    width = len(top[-1])
    full = [cells for cells in top if len(cells) == width and sum(map(bool, cells)) > 2]
    if len(full) < 3:
        return rows
    header, *body = full
    texts = {
        i: set(column)
        for i, column in enumerate(zip(*body, strict=True))
        if any(column) and not any(cell and is_number(cell) for cell in column)
    }
    names = [i for i, column in texts.items() if len(column & set(header)) > 1]
    if not names or list(texts) == [0]:
        return rows
    remarks = [i for i in texts if i != names[0] and header[i] not in texts[names[0]]]
    if remarks:
        log.warning("%s: left out the text under %s", path, listed([header[i] for i in remarks]))
    order = [names[0], *(i for i in range(width) if i != names[0] and i not in remarks)]
    return [(n, [cells[i] for i in order] if len(cells) == width else cells) for n, cells in rows]


def _take_apart(rows: list[Row], path: str | Path) -> tuple[list[str], list[str], list[Row], str]:
    """The rows' names, the columns' names, the cells between, and the role that the rows claim."""

    def lone(cells: list[str]) -> bool:
        return sum(map(bool, cells)) == 1 and not is_number(max(cells))

    def is_caption(cells: list[str], below: list[str]) -> bool:  # such as "Exported, 3 May"
        words = [cell for cell in below if cell]
        return len(words) > max(2, sum(map(bool, cells))) and not any(map(is_number, words))

    rows, role = list(rows), ""
    if rows[0][1][0].startswith("#") and not lone(rows[0][1]):  # numpy's mark of a heading
        rows[0] = rows[0][0], [rows[0][1][0][1:].strip(), *rows[0][1][1:]]
    while len(rows) > 1 and (lone(rows[0][1]) or is_caption(rows[0][1], rows[1][1])):
        if role_of(" ".join(rows.pop(0)[1][1:])) == "true":  # it stands over the columns
            role = "predicted"
    beside = {cells[0] for _, cells in rows} - {""}  # a merged cell to the left of the rows' names
    if len(rows) > 2 and len(beside) == 1 and (side := role_of(*beside)):
        rows, role = [(line, cells[1:]) for line, cells in rows], side
    line, top = rows[0]
    across = rows.pop(0)[1] if rows[1:] and _is_heading(top, [c for _, c in rows[1:]]) else []
    title = ""  # of the rows: pandas prints it under the corner, which then names the columns
    for end in (0, -1):
        while len(rows) > 1 and lone(rows[end][1]) and max(rows[end][1]) not in top:
            note = rows.pop(end)
            title = title if end else role_of(max(note[1]))
            log.warning("%s, line %d: passed over %r", path, note[0], max(note[1]))
    if not (rows[1:] or across) or not any(c and is_number(c) for _, cells in rows for c in cells):
        raise UserError(
            f"{path}, line {rows[0][0]}: this is neither a matrix of numbers nor a table with the "
            "columns 'true' and 'predicted'. Name its columns with --true and --predicted."
        )
    width, firsts = _common_width(rows, path), [cells[0] for _, cells in rows]
    named = _rows_are_named(across, firsts, width)
    if across and len(across) not in (width, width - named):
        raise UserError(
            f"{path}, line {line}: there are {len(across)} headings over rows of {width} cells. "
            "Give each column one name."
        )
    if named and len(across) == width:
        corner, *across = across
        role = ("" if re.search("(\u2192|->)$", corner) else role_of(corner)) or role
    body = [(line, cells[named:width]) for line, cells in rows]
    return firsts if named else [], across, body, title or role


def _is_heading(top: list[str], below: list[list[str]]) -> bool:
    if words := sum(not is_number(cell) for cell in top[1:]):
        # One typing mistake in a first row of numbers does not make it a row of names.
        square = len(below) + 1 == len(top) - (not is_number(top[0]))
        return not (words == 1 and len(top) > 3 and top[0] and square)
    if len(set(top[1:])) < len(top[1:]) or not all(top[1:]):
        return False
    firsts = [cells[0] for cells in below]
    if not is_number(top[0]):  # the corner over numbered categories, or the first category's name
        return is_number(firsts[-1]) or is_number(firsts[0])
    if not top[0]:
        return bool(set(top[1:]) & set(firsts))
    # All numbers: they name the columns if they count upwards and there is one row too many.
    return (
        len(below) == len(top) and all(map(str.isdecimal, top)) and top == sorted(set(top), key=int)
    )


def _common_width(body: list[Row], path: str | Path) -> int:
    width = Counter(len(cells) for _, cells in body).most_common(1)[0][0]
    for line, cells in body:
        if len(cells) < width or any(cells[width:]):
            raise UserError(
                f"{path}, line {line}: this row has {len(cells)} cells, and others have {width}. "
                "Give one number per category, and quote names or numbers that hold a comma."
            )
    return width


def _rows_are_named(across: list[str], firsts: list[str], width: int) -> bool:
    if 2 * sum(map(is_number, firsts)) <= len(firsts):
        return True
    if not across or len(across) == width - 1 or not across[0]:
        return bool(across)
    # Numbered categories: the first column names the rows if it repeats the headings.
    return 2 * len(set(firsts) & set(across[1:])) > len(firsts) and not is_number(across[0])


def _same_spelling(
    down: list[str], across: list[str], role: str
) -> tuple[list[str], list[str], str]:
    """Names without the marks by which the sides differ, as in pred_cat, and the rows' role."""
    bare = [[AFFIX.sub("", name) for name in names] for names in (down, across)]
    spelling = {re.sub(r"\W", ".", name.casefold()): name for name in bare[0]}  # R writes dots
    bare[1] = [spelling.get(re.sub(r"\W", ".", name.casefold()), name) for name in bare[1]]
    alike = set(down) & set(across)
    # Where the sides share real names already, "Cat" beside "cat" is a category of its own.
    if len(set(bare[0]) & set(bare[1])) > len(alike) and (
        all(TOTAL.fullmatch(name) or SCORE.fullmatch(name) for name in alike)
        or {name.casefold() for name in set(across) - alike}.isdisjoint(map(str.casefold, down))
    ):
        marks = [
            {role_of(m[0]) for n in names if (m := AFFIX.search(n))} for names in (down, across)
        ]
        down, across = bare
        if marks[0] - {""} or marks[1] - {""}:
            role = "predicted" if "predicted" in marks[0] or "true" in marks[1] else "true"
    return down, across, role


def _checked(names: list[tuple[int, str]], what: str, path: str | Path) -> list[str]:
    seen: dict[str, int] = {}
    for line, name in names:
        if not name or name in seen:
            fault = f"a second {what} is named {name!r}" if name else f"a {what} has no name"
            raise UserError(f"{path}, line {line}: {fault}. Give each a name of its own.")
        seen[name] = line
    return list(seen)


def _names_of_square(
    down: list[str], across: list[str], shape: tuple[int, ...], where: str
) -> list[str]:
    """The categories of a matrix whose sides share no name: one side's names, or else numbers."""
    if shape[0] != shape[1]:
        raise UserError(
            f"{where}: the matrix ends with {shape[0]} rows and {shape[1]} columns. Make it square,"
            " or give its rows and columns the same names. For a table of labels, name the columns "
            "with --true and --predicted."
        )
    counting = [str(number) for number in range(shape[0] + 1)]
    for names, others in ((down, across), (across, down)):
        # pandas numbers what has no names, and R puts a V in front.
        if [name.lstrip("VX") for name in names] in ([], counting[:-1], counting[1:]):
            return others or names or counting[:-1]
    raise UserError(
        f"{where}: the rows are named {listed(down, 2)}, but the columns {listed(across, 2)}. "
        "Give them the same names."
    )


def _are_shares(numbers: np.ndarray) -> bool:
    """Whether these are rates that add up to 1, or to 100%, in every row."""
    totals = numbers.sum(axis=1)
    return any(np.allclose(totals, whole, rtol=0.02) for whole in (1, 100)) and (numbers % 1).any()
