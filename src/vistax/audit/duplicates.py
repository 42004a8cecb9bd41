"""The tables of twins and of blank images, and what each pair of twins straddles."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

from vistax.collection.duplicates.twins import Twins
from vistax.collection.inventory import Row, settle

COLUMNS = ("path_a", "path_b", "match", "straddles", "category_a", "category_b", "identical")
BLANK_COLUMNS = ("path", "category")


def with_identical_files(rows: Sequence[Row], searched: Sequence[Row], twins: Twins) -> Twins:
    """Renumber twins that were found among `searched` by `rows`, which are all the usable files.

    Of identical files, the one that a run uses stands in the pairs, and the others are paired with
    it. `searched` must have one of them, under the same path and category as in `rows`.
    """
    number = {(row["path"], row["category"]): k for k, row in enumerate(rows)}
    used = [number[row["path"], row["category"]] for row in settle(rows)[0]]
    used_with_digest = {rows[k]["digest"]: k for k in used}
    representative = np.array([used_with_digest[row["digest"]] for row in rows], int)
    renumbered = representative[[number[row["path"], row["category"]] for row in searched]]
    blank = np.isin(representative, renumbered[twins.blank])
    pairs = renumbered[twins.pairs]
    different = pairs[:, 0] != pairs[:, 1]
    copies = np.flatnonzero((representative != np.arange(len(rows))) & ~blank)
    pairs = np.concatenate([pairs[different], np.column_stack([representative[copies], copies])])
    matches = np.concatenate([twins.matches[different], np.ones(len(copies))])
    order = np.lexsort(np.sort(pairs, axis=1).T[::-1])
    return Twins(np.sort(pairs, axis=1)[order], matches[order], blank)


def blank_rows(rows: Sequence[Row], twins: Twins) -> list[dict[str, str]]:
    return [{key: row[key] for key in BLANK_COLUMNS} for row in compress(rows, twins.blank)]


def pair_rows(
    rows: Sequence[Row], twins: Twins, splits: Sequence[Mapping[str, str]]
) -> list[dict[str, Any]]:
    """Pairs that straddle come first. Each split maps its images' paths to `train` or `test`."""
    table: list[dict[str, Any]] = []
    for (first, second), match in zip(twins.pairs.tolist(), twins.matches.tolist(), strict=True):
        a, b = sorted((rows[first], rows[second]), key=lambda row: (row["path"], row["category"]))
        parts = [(split.get(a["path"]), split.get(b["path"])) for split in splits]
        straddles = ["split"] * (("train", "test") in parts or ("test", "train") in parts)
        straddles += ["categories"] * (a["category"] != b["category"])
        table.append(
            {
                "path_a": a["path"],
                "path_b": b["path"],
                "match": round(match, 4),
                "straddles": " and ".join(straddles),
                "category_a": a["category"],
                "category_b": b["category"],
                "identical": int("digest" in a and a["digest"] == b["digest"]),
            }
        )
    order = ["split and categories", "split", "categories", ""]
    table.sort(key=lambda r: (order.index(r["straddles"]), -r["match"], r["path_a"], r["path_b"]))
    return table
