"""Mark the images that must stay on one side of every split: twins, and the user's own groups."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from vistax.collection.duplicates.twins import Twins, group_numbers
from vistax.collection.inventory import Row, settle

COLUMNS = ("path", "category", "role", "group", "twin_of")
Table = list[dict[str, str]]


def usable_images(screened: Sequence[Row], twins: Twins) -> tuple[Table, Table]:
    """The images that are used, with their groups, and the files that are skipped.

    `twins` numbers the screened files that are usable, identical ones included.
    """
    used, skipped = settle(screened)
    paths = [row["path"] for row in screened if not row["reason"]]
    set_of = dict(zip(paths, group_numbers(len(paths), twins.pairs).tolist(), strict=True))
    first: dict[int, int] = {}
    pairs = [(first.setdefault(set_of[row["path"]], k), k) for k, row in enumerate(used)]
    return with_groups(used, np.array(pairs, int).reshape(-1, 2)), skipped


def with_groups(rows: Sequence[Row], twins: np.ndarray) -> Table:
    """The rows with `twin_of` and `group`: the path of the first image of their set of twins, and
    of their whole group. Both are empty for an image that is alone. `twins` is (pairs, 2) rows."""
    first: dict[str, int] = {}
    named = [(first.setdefault(name, k), k) for k, row in enumerate(rows) if (name := row["group"])]
    links = np.vstack([twins.reshape(-1, 2), np.array(named, int).reshape(-1, 2)])
    marks = zip(rows, _first_paths(rows, links), _first_paths(rows, twins), strict=True)
    return [{**row, "group": group, "twin_of": twin} for row, group, twin in marks]


def _first_paths(rows: Sequence[Row], pairs: np.ndarray) -> list[str]:
    _, firsts, sets, sizes = np.unique(
        group_numbers(len(rows), pairs), return_index=True, return_inverse=True, return_counts=True
    )
    return [rows[firsts[own]]["path"] if sizes[own] > 1 else "" for own in sets]


def twins_under_two_labels(rows: Iterable[Row]) -> list[list[Row]]:
    """The sets of twins whose members are not all in one category."""
    sets = defaultdict(list)
    for row in rows:
        if row["twin_of"]:
            sets[row["twin_of"]].append(row)
    return [own for own in sets.values() if len({row["category"] for row in own}) > 1]
