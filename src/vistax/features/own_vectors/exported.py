"""`results/vectors.npz`, with what a later run must know in order to test honestly."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from vistax.arrays import write_archive
from vistax.collection.entry import CONFIRMED
from vistax.features.options import VectorSource
from vistax.features.own_vectors.precomputed import find_rows
from vistax.features.own_vectors.scaling import Parts

Row = dict[str, str]


def write_vectors(
    path: str | Path,
    vectors: np.ndarray,
    images: Sequence[Row],
    parts: Parts,
    fitted: Mapping[str, str],
) -> None:
    """An `.npz` from which a run gets the same categories, groups, splits and kernel again.

    `fitted` gives the role of each image that the features were fitted to, by its path.
    """
    earlier = [row["role"] * row["role"].startswith(("fitted", CONFIRMED)) for row in images]
    has_split = any(row["role"] == "test" for row in images)
    columns = {
        "labels": [row["category"] for row in images],
        "names": [row["path"] for row in images],
        "split": [("test" if row["role"] == "test" else "train") * has_split for row in images],
        "vistax_groups": [row["group"] for row in images],
        "fitted": [
            old or fitted.get(r["path"], "") for r, old in zip(images, earlier, strict=True)
        ],
    }
    text = {name: np.array(column) for name, column in columns.items()}
    write_archive(path, {"vectors": vectors, **text, "match": np.array(json.dumps(parts))}.items())


def with_recorded_roles(screened: Sequence[Row], file: VectorSource) -> list[Row]:
    """The rows with the roles and groups that `write_vectors` recorded, if it wrote this file."""
    loaded = np.load(file["path"], mmap_mode="r")
    if isinstance(loaded, np.ndarray) or "vistax_groups" not in loaded:
        return list(screened)
    names, fitted, groups = (loaded[key].tolist() for key in ("names", "fitted", "vistax_groups"))
    usable = [row for row in screened if not row["reason"] and row["role"] != CONFIRMED]
    paths = [row["path"] for row in usable]
    for row, k in zip(usable, find_rows(file["path"], names, paths, file["folder"]), strict=True):
        row |= {"role": fitted[k] or row["role"], "group": row["group"] or groups[k]}
    return list(screened)
