"""A classifier for smaller pictures, which answers where it is sure and passes the others on.

This is the notebook's leakage, applied to the part that costs: a network's time follows the area
of its picture.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from vistax.arrays import under
from vistax.classify.flat import Candidates
from vistax.classify.model import Model
from vistax.model.familiarity import Extent
from vistax.model.probabilities import Softmax

SIDES, FULL_SIDE = (84, 154), 224  # in pixels, for dinov2
MIN_IMAGES = 300  # to train on; with fewer, no size could be shown to keep the accuracy


class Size(NamedTuple):
    side: int
    scoring: np.ndarray  # what the classifier's engine is made from
    flat: Model  # with its scores on the scale of the full-size classifier's
    softmax: Softmax
    extent: Extent

    def sureness(self, found: Candidates, is_inside: np.ndarray) -> np.ndarray:
        """(images,) the best category's probability; 0 for a picture unlike the collection's."""
        return self.softmax.probabilities(found, len(self.flat.bias)).listed[:, 0] * is_inside

    def arrays(self) -> Iterator[tuple[str, np.ndarray]]:
        prefix = f"size{self.side}_"
        yield from (
            (prefix + "scoring", self.scoring),
            (prefix + "softmax", np.array(self.softmax)),
        )
        yield from self.flat.arrays(prefix + "flat_")
        yield from ((f"{prefix}extent_{key}", part) for key, part in self.extent._asdict().items())


def sizes_in(arrays: Mapping[str, np.ndarray]) -> list[Size]:
    """The smallest first."""
    keys = (key for key in arrays if key.startswith("size") and key.endswith("_scoring"))
    return [
        Size(
            side,
            arrays[f"size{side}_scoring"],
            Model.from_arrays(arrays, f"size{side}_flat_"),
            Softmax(*arrays[f"size{side}_softmax"].tolist()),
            Extent(**under(arrays, f"size{side}_extent_")),
        )
        for side in sorted(int(key.removeprefix("size").removesuffix("_scoring")) for key in keys)
    ]
