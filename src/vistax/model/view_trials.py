"""Run the network on the sample that a collection chooses its views by, and remember the choice.

Another choice would send every picture through the network again. So one stands for as long as
most of the sample is the same, and a few more images cannot overturn it by chance.
"""

import contextlib
import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vistax.collection.dataset.labelled import Dataset
from vistax.encoders.views import View
from vistax.features.methods import Description
from vistax.features.network import Batch, describe
from vistax.features.pictures import all_readable
from vistax.features.viewing import KEY, Viewing, Views
from vistax.model.stage import MIN_IMAGES
from vistax.model.view_choice import choose_views, sample_of

log = logging.getLogger("vistax")
SAME_SAMPLE = 0.75  # the share of its images and labels that an earlier sample must have had
MEASURED = 31  # pictures, of which the median size is taken


def chosen_or_remembered(
    images: Dataset, digests: Sequence[str], settings: Any, threads: int, memory: Path
) -> tuple[dict[str, Any], dict[str, Description]]:
    """The `viewing` with the `choices` behind it; and by their digests, the descriptions of the
    pictures that were tried in all its views. `memory` is a file that outlives the job."""
    rows = sample_of(images, digests)
    sample, own = images.only(rows), [digests[row] for row in rows]
    labelled = [f"{digest} {row['category']}" for digest, row in zip(own, sample.rows, strict=True)]
    circumstances = json.dumps([settings, len(images) >= MIN_IMAGES], sort_keys=True)
    with contextlib.suppress(OSError, ValueError, KeyError):
        earlier = json.loads(memory.read_text())
        is_same = len(set(earlier["sample"]) & set(labelled)) >= SAME_SAMPLE * len(labelled)
        if is_same and earlier["circumstances"] == circumstances:
            log.info("the views of an earlier run stand, since the collection is much the same")
            return earlier["chosen"], {}

    outputs = _Outputs(sample.paths, settings, threads)
    views, choices = choose_views(
        sample, outputs.vectors, outputs.shorter_side, len(images), settings
    )
    chosen = {KEY: str(Viewing.chosen(views, settings["layers"])), "choices": choices}
    memory.parent.mkdir(exist_ok=True)
    memory.write_text(
        json.dumps({"circumstances": circumstances, "sample": labelled, "chosen": chosen})
    )
    if not set(views) <= set(outputs.by_view):
        return chosen, {}
    return chosen, dict(zip(own, outputs.of(views), strict=True))


class _Outputs:
    """The network's outputs for the sample, in each view that has been asked for."""

    def __init__(self, paths: Sequence[str], settings: Any, threads: int) -> None:
        self.paths, self.settings, self.threads = paths, settings, threads
        self.by_view: dict[View, list[np.ndarray]] = {}

    def of(self, views: Views) -> list[Description]:
        for view in (view for view in views if view not in self.by_view):
            found = all_readable(describe(self.paths, self._with((view,)), self.threads))
            self.by_view[view] = [output for (output,) in found]
        return list(zip(*(self.by_view[view] for view in views), strict=True))

    def vectors(self, views: Views) -> np.ndarray:
        return np.array(list(map(Viewing.within(self._with(views)).vector, self.of(views))))

    def shorter_side(self) -> float:
        some = self.paths[:: len(self.paths) // MEASURED + 1]
        pictures = Batch(some, self._with((View(),)), self.threads).pictures.values()
        return float(np.median([min(picture.pixels.shape[:2]) for picture in pictures]))

    def _with(self, views: Views) -> Any:
        return self.settings | {KEY: str(Viewing.chosen(views, self.settings["layers"]))}
