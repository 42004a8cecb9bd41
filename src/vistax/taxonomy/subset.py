"""A user's list of the categories to keep."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from vistax.errors import UserError, did_you_mean, require_categories
from vistax.tables.cells import read_lines, read_rows
from vistax.tables.lineages import CATEGORY_HEADINGS
from vistax.tables.spelling import matched

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def numbers_of(subset: Sequence[str], names: Sequence[str]) -> list[int]:
    """The numbers of the named categories, in rising order; of all, if none is named."""
    wanted = set(subset)
    require_categories("subset", sorted(wanted - set(names)), names)
    return [number for number, name in enumerate(names) if name in wanted or not wanted]


def matrix_for(wanted: Sequence[str], matrix: "csr_array", names: Sequence[str]) -> "csr_array":
    """The rows and columns of the `wanted` categories, in that order, of a matrix over `names`."""
    number = {name: category for category, name in enumerate(names)}
    kept = [number[name] for name in wanted]
    return matrix[kept][:, kept]


def read_subset(path: str | Path, names: Sequence[str]) -> list[int]:
    """The numbers of the listed categories: one a line, or the first column of a table."""
    rows = read_rows(path)
    lines = read_lines(path)
    known = set(names)
    entries: dict[str, int] = {}
    for line, cells in rows:
        whole = lines.get(line, "")  # a plain list does not quote its commas
        entries.setdefault(whole if whole in known else cells[0], line)
    found = matched(names, entries)
    spellings = set(found.values())
    for entry, line in entries.items():
        is_heading = line == rows[0][0] and entry.casefold() in CATEGORY_HEADINGS
        if entry not in spellings and not is_heading:
            raise UserError(
                f"{path}, line {line}: there is no category {entry!r}."
                + (did_you_mean(entry, names) or " Correct it, or remove it.")
            )
    if len(found) < 2:
        raise UserError(f"{path} lists fewer than two categories. Give one on each line.")
    return [category for category, name in enumerate(names) if name in found]
