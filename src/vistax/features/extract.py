"""From new images to the vectors that the workflow would have given them."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from vistax.collection.decoding.decode import UnreadableImage
from vistax.errors import UserError
from vistax.features.combination import join_vectors, member_vocabulary
from vistax.features.embedding import as_recorded
from vistax.features.methods import FEATURES, Combination, Description, Settings, Vocabulary
from vistax.features.own_vectors.scaling import scaled
from vistax.features.own_vectors.vector_file import check_values, open_vectors, row_names
from vistax.features.pictures import Picture
from vistax.progress import mapped

CHUNK = 64  # images that are held at once

Extracted = np.ndarray | UnreadableImage


def extract(
    features: str,
    settings: Settings,
    vocabulary: Vocabulary,
    paths: Iterable[Picture],
    threads: int = 1,
) -> Iterator[Extracted]:
    """One float32 vector or one error for each path, in order, whatever the other paths are."""
    if features == "precomputed":
        raise UserError("This model was trained on your own vectors: give it an .npy or .npz file.")
    waiting = iter(paths)
    while chunk := list(islice(waiting, CHUNK)):
        # As in a job: sums come out differently on more BLAS threads.
        with _thread_pools(len(sys.modules)).limit(limits=1):
            vectors = _vectors(features, settings, vocabulary, chunk, threads)
        yield from vectors


def extract_file(vocabulary: Vocabulary, path: str | Path) -> tuple[list[str], np.ndarray]:
    """For `precomputed`: the names of a file's rows, and its vectors as a run scales them."""
    names, rows = checked_rows(vocabulary, path)
    blocks = np.array_split(rows, len(rows) // 1024 + 1)
    return names, np.concatenate([scaled(block, vocabulary) for block in blocks])


def checked_rows(vocabulary: Vocabulary, path: str | Path) -> tuple[list[str], np.ndarray]:
    """The same before they are scaled."""
    file = open_vectors(path)
    rows = file.vectors()
    if rows.shape[1] != vocabulary["length"]:
        raise UserError(
            f"The vectors in {path} have {rows.shape[1]:,} numbers each, and the model was trained "
            f"on {int(vocabulary['length']):,}: make them in the same way."
        )
    names = row_names(file, len(rows))
    check_values(file.path, rows, names, json.loads(str(vocabulary["match"])))
    return names, rows


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is done again only after an import."""
    return ThreadpoolController()


def _vectors(
    name: str,
    settings: Settings,
    vocabulary: Vocabulary,
    images: Sequence[Picture],
    threads: int,
) -> list[Extracted]:
    feature = FEATURES[name]
    if isinstance(feature, Combination):
        members = [
            _vectors(member, settings, member_vocabulary(vocabulary, member), images, threads)
            for member in feature.shares
        ]
        return [_joined(feature, runs) for runs in zip(*members, strict=True)]
    settings = as_recorded(settings, vocabulary)

    def encode(description: Description | UnreadableImage) -> Extracted:
        if isinstance(description, UnreadableImage):
            return description
        return feature.encode(description, vocabulary, settings)

    descriptions = list(feature.describe(images, settings, threads))
    return list(mapped(encode, descriptions, threads, "images"))


def _joined(combination: Combination, runs: Sequence[Extracted]) -> Extracted:
    vectors = [run for run in runs if isinstance(run, np.ndarray)]
    errors = [run for run in runs if isinstance(run, UnreadableImage)]
    return errors[0] if errors else join_vectors(combination, vectors)
