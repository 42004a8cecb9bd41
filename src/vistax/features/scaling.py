"""Bring a user's own vectors to the scale of vistax's, which the classifiers' penalties suppose:
a vector's match with itself is about 1. The workflow and the estimator both scale here."""

import json
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from vistax.features.methods import Vocabulary

Parts = Sequence[tuple[str, int | None]]  # each run of columns: its match, and where it ends
TOLERANCE = 1e-4  # a vector that matches itself by 1, to within this, keeps every bit


def learn_scaling(
    blocks: Callable[[], Iterable[np.ndarray]], parts: Parts, normalise: bool, centre: bool
) -> Vocabulary:
    """Scale each vector by itself (a `size` of 0), or all by the training vectors' mean size.

    `blocks` gives those vectors, some rows at a time. If `centre`, a common offset is taken off
    first: it would count towards their size, and leave their differences too small to learn from.
    """
    found = {"match": json.dumps(parts), "length": next(iter(blocks())).shape[1], "size": 0.0}
    if not normalise:
        sizes = np.concatenate([_self_matches(block, parts) for block in blocks()])
        if np.all((np.abs(sizes - 1) <= TOLERANCE) | (sizes == 0)):
            sizes = np.ones(1)
        elif centre:
            origin = sum(block.sum(axis=0, dtype=float) for block in blocks()) / len(sizes)
            sizes = np.concatenate([_self_matches(block - origin, parts) for block in blocks()])
            found["origin"] = origin
        found["size"] = float(sizes.mean()) or 1.0
    return {key: np.array(value) for key, value in found.items()}


def scaled(vectors: np.ndarray, scaling: Vocabulary) -> np.ndarray:
    """(vectors, length) float32"""
    parts, moved = json.loads(str(scaling["match"])), vectors - scaling.get("origin", np.zeros(1))
    size = float(scaling["size"])
    sizes = np.full(len(moved), size) if size else _self_matches(moved, parts)
    sizes[(sizes == 0) | (np.abs(sizes - 1) <= TOLERANCE)] = 1
    for name, run in _runs(moved, parts):
        run /= (np.sqrt(sizes) if name == "linear" else sizes)[:, None]
    return moved.astype(np.float32, "C")


def changes_nothing(scaling: Vocabulary) -> bool:
    return "origin" not in scaling and float(scaling["size"]) == 1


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
