"""The feature that looks each image up in the user's file of vectors."""

import os
from collections.abc import Iterator, Sequence

import numpy as np

from vistax.errors import UserError
from vistax.features.methods import Description, DescriptionOf, Settings, Vocabulary
from vistax.features.own_vectors.confirmed_rows import confirmed_places, read_rows
from vistax.features.own_vectors.scaling import learn_scaling, scaled
from vistax.features.own_vectors.vector_file import row_names
from vistax.features.own_vectors.vector_labels import open_labelled

ROWS_AT_ONCE = 1024


def describe(paths: Sequence[str], settings: Settings, threads: int) -> Iterator[Description]:
    source = settings["vector_file"]
    places = confirmed_places(source)
    if paths and all(path in places for path in paths):  # they have shards of their own
        return ([vector] for vector in read_rows([places[path] for path in paths]))
    file = open_labelled(source["path"], source["labels"])
    vectors = file.vectors()
    rows = find_rows(file.path, row_names(file, len(vectors)), paths, source["folder"])
    return ([vectors[row]] for row in rows)


def find_rows(
    file: str, names: Sequence[str], paths: Sequence[str], folder: str | None
) -> list[int]:
    """The row of each path. Where there are images, a name may start from their `folder`."""
    rows = {name: row for row, name in enumerate(names)}
    if folder is not None:
        for start in ("", folder):
            located = (os.path.abspath(os.path.join(start, name)) for name in names)  # noqa: PTH118
            rows |= {path: row for row, path in enumerate(located)}
        paths = [os.path.abspath(path) for path in paths]
    if (lacking := next((path for path in paths if path not in rows), None)) is not None:
        raise UserError(
            f"{file} has no row named after the image {lacking!r} (the first is {names[0]!r}): "
            f"name each row by its path from {folder!r}, or unset images."
        )
    return [rows[path] for path in paths]


def learn(
    description_of: DescriptionOf, labels: np.ndarray, settings: Settings, rng: np.random.Generator
) -> Vocabulary:
    def blocks() -> Iterator[np.ndarray]:
        for start in range(0, len(labels), ROWS_AT_ONCE):
            rows = range(start, min(start + ROWS_AT_ONCE, len(labels)))
            yield np.array([description_of(row)[0] for row in rows])

    file = settings["vector_file"]
    return learn_scaling(blocks, file["parts"], settings["normalise"], file["centre"])


def encode(description: Description, vocabulary: Vocabulary, settings: Settings) -> np.ndarray:
    return scaled(description[0][None], vocabulary)[0]
