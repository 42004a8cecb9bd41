"""The vectors of new images, from a network that sees each picture once in each view."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vistax.collection.decoding.decode import UnreadableImage
from vistax.features.embedding import as_recorded
from vistax.features.extract import extract
from vistax.features.kept_batch import AT_ONCE, OUTPUTS, KeptBatch, digest_if_readable
from vistax.features.methods import FEATURES, Combination, Settings, Vocabulary
from vistax.features.storage.kept_outputs import KeptOutputs

__all__ = ["OUTPUTS", "NewVectors", "new_vectors"]


class NewVectors(NamedTuple):
    """Some images. The first three fields are of those that could be read."""

    paths: list[str]
    digests: list[str]  # of their content
    vectors: np.ndarray
    errors: list[UnreadableImage]


def new_vectors(
    features: str,
    settings: Settings,
    vocabulary: Vocabulary,
    paths: Sequence[str],
    folder: str | Path,
    threads: int = 1,
) -> Iterator[NewVectors]:
    """What `extract` gives, some images at a time. A network's outputs are kept in `folder`."""
    feature, recorded, kept = FEATURES[features], as_recorded(settings, vocabulary), None
    if not isinstance(feature, Combination) and feature.pretrained:
        kept = KeptOutputs(folder, recorded)
    for start in range(0, len(paths), AT_ONCE):
        some = paths[start : start + AT_ONCE]
        if kept:
            batch = KeptBatch(some, recorded, threads, kept)
            vectors = batch.vectors(batch.viewing.views, batch.readable)
            digests, errors = batch.digests, batch.errors
        else:
            found = list(extract(features, settings, vocabulary, some, threads))
            errors = {k: each for k, each in enumerate(found) if isinstance(each, UnreadableImage)}
            vectors = np.array([each for k, each in enumerate(found) if k not in errors])
            digests = list(map(digest_if_readable, some))
        good = [k for k in range(len(some)) if k not in errors]
        yield NewVectors(
            [some[k] for k in good], [digests[k] for k in good], vectors, list(errors.values())
        )
