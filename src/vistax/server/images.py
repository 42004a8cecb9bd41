"""The new images of a working directory, and their vectors as they become ready."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vistax.collection.correcting.corrections import as_written
from vistax.collection.decoding.decode import UnreadableImage, read_picture
from vistax.encoders.methods import TAKE_VIEWS
from vistax.errors import UserError
from vistax.features.choice import resolve_choice
from vistax.features.extract import checked_rows
from vistax.features.methods import learners_from_labels
from vistax.features.new_images import holds_vectors, list_new, require_suited
from vistax.features.new_vectors import OUTPUTS, NewVectors, new_vectors
from vistax.features.options import OPTIONS
from vistax.features.own_vectors.confirmed_rows import place_of, vector_digests
from vistax.features.own_vectors.scaling import scaled
from vistax.features.own_vectors.vector_file import check_values, open_vectors, row_names
from vistax.features.viewing import WITHOUT_COLLECTION
from vistax.labelling.space import LINEAR
from vistax.model.file import model_id, read_model
from vistax.search.predictor import Predictor
from vistax.search.stages import Findings
from vistax.server.collection import Collection, collection_of
from vistax.settings.model import Settings
from vistax.workflow.handover import MODEL

log = logging.getLogger(__name__)
FIRST_BATCHES = (0, 32, 64, 128, 256)  # start at these pictures, so that there is soon work to do
VECTORS_AT_ONCE = 1024
FITTED_TO = 200  # pictures that features learn from, where there is no model


class Batch(NamedTuple):
    paths: Sequence[str]
    samples: Sequence[str]
    digests: Sequence[str]
    vectors: np.ndarray
    findings: Findings | None  # the saved model's


class Images:
    """What is quick to check is checked at once. `features` are for where there is no model."""

    def __init__(self, settings: Settings, source: str, features: str, threads: int = 1) -> None:
        self.source, self._settings, self._features = source, settings, features
        self._threads = threads
        self._trained_at = _trained_at()
        self.saved = read_model(MODEL) if self._trained_at else None
        self.model = Predictor(self.saved).for_vectors if self.saved else None
        self.model_id = model_id(MODEL) if self.saved else ""
        self.are_vectors = holds_vectors(source)
        if self.saved:
            require_suited(self.saved.takes_pictures, source)
        elif not self.are_vectors and learners_from_labels(self._feature_name):
            raise UserError(f"{features} learns from labels, and there is no model yet.")
        self.paths, samples, notes = list_new(source)
        for note in notes:
            log.warning("%s", note)
        if not self.paths:
            raise UserError(f"{source!r} holds no pictures: check the path.")
        if self.are_vectors:
            self._vectors = self._read_vectors()
        self.name = as_written(Path(os.path.abspath(source)).name)
        self._sample_of = dict(zip(self.paths, map(as_written, samples), strict=True))
        self.sizes = Counter(self._sample_of.values())  # of the samples, with unreadable images
        self.unreadable = 0
        self.first_sample: str | None = None  # whose pictures are to be read before the others

    @property
    def places(self) -> set[str]:
        return {place_of(path, self.source) for path in self.paths}

    def collection(self) -> Collection:
        if self.saved:
            return collection_of(self.saved, self.places)
        if self.are_vectors:
            return Collection(parts=open_vectors(self.source).parts or LINEAR)
        return Collection(parts=self._fitted.match_)

    def batches(self) -> Iterator[Batch]:
        for paths, digests, vectors in self._from_file() if self.are_vectors else self._computed():
            if paths:
                samples = [self._sample_of[path] for path in paths]
                findings = self.model.last_stage.find(vectors) if self.model else None
                yield Batch(paths, samples, digests, vectors, findings)

    def has_new_model(self) -> bool:
        """Whether one has been trained since the start, or since the last call."""
        before, self._trained_at = self._trained_at, _trained_at() or self._trained_at
        return before != self._trained_at

    def file_of(self, path: str, is_known: bool = False) -> str | None:
        """A vector has a picture if its name is a path, from here or from beside its file."""
        if not self.are_vectors:
            return path
        file = (self._settings.vectors if is_known else None) or self.source
        return next(filter(os.path.isfile, (path, str(Path(file).parent / path))), None)

    def _read_vectors(self) -> np.ndarray:
        if self.saved:
            return checked_rows(self.saved.vocabulary, self.source)[1]
        file = open_vectors(self.source)
        vectors = file.vectors()
        check_values(self.source, vectors, row_names(file, len(vectors)), file.parts or LINEAR)
        return vectors

    def _from_file(self) -> Iterator[tuple[list[str], list[str], np.ndarray]]:
        for start in range(0, len(self.paths), VECTORS_AT_ONCE):
            rows = slice(start, start + VECTORS_AT_ONCE)
            own = self._vectors[rows]
            vectors = scaled(own, self.saved.vocabulary) if self.saved else own.astype(np.float32)
            yield self.paths[rows], vector_digests(own), vectors
        del self._vectors  # which may take more memory than all else

    def _computed(self) -> Iterator[tuple[list[str], list[str], np.ndarray]]:
        waiting = self.paths
        while waiting:
            first, done = self.first_sample, 0
            waiting = sorted(waiting, key=lambda path: self._sample_of[path] != first)
            for some in self._described(waiting):
                for error in some.errors:
                    log.warning("skipped %r: %s.", error.path, error.reason)
                self.unreadable += len(some.errors)
                done += len(some.paths) + len(some.errors)
                yield some.paths, some.digests, some.vectors
                if first != self.first_sample:
                    break
            waiting = waiting[done:]

    def _described(self, paths: Sequence[str]) -> Iterator[NewVectors]:
        if self.saved:
            way = self.saved.settings["features"], self.saved.settings, self.saved.vocabulary
        else:
            way = self._fitted.features_, self._fitted.settings_, self._fitted.vocabulary_
        for start, end in pairwise([*FIRST_BATCHES, None]):
            yield from new_vectors(*way, paths[start:end], OUTPUTS, self._threads)

    @property
    def _feature_name(self) -> str:
        """The features may be given as a network's folder."""
        return resolve_choice(self._features, os.path.expanduser)[0]

    @cached_property
    def _fitted(self) -> Any:
        """Features for a directory that has no model, which may need a download."""
        from vistax.features.transformer import ImageFeatures

        options = {key: getattr(self._settings, key) for key in (*OPTIONS, "precision")}
        if self._feature_name in TAKE_VIEWS:
            options |= {
                "views": [str(WITHOUT_COLLECTION)],
                "layers": TAKE_VIEWS[self._feature_name].has_layers,
            }
        spread = self.paths[:: len(self.paths) // FITTED_TO + 1]
        if not (readable := list(filter(_is_readable, spread))):
            raise UserError(f"The pictures in {self.source!r} cannot be read.")
        return ImageFeatures(self._features, **options, n_jobs=self._threads).fit(readable)


def _trained_at() -> int | None:
    return MODEL.stat().st_mtime_ns if MODEL.exists() else None


def _is_readable(path: str) -> bool:
    try:
        read_picture(path, 16, quick=True)
    except UnreadableImage:
        return False
    return True
