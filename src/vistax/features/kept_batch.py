"""Run a network only on those pictures and views whose outputs have not been kept."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vistax.collection.decoding.decode import UnreadableImage
from vistax.collection.files import content_digest
from vistax.encoders.views import View
from vistax.features.methods import Description
from vistax.features.storage.kept_outputs import KeptOutputs
from vistax.features.viewing import Viewing, Views
from vistax.progress import tracked

OUTPUTS = "results/new/.outputs"  # in a working directory
AT_ONCE, DECODED = 256, 64  # images that are kept in one file; pictures that are held at once


class KeptBatch:
    """Some image files by their numbers, as in `network.Batch`. A picture is decoded only for a
    view that is not kept, so `errors` and `readable` are complete after the first `outputs`."""

    def __init__(self, paths: Sequence[str], settings: Any, threads: int, kept: KeptOutputs):
        self._paths, self._settings, self._threads, self._kept = paths, settings, threads, kept
        self.digests, self.viewing = list(map(digest_if_readable, paths)), Viewing.within(settings)
        self.errors: dict[int, UnreadableImage] = {}

    @property
    def readable(self) -> np.ndarray:
        return np.array([k for k in range(len(self._paths)) if k not in self.errors], int)

    def outputs(self, views: Views, images: np.ndarray) -> list[Description]:
        """For those of the images that can be read."""
        from vistax.features.network import Batch

        digests = {k: self.digests[k] for k in images.tolist()}
        found = {view: self._kept.read(view, digests.values()) for view in views}
        lacking = [k for k, own in digests.items() if any(own not in found[v] for v in views)]
        fresh: dict[View, dict[str, np.ndarray]] = {view: {} for view in views}
        for start in range(0, len(lacking), DECODED):
            some = lacking[start : start + DECODED]
            batch = Batch([self._paths[k] for k in some], self._settings, self._threads)
            self.errors |= {some[k]: error for k, error in batch.errors.items()}
            for view in views:
                new = [k for k in batch.readable if digests[some[k]] not in found[view]]
                for k, (output,) in zip(new, batch.outputs([view], np.array(new)), strict=True):
                    fresh[view][digests[some[k]]] = output
        for view in views:
            self._kept.add(view, fresh[view])
            found[view] |= fresh[view]
        return [[found[v][d] for v in views] for k, d in digests.items() if k not in self.errors]

    def vectors(self, views: Views, images: np.ndarray) -> np.ndarray:
        return np.array(list(map(self.viewing.vector, self.outputs(views, images))))


def describe_keeping(
    paths: Sequence[str], settings: Any, threads: int, kept: KeptOutputs
) -> Iterator[Description | UnreadableImage]:
    """As `network.describe`."""

    def descriptions() -> Iterator[Description | UnreadableImage]:
        for start in range(0, len(paths), AT_ONCE):
            batch = KeptBatch(paths[start : start + AT_ONCE], settings, threads, kept)
            every = batch.readable
            outputs = iter(batch.outputs(batch.viewing.views, every))
            yield from (batch.errors.get(k) or next(outputs) for k in every.tolist())

    return tracked(descriptions(), len(paths), "images")


def digest_if_readable(path: str) -> str:
    """Empty for a file that cannot be read, whose fault the decoder will name."""
    with contextlib.suppress(OSError):
        if Path(path).is_file():  # a pipe would never end
            return content_digest(path)
    return ""
