"""Ways to score new vectors with an SVM, whose terms are matches with training images."""

from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from operator import is_
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from vistax.classify.methods import EngineSettings
from vistax.classify.model import Engine, GroupScorer, Model, Scorer
from vistax.classify.scoring.panels import Panels
from vistax.match.methods import MATCHES, MatchFunction, columns, match_function


def engine(training: np.ndarray, settings: EngineSettings) -> Engine:
    """The fastest engine for `settings["match"]`, unless `settings["exact"]` forbids tables."""
    parts: list[tuple[slice, Engine]] = []
    for name, run in columns(settings["match"]):
        fast = MATCHES[name].engine
        if fast is None or (settings["exact"] and MATCHES[name].histograms):
            parts.append((run, Matches(training[:, run], match_function([(name, None)]))))
        else:
            parts.append((run, resolve_name(fast)(training[:, run])))
    return parts[0][1] if len(parts) == 1 else Sum(parts)


class Matches:
    """Matches each image with each support vector: exact for any kernel, and slow.

    A search asks many small groups of classifiers, so for it an image is matched once with all
    the training images.
    """

    sparse = False

    def __init__(self, training: np.ndarray, match: MatchFunction) -> None:
        self.training, self.match = training, match

    def encode(self, vectors: np.ndarray) -> "_Batch":
        return _Batch(self, vectors)

    def strongest(self, codes: "_Batch") -> "_Batch":
        return codes

    def work(self, codes: "_Batch") -> np.ndarray:
        return np.full(len(codes.vectors), len(self.training))

    def compile(self, model: Model) -> Scorer:
        return _MatchScorer(self.match, self.training[model.terms], model)

    def compile_groups(self, model: Model, edges: np.ndarray) -> GroupScorer:
        table = np.zeros((len(self.training), len(model.bias)), np.float32)
        table[model.terms] = model.coef
        return _RowScorer(Panels.of(table, model.bias, edges))


class _Batch:
    def __init__(self, engine: Matches, vectors: np.ndarray) -> None:
        self.engine, self.vectors = engine, vectors

    @cached_property
    def matches(self) -> np.ndarray:
        return self.engine.match(self.vectors, self.engine.training)


class _MatchScorer(NamedTuple):
    match: MatchFunction
    support: np.ndarray
    model: Model

    def scores(self, codes: _Batch, images: np.ndarray) -> np.ndarray:
        return self.match(codes.vectors[images], self.support) @ self.model.coef + self.model.bias


class _RowScorer(NamedTuple):
    panels: Panels

    def group_scores(self, codes: _Batch, images: np.ndarray, groups: np.ndarray) -> np.ndarray:
        return self.panels.group_scores(codes.matches, images, groups)


class Sum(NamedTuple):
    """For a kernel that is a sum over runs of columns: each run has an engine of its own."""

    parts: Sequence[tuple[slice, Engine]]

    @property
    def sparse(self) -> bool:
        return any(part.sparse for _, part in self.parts)

    def encode(self, vectors: np.ndarray) -> list[Any]:
        return [part.encode(vectors[:, run]) for run, part in self.parts]

    def strongest(self, codes: Sequence[Any]) -> Sequence[Any]:
        kept = [part.strongest(own) for (_, part), own in zip(self.parts, codes, strict=True)]
        return codes if all(map(is_, kept, codes)) else kept

    def work(self, codes: Sequence[Any]) -> np.ndarray:
        return _total(part.work(own) for (_, part), own in zip(self.parts, codes, strict=True))

    def compile(self, model: Model) -> Scorer:
        return _SumScorer([part.compile(self._share(model)) for _, part in self.parts])

    def compile_groups(self, model: Model, edges: np.ndarray) -> GroupScorer:
        shared = self._share(model)
        return _SumScorer([part.compile_groups(shared, edges) for _, part in self.parts])

    def _share(self, model: Model) -> Model:
        return model._replace(bias=model.bias / len(self.parts))


class _SumScorer(NamedTuple):
    scorers: Sequence[Any]

    def scores(self, codes: Sequence[Any], images: np.ndarray) -> np.ndarray:
        return _total(s.scores(own, images) for s, own in zip(self.scorers, codes, strict=True))

    def group_scores(
        self, codes: Sequence[Any], images: np.ndarray, groups: np.ndarray
    ) -> np.ndarray:
        pairs = zip(self.scorers, codes, strict=True)
        return _total(scorer.group_scores(own, images, groups) for scorer, own in pairs)


def _total(terms: Iterable[np.ndarray]) -> np.ndarray:
    return reduce(np.add, terms)
