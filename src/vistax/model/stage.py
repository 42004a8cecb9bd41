"""One stage of a model: some views of a picture, a classifier for them, and perhaps an index.

An early stage answers where it is sure, and passes the other images on. This is the notebook's
leakage, applied to the part that costs: a network's time follows the area of its picture.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vistax.arrays import under
from vistax.classify.flat import Candidates
from vistax.classify.model import Model
from vistax.encoders.views import View
from vistax.features.viewing import Views
from vistax.indexes.index import Index, index_arrays, index_from
from vistax.model.familiarity import Region
from vistax.model.probabilities import Softmax

MIN_IMAGES = 300  # to train on; with fewer, no early stage could be shown to keep the accuracy


class Stage(NamedTuple):
    views: Views  # none for features that have no network
    scoring: np.ndarray  # what the classifier's engine is made from
    flat: Model  # in an early stage, with its scores on the scale of the last stage's
    region: Region | None
    softmax: Softmax | None = None  # by which an early stage knows how sure it is
    indexes: Mapping[int, Index] = {}  # by the numbers that the model's options give them

    def sureness(self, found: Candidates, is_inside: np.ndarray) -> np.ndarray:
        """(images,) the best category's probability; 0 for a picture unlike the collection's."""
        assert self.softmax is not None
        return self.softmax.probabilities(found, len(self.flat.bias)).listed[:, 0] * is_inside

    def arrays(self, prefix: str) -> Iterator[tuple[str, np.ndarray]]:
        yield f"{prefix}views", np.array(list(map(str, self.views)), str)
        yield f"{prefix}scoring", self.scoring
        yield from self.flat.arrays(f"{prefix}flat_")
        if self.region:
            yield from ((f"{prefix}region_{k}", part) for k, part in self.region._asdict().items())
        if self.softmax:
            yield f"{prefix}softmax", np.array(self.softmax)
        for number, index in self.indexes.items():
            yield from index_arrays(index, f"{prefix}index{number}_")

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Stage":
        numbers = sorted({int(key.partition("_")[0]) for key in under(arrays, "index")})
        return cls(
            tuple(map(View.named, arrays["views"].tolist())),
            arrays["scoring"],
            Model.from_arrays(arrays, "flat_"),
            Region(**region) if (region := under(arrays, "region_")) else None,
            Softmax(*arrays["softmax"].tolist()) if "softmax" in arrays else None,
            {number: index_from(arrays, f"index{number}_") for number in numbers},
        )


def stage_arrays(stages: Sequence[Stage]) -> Iterator[tuple[str, np.ndarray]]:
    return (array for k, stage in enumerate(stages) for array in stage.arrays(f"stage{k}_"))


def stages_in(arrays: Mapping[str, np.ndarray]) -> list[Stage]:
    count = sum(key.endswith("_views") for key in under(arrays, "stage"))
    return [Stage.from_arrays(under(arrays, f"stage{k}_")) for k in range(count)]


def new_views(stages: Sequence[Views], is_used: Sequence[bool]) -> list[Views]:
    """For each stage, the views that it needs and no stage before it has computed."""
    found: list[Views] = []
    for views, used in zip(stages, is_used, strict=True):
        found.append(tuple(v for v in views if used and not any(v in each for each in found)))
    return found
