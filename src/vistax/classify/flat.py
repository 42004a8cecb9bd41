"""Classify by scoring every category."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from vistax.arrays import Rows
from vistax.classify.model import Engine, GroupScorer, Learner, Model, Scorer, batches, top_k
from vistax.classify.scoring.dense import Dense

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


def in_batches(classify: Callable[[np.ndarray], Candidates], vectors: Rows) -> Candidates:
    parts = map(classify, batches(vectors))
    return Candidates(*(np.concatenate(part) for part in zip(*parts, strict=True)))


def best_categories(learner: Learner, model: Model, rows: np.ndarray, top: int) -> Candidates:
    """For these rows of the learner's own training set."""
    if model.reduction is None:
        return in_batches(lambda part: Candidates.of(learner.scores(model, part), top), rows)
    flat = Flat(Dense(), model.along_axes())
    return in_batches(lambda part: flat.classify(model.points(learner.data[part]), top), rows)


class Flat:
    """A model of one classifier for each category, compiled in whichever way is asked for."""

    def __init__(self, engine: Engine, model: Model) -> None:
        self.engine, self.model, self.is_reduced = engine, model, model.reduction is not None
        if model.reduction is not None:
            from vistax.classify.scoring.projected import Projected

            self.engine, self.model = Projected(engine, model.reduction), model.along_axes()

    def classify(self, vectors: Rows, top: int = 1) -> Candidates:
        def one_batch(batch: np.ndarray) -> Candidates:
            codes, images = self.engine.encode(batch), np.arange(len(batch))
            if len(self._parts) == 1:
                return Candidates.of(self._parts[0].scores(codes, images), top)
            from vistax.classify.scoring.best import merge_columns

            found = Candidates.none(len(batch), min(top, len(self.model.bias)))
            for k, scorer in enumerate(self._parts):
                scores = np.ascontiguousarray(scorer.scores(codes, images))
                merge_columns(scores, k * COLUMNS_AT_ONCE, *found)
            return found

        return in_batches(one_batch, vectors)

    def all_scores(self, vectors: np.ndarray) -> tuple[np.ndarray, Any]:
        """(vectors, categories) scores by the fastest means, and the vectors' codes."""
        images, codes = np.arange(len(vectors)), self.engine.encode(vectors)
        return np.hstack([scorer.scores(codes, images) for scorer in self._parts]), codes

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        """(vectors, categories), whose last bits do not depend on the batch, as BLAS's would."""
        images, codes = np.arange(len(vectors)), self.engine.encode(vectors)
        return self._whole.group_scores(codes, images, np.zeros_like(images))

    @cached_property
    def singly(self) -> GroupScorer:
        """Each category is a group of its own."""
        return self.engine.compile_groups(self.model, np.arange(len(self.model.bias) + 1))

    @cached_property
    def _parts(self) -> list[Scorer]:
        firsts = range(0, len(self.model.bias), COLUMNS_AT_ONCE)
        columns = (self.model.columns(slice(first, first + COLUMNS_AT_ONCE)) for first in firsts)
        return list(map(self.engine.compile, columns))

    @cached_property
    def _whole(self) -> GroupScorer:
        return self.engine.compile_groups(self.model, np.array([0, len(self.model.bias)]))
