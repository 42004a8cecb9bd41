"""Put a table's rows in the order of the vectors that they name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from vistax.errors import UserError

Columns = dict[str, list[str]]
EXTENSION = re.compile(r"\.[A-Za-z]\w{1,4}$")


def joined(table: str, columns: Columns, names: Sequence[str]) -> Columns:
    """The other columns, with a row for each of `names`. The table may have further rows."""
    others = {kind: cells for kind, cells in columns.items() if kind != "names"}
    if any(len(cells) != len(columns["names"]) for cells in others.values()):
        raise UserError(f"{table} has not as many names as labels: give one of each for every row.")
    found = _rows_named(columns["names"], names)
    if lacking := [name for name, rows in zip(names, found, strict=True) if not rows]:
        raise UserError(
            f"{table} has no row for {len(lacking):,} of the {len(names):,} named vectors, such as "
            f"{lacking[0]!r} (its own first name is {columns['names'][0]!r}): use the same names "
            "in both, or remove the table's names to take its rows in order."
        )
    for name, rows in zip(names, found, strict=True):
        if rows[1:] and any(len({cells[row] for row in rows}) > 1 for cells in others.values()):
            raise UserError(
                f"{table} has several rows for the vector {name!r}, and they disagree: keep one, "
                "or name the vectors as fully as the table does."
            )
    return {kind: [cells[rows[0]] for rows in found] for kind, cells in others.items()}


def column_of_names(
    table: str, candidates: Iterable[list[str]], names: Sequence[str]
) -> list[str] | None:
    """Of a table's columns with no telling heading, the one that holds the vectors' names."""
    counter = None
    for cells in candidates:
        is_distinct = 10 * len(set(cells)) > 9 * len(cells)
        if is_distinct and 2 * sum(map(bool, _rows_named(cells, names))) > len(names):
            if cells[0] in ("0", "1") and cells == [
                str(int(cells[0]) + k) for k in range(len(cells))
            ]:
                counter = cells
            else:
                return cells
    if counter is not None and counter != list(names) and set(counter) >= set(names):
        raise UserError(
            f"{table} has a column that counts {counter[0]}, {counter[1]} and so on, which may be "
            "row numbers or the vectors' names: head it name, or remove it to keep the rows' order."
        )
    return None


def _rows_named(cells: Sequence[str], names: Sequence[str]) -> list[list[int]]:
    """The rows of each name. Either side may leave out leading folders, or the extension."""
    exact = _index((cell, row) for row, cell in enumerate(cells))
    if all(name in exact for name in names):
        return [exact[name] for name in names]
    forms = [_shorter_forms(cell) for cell in cells]
    whole = _index((own[0], row) for row, own in enumerate(forms))
    shortened = _index((form, row) for row, own in enumerate(forms) for form in own)
    known = {_shorter_forms(name)[0] for name in names}

    def rows_of(name: str) -> list[int]:
        own = _shorter_forms(name)
        longer = (row for row in shortened.get(own[0], ()) if forms[row][0] not in known)
        shorter = (whole[form] for form in own[1:] if form in whole and form not in known)
        return exact.get(name) or whole.get(own[0]) or list(longer) or next(shorter, [])

    found = list(map(rows_of, names))
    # A row that would serve two vectors, as 1.jpg would cat/1.jpg and fox/1.jpg, names neither.
    users = _index((str(rows[0]), k) for k, rows in enumerate(found) if rows)
    return [rows if rows and len(users[str(rows[0])]) == 1 else [] for rows in found]


def _shorter_forms(name: str) -> list[str]:
    """The name as a plain path, and then its endings, each with and without the extension."""
    path = unicodedata.normalize("NFC", name.strip()).replace("\\", "/")
    steps = [step for step in path.split("/") if step not in ("", ".")] or [""]
    endings = ["/".join(steps[start:]) for start in range(len(steps))]
    return list(dict.fromkeys(form for end in endings for form in (end, EXTENSION.sub("", end))))


def _index(pairs: Iterable[tuple[str, int]]) -> Mapping[str, list[int]]:
    rows = defaultdict(list)
    for key, row in pairs:
        rows[key].append(row)
    return dict(rows)
