"""A classifier that takes up a screen's labels, or gives them back, in a fraction of a second.

It is the blend's kernel member on fixed landmarks, which need no labels. A label then only adds a
term to two sums, and fitting solves one system of landmarks squared, however many labels there are.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.optimize import minimize
from scipy.special import log_softmax

from vistax.classify.blend.kernel_cosine import JITTER, kernel_cosine
from vistax.classify.linear import class_sums
from vistax.classify.model import batches
from vistax.labelling.space import gaussian_kernel

LANDMARKS = 1024
SHARPNESS, RIDGE = 0.3, 0.02  # as in the blend's smooth kernel
# The weights of the scores and of the log of a category's size, until held-out labels say better.
USUAL_WEIGHTS = np.array([8.0, 0.5])
# "None of these" has a logit this far behind the best one of a held-out image at this quantile.
STRANGER_BEHIND, STRANGE = 1.5, 0.05


class Labelled(NamedTuple):
    points: np.ndarray  # (images, dimensions)
    categories: np.ndarray  # (images,)


class Outputs(NamedTuple):
    """A regression's own outputs as its terms, for which `kernel_cosine` gives a square matrix."""

    residuals: np.ndarray

    def without(self, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.eye(len(self.residuals), dtype=np.float32), self.residuals


class Learner:
    """Categories are numbers from 0. One that has no label is never guessed."""

    def __init__(self, landmarks: np.ndarray) -> None:
        self.landmarks, self.weights = landmarks, USUAL_WEIGHTS
        self.stranger = 0.0  # the logit of an image's being of none of the known categories
        self._prior = self._kernel(landmarks) + JITTER * np.eye(len(landmarks))
        self._products = RIDGE * self._prior
        self._by_category = np.zeros((0, len(landmarks)))
        self.sizes = np.zeros(0, int)

    def learn(self, labelled: Labelled, sign: int = 1) -> None:
        """Add these labels, or with a `sign` of -1 take them back. `fit` must follow."""
        more = max(labelled.categories.max(initial=-1) + 1 - len(self.sizes), 0)
        self._by_category = np.pad(self._by_category, [(0, more), (0, 0)])
        self.sizes = np.pad(self.sizes, (0, more))
        for points, categories in zip(*map(batches, labelled), strict=True):
            kernel = self._kernel(points).astype(float)
            self._products += sign * (kernel.T @ kernel)
            self._by_category += sign * class_sums(kernel, categories, len(self.sizes))
            self.sizes += sign * np.bincount(categories, minlength=len(self.sizes))

    def fit(self, rejected: Labelled, calibrating: Labelled | None = None) -> None:
        """`rejected` images are not of the categories beside them. `calibrating` are some of the
        labels that were learned, from which the probabilities' weights are then fitted anew."""
        self.known = np.flatnonzero(self.sizes)
        sums, sizes = self._by_category[self.known], self.sizes[self.known]
        self._root = cholesky(self._products, lower=True, check_finite=False)
        coef = cho_solve((self._root, True), sums.T, check_finite=False)
        directions, bias = kernel_cosine(Outputs(np.diag(sizes) - sums @ coef), self.known[:0])
        if calibrating:
            outputs, truth = self._held_out(calibrating, coef)
            scores = outputs @ directions + bias
            self.weights = _likeliest_weights(scores, np.log(sizes), truth)
            if len(truth):
                best = (self.weights[0] * scores + self.weights[1] * np.log(sizes)).max(axis=1)
                self.stranger = float(np.quantile(best, STRANGE) - STRANGER_BEHIND)
        coef = self._with_rejections(coef, rejected)
        self._coef = (self.weights[0] * coef @ directions).astype(np.float32)
        self._bias = (self.weights @ [bias, np.log(sizes)]).astype(np.float32)

    def logits(self, points: np.ndarray) -> np.ndarray:
        """(points, known categories)"""
        return self._kernel(points) @ self._coef + self._bias

    def whitened(self, points: np.ndarray) -> np.ndarray:
        """(landmarks, points) whose products are the regression's posterior covariances, in units
        of a label's noise."""
        return solve_triangular(self._root, self._kernel(points).T, lower=True, check_finite=False)

    def covariances(self, points: np.ndarray) -> np.ndarray:
        """(points, points) of the regression's outputs, given the labels."""
        within, unsure = self._factors(points)
        return gaussian_kernel(points, points, SHARPNESS) - within.T @ within + unsure.T @ unsure

    def variances(self, points: np.ndarray) -> np.ndarray:
        """(points,) the diagonal of `covariances`."""
        within, unsure = self._factors(points)
        return (1 - np.square(within).sum(axis=0) + np.square(unsure).sum(axis=0)).clip(0)

    def _factors(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the prior's part that the landmarks span, and of what the labels leave of that."""
        kernel, roots = self._kernel(points).T, (self._prior_root, self._root / np.sqrt(RIDGE))
        within, unsure = (
            solve_triangular(root.astype(np.float32), kernel, lower=True, check_finite=False)
            for root in roots
        )
        return within, unsure

    @cached_property
    def _prior_root(self) -> np.ndarray:
        return cholesky(self._prior, lower=True, check_finite=False)

    def _kernel(self, points: np.ndarray) -> np.ndarray:
        return gaussian_kernel(points, self.landmarks, SHARPNESS)

    def _held_out(self, labelled: Labelled, coef: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each image's outputs without its own label, and that label's place among the known."""
        has_others = self.sizes[labelled.categories] > 1
        points = labelled.points[has_others]
        truth = np.searchsorted(self.known, labelled.categories[has_others])
        leverage = np.square(self.whitened(points)).sum(axis=0)
        outputs = self._kernel(points) @ coef
        outputs[np.arange(len(truth)), truth] -= leverage
        return outputs / (1 - leverage)[:, None], truth

    def _with_rejections(self, coef: np.ndarray, rejected: Labelled) -> np.ndarray:
        """A rejection is one more row, with a target of 0, in its own category's regression."""
        is_known = np.isin(rejected.categories, self.known)
        points = rejected.points[is_known]
        places = np.searchsorted(self.known, rejected.categories[is_known])
        kernel, whitened, steps = self._kernel(points), self.whitened(points), np.zeros_like(coef)
        for place in np.unique(places):
            own = whitened[:, places == place]
            errors = kernel[places == place] @ coef[:, place]
            steps[:, place] = own @ np.linalg.solve(own.T @ own + np.eye(len(errors)), errors)
        return coef - solve_triangular(self._root, steps, "T", lower=True, check_finite=False)


def _likeliest_weights(scores: np.ndarray, sizes: np.ndarray, truth: np.ndarray) -> np.ndarray:
    terms = np.stack([scores, np.broadcast_to(sizes, scores.shape)]).astype(np.float32)
    true = terms[:, np.arange(len(truth)), truth].sum(axis=1, dtype=float)
    prior = np.array([0.1, 10])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(np.tensordot(weights, terms, 1), axis=1)
        away = weights - USUAL_WEIGHTS
        slope = (terms * np.exp(logs)).sum(axis=(1, 2)) - true + 2 * prior * away
        return prior @ away**2 - logs[np.arange(len(truth)), truth].sum(), slope

    bounds = [(0.5, 40), (0, 1.5)]
    return minimize(loss, USUAL_WEIGHTS, jac=True, bounds=bounds, options={"ftol": 1e-5}).x
