"""Training images in the form that their classifier learns from.

A classifier reads the vectors themselves, their coordinates along principal axes, the matrix of
their matches, or their distances to landmarks. Only the four classes here know the difference.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, ClassVar, Self

import numpy as np

from vistax.arrays import ChosenRows, Rows, StoredRows, first_columns
from vistax.classify.basis import coordinates, principal_axes
from vistax.classify.blend.recipe import Recipe
from vistax.classify.fairness import fit_fairly
from vistax.classify.methods import CLASSIFIERS, ClassifierSettings, EngineSettings
from vistax.classify.model import Engine, Learner, Model, batches
from vistax.collection.dataset.labelled import Dataset
from vistax.match.blocks import cross_strips
from vistax.match.methods import match_function

VECTORS = "vectors/train.npy"
Similarity = Callable[[np.ndarray, np.ndarray], np.ndarray]  # of some images to some others


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """For a classifier that learns from the vectors, and whose model alone can score new ones."""

    images: Dataset
    data: Any  # what the learner reads: a row for each image, in an array or as `StoredRows`
    scoring: np.ndarray  # what the engine is made from
    settings: ClassifierSettings
    threads: int = 1
    split: int = 0  # each split has random draws of its own
    # For features that learn from labels: every image's vector, were only these rows learned from.
    relearn: Callable[[np.ndarray], np.ndarray] | None = None

    uses_kernel: ClassVar[bool] = False
    # Where a run of the workflow keeps the two arrays.
    data_file: ClassVar[str] = VECTORS
    scoring_file: ClassVar[str] = VECTORS

    @classmethod
    def from_vectors(
        cls,
        images: Dataset,
        vectors: np.ndarray,
        settings: ClassifierSettings,
        rng: np.random.Generator,
    ) -> Self:
        return cls(images, vectors, vectors, settings)

    @staticmethod
    def width(images: int, length: int, dimensions: int) -> int:
        """The columns of `data`, for so many vectors of this length."""
        return length

    @cached_property
    def learner(self) -> Learner:
        learner = resolve_name(CLASSIFIERS[self.settings["classifier"]].learner)
        return learner(
            self.data, self.settings, self.threads, self.images.groups, self.images.labels
        )

    def engine(self) -> Engine:
        return make_engine(self.scoring, self.settings)

    def rng(self, step: str, **place: str | int) -> np.random.Generator:
        seed, classifier = self.settings["seed"], self.settings["classifier"]
        return self.images.rng(seed, step, self.split, classifier=classifier, **place)

    def fit(self, rng: np.random.Generator, rows: np.ndarray | None = None) -> Model:
        """A classifier for each category, from these rows or from all."""
        rows = np.arange(len(self.images)) if rows is None else rows
        return fit_fairly(self.learner, rows, self.images.labels[rows], rng)

    def blind_to_others(self, rows: np.ndarray, rng: np.random.Generator) -> Self:
        """The same images, described by features that saw the labels of these rows alone."""
        if self.relearn is None:
            return self
        return self.from_vectors(self.images, self.relearn(rows), self.settings, rng)

    def only(self, rows: np.ndarray) -> Self:
        """These images alone, numbered in this order."""
        if np.array_equal(rows, np.arange(len(self.images))):
            return self
        data, scoring = self._only(rows)
        return type(self)(self.images.only(rows), data, scoring, self.settings, self.threads)

    def plus(self, images: Dataset, vectors: np.ndarray) -> Self:
        """With more vectors after these. `images` lists the old images and the new."""
        return type(self)(images, *self._plus(vectors), self.settings, self.threads)

    def detached(self, model: Model) -> tuple[np.ndarray, Model]:
        """The smallest scoring data that the model needs, and the model in terms of it."""
        return self.scoring[:0], model

    def similarity(self) -> Similarity:
        """The cosine between two images, as seen from the centre of all."""
        total = sum(batch.sum(axis=0, dtype=float) for batch in batches(self.data))
        centre = np.asarray(total / len(self.data), np.float32)
        lengths = np.concatenate([np.linalg.norm(b - centre, axis=1) for b in batches(self.data)])
        lengths += 1e-12

        def between(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
            products = (self.data[rows] - centre) @ (self.data[columns] - centre).T
            return products / lengths[rows, None] / lengths[columns]

        return between

    def _only(self, rows: np.ndarray) -> tuple[Rows, np.ndarray]:
        is_stored = isinstance(self.data, StoredRows)
        return ChosenRows(self.data, rows) if is_stored else self.data[rows], self.scoring

    def _plus(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.vstack([self.data, vectors]), self.scoring


class OnBasis(TrainingSet):
    """`data` is coordinates along principal axes, and `scoring` is those axes."""

    data_file, scoring_file = "basis/coordinates.npy", "basis/axes.npy"

    @classmethod
    def from_vectors(
        cls,
        images: Dataset,
        vectors: np.ndarray,
        settings: ClassifierSettings,
        rng: np.random.Generator,
    ) -> Self:
        axes = principal_axes(vectors, settings["match"], settings["dimensions"], rng)
        points = _stacked(
            coordinates(vectors, settings["match"], axes), len(vectors), axes.shape[1]
        )
        return cls(images, points, axes, settings)

    @staticmethod
    def width(images: int, length: int, dimensions: int) -> int:
        return min(length, dimensions)

    def detached(self, model: Model) -> tuple[np.ndarray, Model]:
        if model.reduction is not None:
            same = np.eye(len(model.coef), dtype=np.float32)
            return model.points(self.scoring), model.along_axes()._replace(reduction=same)
        if len(model.bias) ** 2 > model.coef.size:
            return self.scoring, model
        return self.scoring @ model.coef, _one_term_each(model)

    def _plus(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        more = coordinates(vectors, self.settings["match"], self.scoring)
        return np.vstack([self.data, *more]), self.scoring


class OnMatch(TrainingSet):
    """`data` is the (images, images) kernel, and `scoring` is the vectors."""

    uses_kernel, data_file = True, "match/train.npy"

    @classmethod
    def from_vectors(
        cls,
        images: Dataset,
        vectors: np.ndarray,
        settings: ClassifierSettings,
        rng: np.random.Generator,
    ) -> Self:
        strips = cross_strips(match_function(settings["match"]), vectors, vectors, 1)
        return cls(images, _stacked(strips, len(vectors), len(vectors)), vectors, settings)

    @staticmethod
    def width(images: int, length: int, dimensions: int) -> int:
        return images

    def detached(self, model: Model) -> tuple[np.ndarray, Model]:
        if all(name == "linear" for name, _ in self.settings["match"]):
            # Each classifier's support vectors add up to one.
            return model.coef.T @ self.scoring[model.terms], _one_term_each(model)
        return self.scoring, model  # the engine's tables depend on every training vector

    def similarity(self) -> Similarity:
        means = self.data.mean(axis=1, dtype=float)
        offsets = means - means.mean() / 2
        lengths = np.sqrt(np.maximum(self.data.diagonal() - 2 * offsets, 1e-12))

        def between(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
            products = self.data[np.ix_(rows, columns)] - offsets[rows, None] - offsets[columns]
            return products / lengths[rows, None] / lengths[columns]

        return between

    def _only(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.data[np.ix_(rows, rows)], self.scoring[rows]

    def _plus(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        everything, old = np.vstack([self.scoring, vectors]), len(self.data)
        kernel = np.empty((len(everything), len(everything)), np.float32)
        kernel[:old, :old] = self.data
        kernel[old:] = match_function(self.settings["match"])(vectors, everything)
        kernel[:old, old:] = kernel[old:, :old].T
        return kernel, everything


class OnLandmarks(TrainingSet):
    """`data` is the vectors, and `scoring` is the record of a blend's `Recipe`. Its weights are all
    equal until `vistax.classify.blend_tuning` has set them."""

    scoring_file = "blend/recipe.npy"

    @classmethod
    def from_vectors(
        cls,
        images: Dataset,
        vectors: np.ndarray,
        settings: ClassifierSettings,
        rng: np.random.Generator,
    ) -> Self:
        ends = [end for _, end in settings["match"]]
        recipe = Recipe.untuned(vectors, ends, images.labels, rng)
        return cls(images, vectors, recipe.as_record(), settings)

    @cached_property
    def learner(self) -> Learner:
        learner: Any = super().learner
        learner.recipe = Recipe.from_record(self.scoring)
        return learner

    def detached(self, model: Model) -> tuple[np.ndarray, Model]:
        return self.scoring, model

    def similarity(self) -> Similarity:
        """In the first part of the vectors, which for DINOv2 is the class token."""
        first = first_columns(self.data, self.scoring["edges"][0, 1])
        return TrainingSet(self.images, first, self.scoring, self.settings).similarity()

    def _only(self, rows: np.ndarray) -> tuple[Rows, np.ndarray]:
        recipe, numbers = Recipe.from_record(self.scoring), np.full(len(self.data) + 1, -1)
        numbers[rows] = np.arange(len(rows))
        return super()._only(rows)[0], replace(recipe, rows=numbers[recipe.rows]).as_record()


def kind_of(classifier: str) -> type[TrainingSet]:
    kinds = {"vectors": TrainingSet, "basis": OnBasis, "match": OnMatch, "landmarks": OnLandmarks}
    return kinds[CLASSIFIERS[classifier].reads]


def make_engine(scoring: np.ndarray | None, settings: EngineSettings) -> Engine:
    return resolve_name(CLASSIFIERS[settings["classifier"]].engine)(scoring, settings)


def _one_term_each(model: Model) -> Model:
    count = len(model.bias)
    return Model(np.arange(count), np.eye(count, dtype=np.float32), model.bias)


def _stacked(strips: Iterable[np.ndarray], rows: int, columns: int) -> np.ndarray:
    """As `np.vstack`, without holding everything twice."""
    matrix, done = np.empty((rows, columns), np.float32), 0
    for strip in strips:
        matrix[done : done + len(strip)] = strip
        done += len(strip)
    return matrix
