"""Which views of a picture a model takes, and how the network's outputs become a stage's vector."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from vistax.encoders.crop import CROPPED_SIDE, RESIZED_SIDE
from vistax.encoders.layers import part_ends
from vistax.encoders.views import USUAL_SIDE, View

Views = tuple[View, ...]
KEY = "viewing"  # in a feature's settings and in its vocabulary, as JSON
# In pixels: the largest view that a collection chooses by itself. With a larger one, training would
# take more than twice as long as with the usual view alone.
LARGER_SIDE = 280
SMALL_SIDES, SMALL_SIDE = (84, 154), 112  # of early stages: before one view, and before several
# The length of the layers' statistics beside the class token's 1, if their values are about 1.
LAYERS_LENGTH = 0.25
# For new images where there are no labelled ones to choose by. It cuts nothing off any picture.
WITHOUT_COLLECTION = View("pad")


class Viewing(NamedTuple):
    """The default is the network's own: its class token, for the middle of the picture."""

    views: Views = (View(),)  # an image's description has the network's output for each
    layers: bool = False
    # A large JPEG is decoded straight to this shorter side, which changes its pixels a little.
    decoded_side: int = RESIZED_SIDE

    @classmethod
    def chosen(cls, views: Sequence[View], layers: bool) -> "Viewing":
        """All that a collection may choose are decoded alike, so a trial's outputs stay good."""
        largest = max(LARGER_SIDE, *(view.side for view in views))
        return cls(tuple(views), layers, largest * RESIZED_SIDE // CROPPED_SIDE)

    @classmethod
    def within(cls, values: Mapping[str, Any]) -> "Viewing":
        """That of a feature's settings, or of its vocabulary."""
        return _parsed(str(values[KEY])) if KEY in values else cls()

    def __str__(self) -> str:
        return json.dumps([list(map(str, self.views)), *self[1:]])

    def parts(self, length: int) -> list[tuple[str, int | None]]:
        """The runs of columns in a vector of this length, as a `match` lists them."""
        ends = part_ends(length)[:-1] if self.layers else []
        return [("linear", end) for end in (*ends, None)]

    def vector(self, outputs: Sequence[np.ndarray]) -> np.ndarray:
        """float32, of unit length: the mean of the outputs for one picture in several views."""
        mean = np.mean(outputs, axis=0, dtype=float)
        if self.layers:
            token, statistics = np.split(mean, part_ends(len(mean))[:1])
            weight = LAYERS_LENGTH / np.sqrt(len(statistics))
            mean = np.concatenate([_unit(token), weight * statistics])
        return _unit(mean).astype(np.float32)


@cache
def _parsed(text: str) -> Viewing:
    names, *others = json.loads(text)
    return Viewing(tuple(map(View.named, names)), *others)


def early_views(last: Views) -> list[Views]:
    """The views of the stages that come before one with these views, the cheaper first."""
    first = last[0]
    if len(last) == 1 and first.side <= USUAL_SIDE:
        sides = [side for side in SMALL_SIDES if side < 0.75 * first.side]
    else:
        sides = sorted({min(SMALL_SIDE, first.side), min(USUAL_SIDE, first.side)})
    return [(first._replace(side=side),) for side in sides]


def further_views(last: Views) -> Views:
    """Those that the early stages take, and the last one does not."""
    return tuple(view for views in early_views(last) for view in views if view not in last)


def parts_in(vocabulary: Mapping[str, Any], length: int, usual: Any) -> Any:
    """The `match` of vectors that were made with this vocabulary. It is the `usual` one unless they
    have layers, whose length is not known before the network is loaded."""
    viewing = Viewing.within(vocabulary)
    return viewing.parts(length) if viewing.layers else usual


def _unit(vector: np.ndarray) -> np.ndarray:
    """Zeros stay zeros."""
    return vector / (np.linalg.norm(vector) or 1)
