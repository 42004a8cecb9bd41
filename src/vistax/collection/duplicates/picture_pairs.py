"""Find the pairs of twins among distinct fingerprints: first as they lie, then turned."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vistax.arrays import Rows
from vistax.collection.duplicates.alignment import SIGNATURE_NORM, align
from vistax.collection.duplicates.comparison import (
    crop_match,
    is_faithful,
    is_symbol,
    overlap,
    whole_match,
)
from vistax.collection.duplicates.designs import Designs
from vistax.collection.duplicates.linking import Link, Links, link
from vistax.collection.duplicates.orientations import (
    ORIENTATIONS,
    in_every_orientation,
    turned,
    without_orientation,
)

# The default `min_match`. Shrinking and hard compression cost a grainy picture much of its match,
# which can be forgiven where two pictures agree without any fitting.
WHOLE_MATCH, CROP_MATCH = 0.65, 0.8
# The cosine of two signatures, below which their pictures are not compared.
WHOLE_LIKENESS, CROP_LIKENESS = 0.9, 0.7
CROPS_TRIED = 2  # for each picture in a round


class Candidates(NamedTuple):
    """For each view of each query, the picture that may be its copy. All are (queries, views)."""

    others: np.ndarray
    orientations: np.ndarray  # in which the other picture lies as the query does
    likeness: np.ndarray  # the cosine of the two signatures


class PictureSearch:
    """`views` are the pictures' signatures, and `categories` a number for each picture."""

    def __init__(
        self, pictures: Rows, views: np.ndarray, categories: np.ndarray, min_match: float | None
    ) -> None:
        self._pictures, self._views, self._categories = pictures, views, categories
        self._min_whole = WHOLE_MATCH if min_match is None else min_match
        self._min_crop = CROP_MATCH if min_match is None else min_match
        self._designs = Designs(pictures, views[:, 0])

    def links(self, threads: int) -> Links:
        """The second search starts from the groups of the first, and merges them further."""
        sizes = np.ones(len(self._views), int)
        upright = link(self._views, self._confirm_upright, threads, sizes)
        unoriented = without_orientation(self._views)
        return upright | link(unoriented, self._confirm_turned, threads, sizes)

    def _confirm_upright(
        self, queries: np.ndarray, others: np.ndarray, distances: np.ndarray
    ) -> Iterator[Link]:
        likeness = 1 - distances / (2 * SIGNATURE_NORM**2)
        return self._confirm(queries, Candidates(others, np.zeros_like(others), likeness))

    def _confirm_turned(
        self, queries: np.ndarray, others: np.ndarray, _: np.ndarray
    ) -> Iterator[Link]:
        """Each view takes the picture and the orientation that suit it best, upright excepted."""
        choices = in_every_orientation(self._views[others, 0].astype(np.float32))[:, :, 1:]
        choices = choices.reshape(len(queries), -1, choices.shape[-1])
        likeness = self._views[queries] @ choices.transpose(0, 2, 1) / SIGNATURE_NORM**2
        place, orientations = np.divmod(likeness.argmax(axis=2), ORIENTATIONS - 1)
        chosen = np.take_along_axis(others, place, axis=1)
        return self._confirm(queries, Candidates(chosen, orientations + 1, likeness.max(axis=2)))

    def _confirm(self, queries: np.ndarray, candidates: Candidates) -> Iterator[Link]:
        others, orientations, likeness = candidates
        hopeful = np.flatnonzero(likeness.max(axis=1) >= CROP_LIKENESS)
        queries, others, orientations, likeness = (
            each[hopeful] for each in (queries, others, orientations, likeness)
        )
        pictures = self._pictures[queries]

        close = np.flatnonzero(likeness[:, 0] >= WHOLE_LIKENESS)
        copies = turned(self._pictures[others[close, 0]], orientations[close, 0])
        for k, copy in zip(close, copies, strict=True):
            pair, shown = (queries[k], others[k, 0]), (pictures[k], copy)
            match = whole_match(*shown, likeness[k, 0], orientations[k, 0] > 0)
            if match >= self._min_whole and self._is_one_item(pair, shown, orientations[k, 0]):
                yield *pair, match
                likeness[k][others[k] == others[k, 0]] = -1

        keys = others * ORIENTATIONS + orientations
        for _ in range(CROPS_TRIED):
            tried = np.flatnonzero(likeness.max(axis=1) >= CROP_LIKENESS)
            view = likeness[tried].argmax(axis=1)
            chosen, turns = others[tried, view], orientations[tried, view]
            likeness[tried] = np.where(keys[tried] == keys[tried, view, None], -1, likeness[tried])
            copies = turned(self._pictures[chosen], turns)
            for k, scale, shift in zip(*align(pictures[tried], copies, view), strict=True):
                if parts := overlap(pictures[tried[k]], copies[k], scale, shift):
                    pair, match = (queries[tried[k]], chosen[k]), crop_match(*parts)
                    if match >= self._min_crop and self._is_one_item(pair, parts, turns[k]):
                        yield *pair, match

    def _is_one_item(
        self, pair: tuple[int, int], shown: tuple[np.ndarray, np.ndarray], orientation: int
    ) -> bool:
        """For two pictures that match, whether the collection gives no reason to keep them apart.

        `shown` is what the two show in common, laid the same way.
        """
        first, second = pair
        # Only their labels can tell that a mirrored b is a d.
        labelled_apart = self._categories[first] != self._categories[second]
        if orientation and labelled_apart and any(map(is_symbol, shown)):
            return False
        return is_faithful(*shown) or not any(map(self._designs.is_shared, pair))
