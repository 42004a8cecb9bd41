"""Models whose terms are tests on a vector's own entries.

`terms` is (terms, tests, 2): an entry's index, and a threshold. A term is 1 where each of its
entries is above its threshold, and 0 elsewhere.
"""

from typing import NamedTuple

import numpy as np

from vistax.classify.methods import EngineSettings
from vistax.classify.model import BATCH, Engine, GroupScorer, Learner, Model, Scorer
from vistax.classify.scoring.dense import Dense
from vistax.classify.scoring.panels import Panels


class StumpLearner(Learner):
    def scores(self, model: Model, rows: np.ndarray) -> np.ndarray:
        parts = np.array_split(rows, len(rows) // BATCH + 1)
        sums = [passed(self.data[part], model.terms) @ model.coef for part in parts]
        return np.concatenate(sums) + model.bias


def passed(vectors: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """(vectors, terms) float32"""
    found = np.ones((len(vectors), len(terms)), bool)
    for entries, thresholds in terms.transpose(1, 2, 0):
        found &= vectors.take(entries.astype(np.intp), axis=1) > thresholds.astype(np.float32)
    return found.astype(np.float32)


def engine(data: np.ndarray | None, settings: EngineSettings) -> Engine:
    """A model holds all that is needed to score with it."""
    return Stumps()


class Stumps(Dense):
    """Each model has terms of its own, so the codes are the vectors themselves."""

    def compile(self, model: Model) -> Scorer:
        return _Scorer(model)

    def compile_groups(self, model: Model, edges: np.ndarray) -> GroupScorer:
        return _GroupScorer(model.terms, Panels.of(model.coef, model.bias, edges))


class _Scorer(NamedTuple):
    model: Model

    def scores(self, codes: np.ndarray, images: np.ndarray) -> np.ndarray:
        return passed(codes[images], self.model.terms) @ self.model.coef + self.model.bias


class _GroupScorer(NamedTuple):
    terms: np.ndarray
    panels: Panels

    def group_scores(self, codes: np.ndarray, images: np.ndarray, groups: np.ndarray) -> np.ndarray:
        distinct, inverse = np.unique(images, return_inverse=True)
        return self.panels.group_scores(passed(codes[distinct], self.terms), inverse, groups)
