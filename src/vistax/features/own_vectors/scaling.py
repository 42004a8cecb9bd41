"""Bring a user's own vectors to the scale of vistax's, which the classifiers' penalties suppose:
a vector's match with itself is about 1. The workflow and the estimator both scale here."""

import json
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from vistax.errors import UserError
from vistax.features.methods import Vocabulary

Parts = Sequence[tuple[str, int | None]]  # each run of columns: its match, and where it ends
TOLERANCE = 1e-4  # a vector that matches itself by 1, to within this, keeps every bit
ROWS, WHOLE, COLUMNS = "rows", "whole", "columns"
METHODS = {
    ROWS: "each vector to the same size",
    WHOLE: "all vectors by one factor",
    COLUMNS: "each column to the same spread",
}
ROUNDING = 1e-11  # a column is constant if its spread is below this share of its mean


def learn_scaling(
    blocks: Callable[[], Iterable[np.ndarray]], parts: Parts, method: str, centre: bool
) -> Vocabulary:
    """Scale each vector by itself (a `size` of 0), or all by the training vectors' mean size.

    `blocks` gives those vectors, some rows at a time. If `centre`, a common offset is taken off
    first: it would count towards their size, and leave their differences too small to learn from.
    """
    length = next(iter(blocks())).shape[1]
    found = {"match": json.dumps(parts), "length": length, "method": method, "size": 0.0}
    if method == COLUMNS and not centre:
        raise UserError(
            "normalise=columns is for the linear kernel: set match=linear, or unset it."
        )
    if method == WHOLE and all(have_unit_size(block, parts) for block in blocks()):
        found["size"] = 1.0
    elif method != ROWS:
        origin, spread = np.zeros(1), np.ones(1)
        if centre:
            found["origin"] = origin = _mean(blocks())
        if method == COLUMNS:
            spread = np.sqrt(_mean((block - origin) ** 2 for block in blocks()))
            found["spread"] = spread = np.where(spread > ROUNDING * np.abs(origin), spread, 1)
        sizes = (_self_matches((block - origin) / spread, parts) for block in blocks())
        found["size"] = float(_mean(sizes)) or 1.0
    return {key: np.array(value) for key, value in found.items()}


def scaled(vectors: np.ndarray, scaling: Vocabulary) -> np.ndarray:
    """(vectors, length) float32"""
    parts, moved = json.loads(str(scaling["match"])), vectors - scaling.get("origin", np.zeros(1))
    if "spread" in scaling:
        moved /= scaling["spread"]
    size = float(scaling["size"])
    sizes = np.full(len(moved), size) if size else _self_matches(moved, parts)
    sizes[_need_no_scaling(sizes)] = 1
    for name, run in _runs(moved, parts):
        run /= (np.sqrt(sizes) if name == "linear" else sizes)[:, None]
    return moved.astype(np.float32, "C")


def have_unit_size(vectors: np.ndarray, parts: Parts) -> bool:
    """Whether they are as vistax's own are, or else all zeros."""
    return bool(_need_no_scaling(_self_matches(vectors, parts)).all())


def _need_no_scaling(sizes: np.ndarray) -> np.ndarray:
    return (sizes == 0) | (np.abs(sizes - 1) <= TOLERANCE)


def _mean(blocks: Iterable[np.ndarray]) -> np.ndarray:
    """Over the rows of all blocks."""
    total, count = np.zeros(()), 0
    for block in blocks:
        total, count = total + block.sum(axis=0, dtype=float), count + len(block)
    return total / count


def _runs(vectors: np.ndarray, parts: Parts) -> list[tuple[str, np.ndarray]]:
    starts = [0, *(end for _, end in parts)]
    return [(name, vectors[:, at:end]) for (name, end), at in zip(parts, starts, strict=False)]


def _self_matches(vectors: np.ndarray, parts: Parts) -> np.ndarray:
    """(vectors,) A list of colours has its weights in every fourth column."""
    runs = _runs(np.ascontiguousarray(vectors, float), parts)
    terms = (
        run**2 if name == "linear" else run[:, :: 4 if name == "emd" else 1] for name, run in runs
    )
    return np.sum([term.sum(axis=1) for term in terms], axis=0)
