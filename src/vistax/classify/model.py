"""What every classifier has in common: the model type, and how models are fitted and scored."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from vistax.arrays import Rows
from vistax.classify.methods import ClassifierSettings


class Model(NamedTuple):
    """Classifiers whose scores are weighted sums of the same terms.

    For an SVM a term is the match with one training image; for a linear model, one coordinate.
    """

    terms: np.ndarray  # (terms, ...) which ones, in the learner's own words
    coef: np.ndarray  # (terms, classifiers) float32
    bias: np.ndarray  # (classifiers,) float32
    # (terms, axes) where a linear model of many categories first reduces its terms to a few axes.
    # `coef` then has a row for each axis.
    reduction: np.ndarray | None = None

    def points(self, terms: np.ndarray) -> np.ndarray:
        """(images, rows of coef) from the images' terms."""
        return terms if self.reduction is None else terms @ self.reduction

    def along_axes(self) -> "Model":
        """The model whose terms are the `points` of this one."""
        return Model(np.arange(len(self.coef)), self.coef, self.bias)

    def columns(self, classifiers: np.ndarray | slice) -> "Model":
        return self._replace(coef=self.coef[:, classifiers], bias=self.bias[classifiers])

    def mixed(self, mix: np.ndarray, offset: np.ndarray | float = 0.0) -> "Model":
        """The classifiers whose scores are `scores @ mix + offset`."""
        mix = np.asarray(mix, np.float32)
        return self._replace(coef=self.coef @ mix, bias=(self.bias @ mix + offset).astype("f4"))

    def arrays(self, prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
        return ((prefix + name, a) for name, a in self._asdict().items() if a is not None)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str = "") -> "Model":
        return cls(
            **{name: arrays[prefix + name] for name in cls._fields if prefix + name in arrays}
        )


class Learner(ABC):
    """Fits models to parts of one training set. `rows` are indices into that set.

    A new classifier gives `fit`. It also gives `scores` unless its terms are the columns of `data`.
    """

    is_fair = False  # to rare categories, with no help from `fairness.fit_fairly`

    def __init__(
        self,
        data: np.ndarray,
        settings: ClassifierSettings,
        threads: int = 1,
        groups: np.ndarray | None = None,
        labels: np.ndarray | None = None,
    ) -> None:
        self.data, self.settings, self.threads = data, settings, threads
        self.groups = np.arange(len(data)) if groups is None else groups  # as in `Dataset`
        self.labels = np.zeros(len(data), int) if labels is None else labels  # of the whole set

    @abstractmethod
    def fit(self, rows: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Model:
        """One classifier for each label, from 0 up; the highest score wins."""

    def fit_branch(self, rows: np.ndarray, sides: np.ndarray, rng: np.random.Generator) -> Model:
        """The same for groups of categories, whatever their sizes. Two groups share one
        classifier, which is positive for the second."""
        model = self.fit(rows, sides, rng)
        if len(model.bias) != 2:
            return model
        return Model(model.terms, np.diff(model.coef), np.diff(model.bias))

    def scores(self, model: Model, rows: np.ndarray) -> np.ndarray:
        """(rows, classifiers)"""
        return model.points(self.data[rows]) @ model.coef + model.bias


class Scorer(Protocol):
    def scores(self, codes: Any, images: np.ndarray) -> np.ndarray:
        """(images, classifiers) for these images of an encoded batch."""


class GroupScorer(Protocol):
    def group_scores(self, codes: Any, images: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """(pairs, widest group) the scores of `images[p]` by the classifiers of `groups[p]`.
        Beyond a narrower group's end the values mean nothing."""


class Engine(Protocol):
    """Scores new vectors quickly. A batch is encoded once, however many models then see it."""

    @property
    def sparse(self) -> bool:
        """Whether a classifier gathers its weights from a table, or reads them in a row."""

    def encode(self, vectors: np.ndarray) -> Any:
        """The batch's codes, which hold good until the next call."""

    def strongest(self, codes: Any) -> Any:
        """Cheaper codes that give nearly the same scores; the same ones if there are none."""

    def work(self, codes: Any) -> np.ndarray:
        """(images,) the multiply-adds of one classifier."""

    def compile(self, model: Model) -> Scorer: ...

    def compile_groups(self, model: Model, edges: np.ndarray) -> GroupScorer:
        """Group g is the classifiers from `edges[g]` to `edges[g + 1]`."""


BATCH = 1024


def batches(vectors: Rows, size: int = BATCH) -> Iterator[np.ndarray]:
    return (vectors[start : start + size] for start in range(0, len(vectors), size))


def batch_scores(engine: Engine, scorer: Scorer, vectors: Rows) -> Iterator[np.ndarray]:
    """(images, classifiers) for one batch of the vectors after another."""
    return (scorer.scores(engine.encode(b), np.arange(len(b))) for b in batches(vectors))


def top_k(scores: np.ndarray, count: int) -> np.ndarray:
    """(images, at most count) the columns with the highest scores. Ties go to the lower one."""
    count = min(count, scores.shape[1])
    best = np.sort(np.argpartition(-scores, count - 1, axis=1)[:, :count], axis=1)
    order = np.argsort(-np.take_along_axis(scores, best, 1), axis=1, kind="stable")
    return np.take_along_axis(best, order, 1)
