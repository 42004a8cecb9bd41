"""The labelled images that the saved model learned from, with the vectors that its run stored."""

import logging
from collections.abc import Container, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vistax.arrays import ChosenRows, RowFiles, Rows, read_archive
from vistax.collection.entry import CONFIRMED
from vistax.encoders.names import CHOSEN
from vistax.features.own_vectors.confirmed_rows import place_of
from vistax.features.storage.vector_shards import ShardedVectors
from vistax.labelling.space import LINEAR
from vistax.match.methods import Parts
from vistax.model.file import SavedModel
from vistax.tables import read_table

log = logging.getLogger(__name__)
RESULTS = Path("results")


class Collection(NamedTuple):
    vectors: Rows | None = None
    labels: Sequence[str] = ()
    paths: Sequence[str] = ()
    parts: Parts = LINEAR


def collection_of(saved: SavedModel, new: Container[str]) -> Collection:
    """Without the images at the `new` places, even if it has learned from them: the table tells
    of those."""
    parts = saved.settings["match"]
    for run in _runs_latest_first():
        listed = RESULTS / "splits" / run.parent.name / f"{run.name.removeprefix('n')}.tsv"
        if not (listed.exists() and _has_vocabulary(run, saved)):
            continue
        rows = read_table(listed)
        vectors = _vectors(run / "vectors", [row["path"] for row in rows])
        if vectors is not None and len(vectors) == len(rows):
            kept = [
                k
                for k, row in enumerate(rows)
                if row["role"] != CONFIRMED or place_of(row["path"]) not in new
            ]
            labels, paths = ([rows[k][column] for k in kept] for column in ("category", "path"))
            return Collection(ChosenRows(vectors, np.array(kept, int)), labels, paths, parts)
    log.warning("The model's training vectors are gone: run vistax train, to label with its help.")
    return Collection(parts=parts)


def _runs_latest_first() -> list[Path]:
    """Those on all the images come before those of an experiment."""
    fits = RESULTS.glob("runs/*/split*/ntrain*/*/flat.npz")
    runs = {fit.parent.parent: fit.stat().st_mtime for fit in fits}
    whole = ("splitnone", "splitboth")
    return sorted(runs, key=lambda run: (run.parent.name in whole, runs[run]), reverse=True)


def _has_vocabulary(run: Path, saved: SavedModel) -> bool:
    if not (run / "vocabulary.npz").exists():
        return False
    own = read_archive(run / "vocabulary.npz")
    names = (run.parent.parent.name, saved.settings["features"])
    is_same_feature = len({name.removesuffix(CHOSEN) for name in names}) == 1
    return is_same_feature and all(
        np.array_equal(array, saved.vocabulary.get(key, ())) for key, array in own.items()
    )


def _vectors(folder: Path, paths: Sequence[str]) -> Rows | None:
    if (folder / "train.npy").exists():
        return RowFiles(folder / "train.npy")
    shards = sorted(folder.glob("shard*.npz"))
    return ShardedVectors(shards, paths) if shards else None
