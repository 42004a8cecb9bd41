"""Classify by scoring only the categories that an index lists."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from vistax.arrays import Rows
from vistax.classify.flat import Candidates, Flat, in_batches
from vistax.classify.scoring.best import merge_pairs
from vistax.indexes.cost import Tally
from vistax.indexes.index import Index, Shortlist
from vistax.indexes.inverted_file import CellFinder
from vistax.indexes.shortlist import ShortlistFinder


class Finder(Protocol):
    """An index that is ready for use."""

    def locate(self, codes: Any, count: int, tallies: Sequence[Tally]) -> Any:
        """The work on a batch of `count` images that is the same at every limit."""

    def pairs(
        self, located: Any, limit: float, tally: Tally | None, /
    ) -> tuple[np.ndarray, np.ndarray]:
        """The images, and the categories that are listed for them. Each image has one or more."""


def finder_for(flat: Flat, index: Index) -> Finder:
    if isinstance(index, Shortlist):
        return ShortlistFinder(flat, index)
    return CellFinder(index)


def best_of_pairs(
    images: np.ndarray, categories: np.ndarray, scores: np.ndarray, count: int, top: int
) -> Candidates:
    found = Candidates.none(count, top)
    merge_pairs(images, categories, np.ascontiguousarray(scores), *found)
    return found


class Search:
    """No step looks at another image, so an answer does not depend on its batch."""

    def __init__(self, flat: Flat, index: Index) -> None:
        self.flat, self.finder = flat, finder_for(flat, index)

    def classify(
        self, vectors: Rows, limit: float, tally: Tally | None = None, top: int = 1
    ) -> Candidates:
        def one_batch(batch: np.ndarray) -> Candidates:
            codes = self.flat.engine.encode(batch)
            located = self.finder.locate(codes, len(batch), [tally] if tally else [])
            images, categories = self.finder.pairs(located, limit, tally)
            if tally:
                tally.add(codes, images, 1)
            scores = self.flat.singly.group_scores(codes, images, categories)[:, 0]
            return best_of_pairs(images, categories, scores, len(batch), top)

        return in_batches(one_batch, vectors)
