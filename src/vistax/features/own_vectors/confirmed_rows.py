"""Rows of other files of vectors, which a person has labelled and which join the collection."""

import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from vistax.collection.correcting.confirmations import is_vector_file
from vistax.collection.correcting.corrections import as_written
from vistax.features.options import VectorSource
from vistax.features.own_vectors.vector_file import open_vectors, row_names

Places = dict[str, tuple[str, int]]  # each row's file and number, by its path in the collection


def vector_digests(vectors: Iterable[np.ndarray]) -> list[str]:
    """Of rows as their file has them. A digest tells a row from a later one with its name."""
    return [hashlib.sha256(each.astype("<f4").tobytes()).hexdigest()[:32] for each in vectors]


def digests_by_name(path: str) -> dict[str, str]:
    file = open_vectors(path)
    digests = vector_digests(file.vectors())
    return dict(zip(row_names(file, len(digests)), digests, strict=True))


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


def place_of(path: str, source: str = "") -> str:
    """One spelling for an image, whether a table or a training run names it."""
    return as_written(
        os.path.abspath(confirmed_path(source, path) if is_vector_file(source) else path)
    )
