"""Mark the images that must stay on one side of every split: twins, and the user's own groups."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vistax.collection.duplicates.twins import Twins, group_numbers
from vistax.collection.inventory import Row, conflicting_copies, settle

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


def copies_under_two_labels(used: Sequence[Row], skipped: Sequence[Row]) -> list[tuple[Row, Row]]:
    """Each picture that has a twin or an identical file in another category, with that copy.

    The copy is always an image that is used: of a set of twins, the first. So a set of n gives
    fewer than n pairs.
    """
    sets = defaultdict(list)
    for row in used:
        if row["twin_of"]:
            sets[row["twin_of"]].append(row)
    twins = ((row, first) for first, *others in sets.values() for row in others)
    pairs = [(row, first) for row, first in twins if row["category"] != first["category"]]
    return pairs + conflicting_copies(used, skipped)
