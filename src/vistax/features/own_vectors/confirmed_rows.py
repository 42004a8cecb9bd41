"""Rows of other files of vectors, which a person has labelled and which join the collection."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from vistax.features.options import VectorSource
from vistax.features.own_vectors.vector_file import open_vectors

Places = dict[str, tuple[str, int]]  # each row's file and number, by its path in the collection


def vector_digests(vectors: Iterable[np.ndarray]) -> list[str]:
    """Of rows as their file has them. A digest tells a row from a later one with its name."""
    return [hashlib.sha256(each.astype("<f4").tobytes()).hexdigest()[:32] for each in vectors]


def confirmed_path(file: str, name: str) -> str:
    """Names need only be distinct within one file."""
    return f"{file}#{name}"


def confirmed_places(source: VectorSource) -> Places:
    return json.loads(Path(source["confirmed"]).read_text()) if "confirmed" in source else {}


def read_rows(places: Sequence[tuple[str, int]]) -> np.ndarray:
    """(places, length) with one file open at a time."""
    files, rows = (np.array(column) for column in zip(*places, strict=True))
    blocks = [open_vectors(file).vectors()[rows[files == file]] for file in np.unique(files)]
    if len(blocks) == 1:
        return blocks[0]
    return np.vstack(blocks)[np.argsort(np.argsort(files, kind="stable"))]
