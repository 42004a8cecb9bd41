"""Fit a blend's members, and join them by the weights of its recipe."""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from vistax.arrays import Rows, first_columns
from vistax.classify.basis import principal_axes
from vistax.classify.blend.kernel_cosine import OnAllImages, OnLandmarks, Regression, kernel_cosine
from vistax.classify.blend.recipe import Recipe, evenly
from vistax.classify.cosine import Cosine
from vistax.classify.model import Learner, Model, batches
from vistax.seeds import generator

MAX_FOR_KERNELS = 60_000  # images, drawn evenly from the categories; `cosine` learns from all
Member = tuple[np.ndarray, np.ndarray]  # (its terms, categories) weights, and (categories,) biases


class Blend(Learner):
    """A model's `terms` are the landmarks that it has learned from."""

    is_fair = True
    recipe: Recipe

    def fit(self, rows: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Model:
        members = Members(self, rows, labels).without(rows[:0])
        return self.joined(members, rows, labels)

    def joined(self, members: list[Member], rows: np.ndarray, labels: np.ndarray) -> Model:
        weighted = [
            (w * coef, w * bias)
            for w, (coef, bias) in zip(self.recipe.weights, members, strict=True)
        ]
        cosine, *kernels = (coef for coef, _ in weighted)
        coef = np.vstack([cosine, sum(bias for _, bias in weighted), *kernels], dtype=np.float32)
        bias = self.recipe.size_weight * log_sizes(labels)
        return Model(self.landmarks_among(rows), coef, bias.astype(np.float32))

    def scores(self, model: Model, rows: np.ndarray) -> np.ndarray:
        terms = (self.recipe.terms(self.data[part], model.terms) for part in batches(rows))
        empty = np.zeros((0, len(model.bias)), np.float32)
        return np.vstack([empty, *(each @ model.coef + model.bias for each in terms)])

    def landmarks_among(self, rows: np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.isin(self.recipe.rows, rows))

    @cached_property
    def first_part(self) -> Rows:
        return first_columns(self.data, self.recipe.edges[1])

    @cached_property
    def cosine(self) -> tuple[Cosine, np.ndarray]:
        """The learner of the first member, and the axes of the first part along which it learns."""
        first = self.first_part
        rng, linear = generator(self.settings["seed"], "blend"), [("linear", None)]
        axes = principal_axes(first, linear, self.settings["dimensions"], rng)
        points = (
            first if len(axes) == axes.shape[1] else np.vstack([b @ axes for b in batches(first)])
        )
        return Cosine(points, self.settings), axes  # type: ignore[arg-type]


class Members:
    """The members as fitted to some rows, ready to have any of those rows left out again."""

    def __init__(self, blend: Blend, rows: np.ndarray, labels: np.ndarray) -> None:
        self.blend, self.recipe, self.rows, self.labels = blend, blend.recipe, rows, labels
        self._place = np.full(len(blend.data), -1)  # of each row of the training set in `rows`
        self._place[rows] = np.arange(len(rows))
        known, own = self.recipe.rows, np.argsort(self.recipe.rows)
        self._compared = None
        self.regressions: list[Regression]
        if np.isin(rows, known).all():
            self._compared = self.recipe.compare(blend.data[rows])
            places = own[np.searchsorted(known[own], rows)]
            self.regressions = [
                OnAllImages(kernel, rows, places, labels, ridge)
                for kernel, ridge in zip(self._compared[0], self.recipe.ridges, strict=True)
            ]
            return
        some = rows[evenly(labels, MAX_FOR_KERNELS, generator(blend.settings["seed"], "kernels"))]
        among_landmarks = self.recipe.compare(self.recipe.landmark_vectors())[0]
        self.regressions = [
            OnLandmarks(partial(self._kernel_batches, k), some, labels.max() + 1, own_kernel, ridge)
            for k, (own_kernel, ridge) in enumerate(
                zip(among_landmarks, self.recipe.ridges, strict=True)
            )
        ]

    def without(self, held: np.ndarray) -> list[Member]:
        (learner, axes), kept = self.blend.cosine, ~np.isin(self.rows, held)
        linear = learner.fit(self.rows[kept], self.labels[kept], generator())
        kernels = (kernel_cosine(regression, held) for regression in self.regressions)
        return [(axes @ linear.coef, linear.bias), *kernels]

    def compare(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As `Recipe.compare`, for some of the rows."""
        if self._compared is None:
            return self.recipe.compare(self.blend.data[rows])
        return self._compared[0][:, self._place[rows]], self._compared[1][self._place[rows]]

    def _kernel_batches(
        self, number: int, rows: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        alone = self.recipe.with_kernels(np.arange(len(self.recipe.ridges)) == number)
        for part in batches(rows, 4096):
            yield alone.compare(self.blend.data[part])[0][0], self.labels[self._place[part]]


def log_sizes(labels: np.ndarray) -> np.ndarray:
    """(categories,) with a mean of 0."""
    logs = np.log(np.bincount(labels))
    return logs - logs.mean()
