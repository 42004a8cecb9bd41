"""Recognise a picture as one of many different items of one design.

Solar cells, coins, forms or the views of a fixed camera share most of their detail, so a high match
between two of them proves nothing. The collection itself shows where that is so: such a picture has
several lookalikes, which are copies neither of it nor of each other.
"""

from collections.abc import Iterator

import numpy as np

from vistax.arrays import Rows
from vistax.collection.duplicates.comparison import detail_match, is_faithful, is_sparse, is_symbol
from vistax.collection.duplicates.orientations import INVERSE, in_every_orientation, turned

# Unrelated photographs match at about 0, but a few strokes on a plain ground often match by chance.
LOOKALIKE_MATCH, LOOKALIKE_MATCH_OF_SYMBOL = 0.4, 0.7
MIN_LOOKALIKES = 3
NEIGHBOURS = 32  # the pictures with the nearest signatures, among which lookalikes are sought
SAMPLE = 2**15  # the most pictures that are searched for neighbours, which keeps the time linear


class Designs:
    """`signatures` is (pictures, length). The pictures must be in an order as good as random."""

    def __init__(self, pictures: Rows, signatures: np.ndarray) -> None:
        self._pictures, self._signatures = pictures, signatures
        self._sample = signatures[:SAMPLE].astype(np.float32)
        self._known: dict[int, bool] = {}

    def is_shared(self, number: int) -> bool:
        """Whether other items in the collection have this picture's design."""
        if number not in self._known:
            self._known[number] = self._has_lookalikes(number)
        return self._known[number]

    def _has_lookalikes(self, number: int) -> bool:
        picture = self._pictures[np.array([number])][0]
        if is_sparse(picture):  # its lookalikes are there by chance
            return False
        min_match = LOOKALIKE_MATCH_OF_SYMBOL if is_symbol(picture) else LOOKALIKE_MATCH
        items = [picture]
        for other in self._neighbours(number):
            if detail_match(picture, other) < min_match:
                continue
            if not any(is_faithful(item, other) for item in items):
                items.append(other)
            if len(items) > MIN_LOOKALIKES:
                return True
        return False

    def _neighbours(self, number: int) -> Iterator[np.ndarray]:
        """The nearest pictures as they lie, then the nearest once turned to lie as this one."""
        signatures = in_every_orientation(self._signatures[number].astype(np.float32))
        yield from self._pictures[_closest(self._sample @ signatures[0], number)]
        closeness = signatures[1:] @ self._sample.T
        others = _closest(closeness.max(axis=0), number)
        orientations = 1 + closeness[:, others].argmax(axis=0)
        yield from turned(self._pictures[others], INVERSE[orientations])


def _closest(closeness: np.ndarray, own: int) -> np.ndarray:
    """The places of the highest values, highest first, without the picture's own."""
    count = min(NEIGHBOURS + 1, len(closeness))
    places = np.argpartition(-closeness, count - 1)[:count]
    places = places[np.argsort(-closeness[places], kind="stable")]
    return places[places != own]
