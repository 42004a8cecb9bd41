"""Classify by scoring every category."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vistax.classify.model import Engine, GroupScorer, Model, Scorer, batches, top_k

COLUMNS_AT_ONCE = 2048  # of scores, which then stay in the cache until their best is found


class Candidates(NamedTuple):
    """Each image's best categories, the answer first."""

    categories: np.ndarray  # (images, top)
    scores: np.ndarray  # (images, top) the flat classifier's; -inf where a search found no more

    @classmethod
    def none(cls, images: int, top: int) -> "Candidates":
        return cls(np.zeros((images, top), int), np.full((images, top), -np.inf, np.float32))

    @classmethod
    def of(cls, scores: np.ndarray, top: int) -> "Candidates":
        """From (images, categories) scores."""
        columns = scores.argmax(axis=1)[:, None] if top == 1 else top_k(scores, top)
        return cls(columns, np.take_along_axis(scores, columns, 1))

    @property
    def best(self) -> np.ndarray:
        return self.categories[:, 0]


def in_batches(classify: Callable[[np.ndarray], Candidates], vectors: np.ndarray) -> Candidates:
    parts = map(classify, batches(vectors))
    return Candidates(*(np.concatenate(part) for part in zip(*parts, strict=True)))


class Flat:
    """A model of one classifier for each category, compiled in whichever way is asked for."""

    def __init__(self, engine: Engine, model: Model) -> None:
        self.engine, self.model = engine, model
        self._grouped: tuple[bytes, GroupScorer] | None = None

    def classify(self, vectors: np.ndarray, top: int = 1) -> Candidates:
        def one_batch(batch: np.ndarray) -> Candidates:
            codes, images = self.engine.encode(batch), np.arange(len(batch))
            parts = [Candidates.of(scorer.scores(codes, images), top) for scorer in self._parts]
            found = np.hstack([p.categories + k * COLUMNS_AT_ONCE for k, p in enumerate(parts)])
            best = Candidates.of(np.hstack([part.scores for part in parts]), top)
            return Candidates(np.take_along_axis(found, best.categories, 1), best.scores)

        return in_batches(one_batch, vectors)

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        """(vectors, categories), whose last bits do not depend on the batch, as BLAS's would."""
        images, codes = np.arange(len(vectors)), self.engine.encode(vectors)
        return self._whole.group_scores(codes, images, np.zeros_like(images))

    def in_groups(self, categories: np.ndarray, edges: np.ndarray) -> GroupScorer:
        """Group g is `categories[edges[g] : edges[g + 1]]`. The last grouping is kept for reuse."""
        key = edges.tobytes() + categories.tobytes()
        if self._grouped is None or self._grouped[0] != key:
            self._grouped = None  # before its successor takes up as much memory
            self._grouped = key, self.engine.compile_groups(self.model.columns(categories), edges)
        return self._grouped[1]

    @cached_property
    def _parts(self) -> list[Scorer]:
        firsts = range(0, len(self.model.bias), COLUMNS_AT_ONCE)
        columns = (self.model.columns(slice(first, first + COLUMNS_AT_ONCE)) for first in firsts)
        return list(map(self.engine.compile, columns))

    @cached_property
    def _whole(self) -> GroupScorer:
        return self.engine.compile_groups(self.model, np.array([0, len(self.model.bias)]))
