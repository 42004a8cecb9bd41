"""A table of categories and the nested groups to which they belong."""

import logging
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from unicodedata import normalize

from vistax.errors import UserError
from vistax.tables.cells import read_rows
from vistax.tables.spelling import listed, matched, warn_of_look_alikes

log = logging.getLogger(__name__)
CATEGORY_HEADINGS = ("category", "categories", "label", "name", "leaf", "species", "class")
Lineage = tuple[str, ...]  # a category's groups, widest first; empty text where it has none


def read_lineages(path: str | Path, names: Sequence[str]) -> dict[str, Lineage]:
    """Each listed category's groups. `names` tell which column holds the categories."""
    rows = read_rows(path)
    start = next((i for i, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1), None)
    if start is None:
        raise UserError(f"{path} has one column. Give each category's group in a second one.")
    # Above the table, a lone cell is a title, unless it is a category with no group.
    rows = [row for row in rows[:start] if row[1][0] in names] + rows[start:]
    width = max(len(cells) for _, cells in rows)
    first = rows[0][1]
    rows = [(line, cells + [""] * (width - len(cells))) for line, cells in rows]
    columns = list(zip(*(cells for _, cells in rows), strict=True))
    key = _category_column(columns, names)
    others = [i for i in range(width) if i != key]
    if _has_heading(columns, key, names):
        rows = rows[1:]
        for line, cells in rows:
            if any(cells[len(first) :]):
                raise UserError(
                    f"{path}, line {line}: there are more cells than headings. "
                    "Put double quotes round a name that holds a comma."
                )
        others = [i for i in others if columns[i][0] or i > 0]  # pandas saves its row numbers

    lineages: dict[str, Lineage] = {}
    for line, cells in rows:
        name, groups = cells[key], tuple(normalize("NFC", cells[i]) for i in others)
        if not name:
            raise UserError(f"{path}, line {line}: the category is empty. Fill it in.")
        if lineages.setdefault(name, groups) != groups:
            raise UserError(f"{path}, line {line}: {name!r} is already in another group. Keep one.")
    backwards = {name: groups[::-1] for name, groups in lineages.items()}
    lineages = min(lineages, backwards, key=lambda choice: _badly_nested(choice.values()))
    for level in zip(*lineages.values(), strict=True):
        warn_of_look_alikes(level, path)
    if loose := [name for name, groups in lineages.items() if not any(groups[:1])]:
        log.warning("%s: the widest group is empty for %s", path, listed(loose))  # merged cells?
    return lineages


def _category_column(columns: list[tuple[str, ...]], names: Sequence[str]) -> int:
    def fitness(i: int) -> tuple[int, int, int]:
        heading = columns[i][0].casefold()
        rank = CATEGORY_HEADINGS[::-1].index(heading) if heading in CATEGORY_HEADINGS else -1
        if i == 0 and not heading:  # row numbers, or an index of names
            rank = -2
        return len(matched(names, columns[i])), len(set(columns[i][1:])), rank

    return max(range(len(columns)), key=fitness)


def _has_heading(columns: list[tuple[str, ...]], key: int, names: Sequence[str]) -> bool:
    top, *below = columns[key]
    if top in matched(names, columns[key]).values():
        return top in below and top.casefold() in CATEGORY_HEADINGS
    return not any(column[0] and column[0] in column[1:] for column in columns)


def _badly_nested(lineages: Iterable[Lineage]) -> int:
    """How many groups have a second parent, or none, if the columns run from wide to narrow."""
    steps = {
        (i, *step) for groups in lineages for i, step in enumerate(pairwise(groups)) if step[1]
    }
    orphans = sum(not parent for _, parent, _ in steps)
    return orphans + len(steps) - len({(i, child) for i, _, child in steps})
