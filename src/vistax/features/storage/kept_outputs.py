"""A network's outputs for new images, by view and by content, so that each is computed once.

The labelling page, the jobs for new images and the next training run share them, and need no lock:
a file appears whole and never changes, and whatever cannot be read is computed again.
"""

import contextlib
import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from vistax.arrays import write_archive
from vistax.encoders.views import View
from vistax.features.storage.reuse import UNREADABLE, key_of
from vistax.features.viewing import Viewing

log = logging.getLogger("vistax")


class KeptOutputs:
    """`settings` are those that describe the pictures, whatever views they name."""

    def __init__(self, folder: str | Path, settings: Mapping[str, Any]) -> None:
        viewing, scale = Viewing.within(settings), settings.get("pixel_scale")
        decisive = {name: str(settings[name]) for name in ("encoder", "revision", "precision")}
        others = [viewing.layers, viewing.decoded_side, scale and list(map(float, scale))]
        self._folder = Path(folder, key_of({**decisive, version("vistax"): others}))
        self._files: dict[View, dict[str, Path]] = {}  # by the digests of the pictures in them

    def has(self, view: View, digest: str) -> bool:
        return digest in self._files_of(view)

    def read(self, view: View, digests: Iterable[str]) -> dict[str, np.ndarray]:
        """The outputs for those of the pictures that have one."""
        files, wanted, found = self._files_of(view), defaultdict(set), dict[str, np.ndarray]()
        for digest in filter(files.__contains__, digests):
            wanted[files[digest]].add(digest)
        for file, own in wanted.items():
            with contextlib.suppress(KeyError, *UNREADABLE), np.load(file) as archive:
                pairs = zip(archive["digests"].tolist(), archive["outputs"], strict=True)
                found |= {digest: output.copy() for digest, output in pairs if digest in own}
        return found

    def add(self, view: View, outputs: Mapping[str, np.ndarray]) -> None:
        if not outputs:
            return
        file = self._folder / str(view) / f"{os.urandom(8).hex()}.npz"
        arrays = {"digests": np.array(list(outputs)), "outputs": np.array(list(outputs.values()))}
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_archive(draft := file.with_suffix(".part"), arrays.items())
            draft.replace(file)
        except OSError as error:
            log.warning("The vectors of new images cannot be kept for later: %s", error)
        else:
            self._files_of(view).update(dict.fromkeys(outputs, file))

    def _files_of(self, view: View) -> dict[str, Path]:
        if view not in self._files:
            self._files[view] = {}
            for file in sorted((self._folder / str(view)).glob("*.npz"), key=os.path.getmtime):
                with contextlib.suppress(KeyError, *UNREADABLE), np.load(file) as archive:
                    self._files[view] |= dict.fromkeys(archive["digests"].tolist(), file)
        return self._files[view]
