"""Weigh a blend's members by their held-out scores.

No one classifier suits every collection: `cosine` suits a few images of each of many categories,
and a kernel suits a category with many images or several looks. Five numbers are fitted here, too
few to flatter the held-out scores that they are fitted on.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from vistax.classify.blend.learner import Blend, Members, log_sizes
from vistax.classify.blend.recipe import Recipe, log_distances
from vistax.classify.flat import Candidates
from vistax.classify.folds import Fold, Folds
from vistax.classify.held_out import CANDIDATES, CrossValidation, HeldOut
from vistax.classify.model import Model, batches, top_k
from vistax.classify.training_set import TrainingSet
from vistax.progress import tracked
from vistax.seeds import generator

SHORTLISTED = 64  # categories whose members' scores are kept for each image
MAX_WEIGHED = 6000  # held-out images of each kind of fold, on which the weights are fitted
CLEAR_GAIN = 1.5  # standard errors by which the kernels must beat `cosine` alone, to be kept
# Images count as the inverse square root of their category's size: halfway between a collection
# that has its own mix and one in which categories are equally common.
BALANCE = 0.5
FAR = 0.9  # the share of the images of random folds that are nearer to a landmark
MAX_TEMPERING = 0.6


class Scored(NamedTuple):
    """Held-out images, and each member's scores for their likeliest categories."""

    rows: np.ndarray  # (images,)
    categories: np.ndarray  # (images, shortlisted)
    scores: np.ndarray  # (images, shortlisted, members)
    nearest: np.ndarray  # (images,) the log distance to the nearest landmark that was trained on

    @classmethod
    def join(cls, parts: list["Scored"]) -> "Scored":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def only(self, chosen: np.ndarray) -> "Scored":
        return Scored(*(array[chosen] for array in self))


def tune_blend(
    training: TrainingSet, folds: Folds, candidates: int = CANDIDATES
) -> tuple[TrainingSet, Model, CrossValidation]:
    """The training set with its recipe tuned, the model of all its images, and their scores while
    they were held out. One solution of each kernel's regression serves all three."""
    blend, labels, rows = training.learner, training.images.labels, np.arange(len(training.images))
    assert isinstance(blend, Blend)
    members = Members(blend, rows, labels)
    every = [(kind, fold) for kind, own in enumerate(folds) for fold in own]
    found = [(kind, _scored(members, fold)) for kind, fold in tracked(every, len(every), "folds")]
    by_kind = [[each for own, each in found if own == kind] for kind in range(len(folds))]
    recipe = _weighed(blend.recipe, [Scored.join(each) for each in by_kind[:2] if each], labels)
    held_out = CrossValidation(*(_held_out(recipe, each, labels, candidates) for each in by_kind))

    is_kept = recipe.weights[1:] > 0
    tuned = replace(training, scoring=recipe.with_kernels(is_kept).as_record())
    members.regressions = [
        each for each, kept in zip(members.regressions, is_kept, strict=True) if kept
    ]
    assert isinstance(tuned.learner, Blend)
    return tuned, tuned.learner.joined(members.without(rows[:0]), rows, labels), held_out


def _scored(members: Members, fold: Fold) -> Scored:
    fitted = members.without(np.setdiff1d(members.rows, fold.trained))
    known, first, parts = members.blend.landmarks_among(fold.trained), members.blend.first_part, []
    for rows in batches(fold.scored):
        kernels, distances = members.compare(rows)
        terms = first[rows], *kernels
        scores = np.stack(
            [x @ coef + bias for x, (coef, bias) in zip(terms, fitted, strict=True)], 2
        )
        votes = (scores / (scores.std(axis=1, keepdims=True) + 1e-12)).sum(axis=2)
        categories = top_k(votes, SHORTLISTED).astype(np.int16)
        nearest = log_distances(distances[:, known].min(axis=1, initial=1e3))
        parts.append(
            Scored(rows, categories, np.take_along_axis(scores, categories[..., None], 1), nearest)
        )
    return Scored.join(parts)


def _held_out(recipe: Recipe, folds: list[Scored], labels: np.ndarray, candidates: int) -> HeldOut:
    parts, by_size = [], recipe.size_weight * log_sizes(labels)
    for fold in folds:
        shrinking = np.exp(-recipe.tempering[2] * recipe.remoteness(fold.nearest))[:, None]
        scores = shrinking * (fold.scores @ recipe.weights) + by_size[fold.categories]
        places, best = Candidates.of(scores.astype(np.float32), candidates)
        parts.append((fold.rows, Candidates(np.take_along_axis(fold.categories, places, 1), best)))
    return HeldOut.join(labels, parts)


def _weighed(recipe: Recipe, kinds: list[Scored], labels: np.ndarray) -> Recipe:
    """`kinds` are the images of the random folds, and then those of the similar-together ones."""
    if not kinds:
        return replace(recipe, weights=np.eye(len(recipe.weights))[0])
    # Where an image of another category is as near as ever, holding a category's similar images out
    # has only made that one the likelier. So they count where they are far from all that is left.
    far = np.quantile(kinds[0].nearest, FAR)
    kinds = [kinds[0], *(each.only(each.nearest > far) for each in kinds[1:])]
    drawn = [each.only(generator().permutation(len(each.rows))[:MAX_WEIGHED]) for each in kinds]
    sample = Scored.join(drawn)
    recipe = replace(
        recipe, tempering=np.array([sample.nearest.mean(), sample.nearest.std() + 0.05, 0])
    )
    problem = Weighing(sample, recipe.remoteness(sample.nearest), labels)
    alone, blended = problem.solve(members=1), problem.solve(len(recipe.weights))
    # An image is there once for each kind of fold, and its gains are not independent.
    gains = np.bincount(
        sample.rows, problem.weights * (problem.losses(alone) - problem.losses(blended))
    )
    point = blended if gains.sum() > CLEAR_GAIN * np.linalg.norm(gains) else alone
    weights, size_weight, tempering = problem.unpacked(point)
    recipe = replace(
        recipe,
        weights=weights / problem.spreads,
        size_weight=np.array(size_weight),
        tempering=np.append(recipe.tempering[:2], tempering),
    )
    plain = replace(recipe, weights=np.eye(len(weights))[0], size_weight=np.array(0.0))
    scored = (_held_out(each, drawn[:1], labels, CANDIDATES) for each in (plain, recipe))
    return replace(recipe, accuracies=np.array([each.accuracy for each in scored]))


class Weighing:
    """The likelihood of held-out images' labels. A point is the members' weights, the weight of
    the categories' sizes, and the tempering."""

    def __init__(self, sample: Scored, remoteness: np.ndarray, labels: np.ndarray) -> None:
        truth = labels[sample.rows]
        self.is_true = sample.categories == truth[:, None]
        self.weights = np.bincount(labels)[truth] ** -BALANCE * self.is_true.any(axis=1)
        self.weights /= self.weights.sum() or 1
        centred = sample.scores - sample.scores.mean(axis=1, keepdims=True)
        self.spreads = centred.reshape(-1, centred.shape[2]).std(axis=0, dtype=float) + 1e-12
        self.scores = np.ascontiguousarray((centred / self.spreads).transpose(2, 0, 1), np.float32)
        self.sizes = log_sizes(labels)[sample.categories].astype(np.float32)
        self.remoteness = remoteness.astype(np.float32)

    def solve(self, members: int) -> np.ndarray:
        """The likeliest point at which only the first so many members count."""
        count = len(self.scores)
        bounds = (
            [(0, None)] * members + [(0, 0)] * (count - members) + [(-1.5, 1), (0, MAX_TEMPERING)]
        )
        start = np.array([1 / members] * members + [0] * (count - members + 2), float)
        point = minimize(self._loss, start, jac=True, bounds=bounds, options={"ftol": 1e-6}).x
        if point[:count].sum() < 0.01:  # scores that say nothing must still rank the categories
            point[0] = 0.01
        return point

    @staticmethod
    def unpacked(point: np.ndarray) -> tuple[np.ndarray, float, float]:
        return point[:-2], float(point[-2]), float(point[-1])

    def losses(self, point: np.ndarray) -> np.ndarray:
        """(images,) minus the log probability of each one's label."""
        return self._terms(point)[0]

    def _terms(self, point: np.ndarray) -> tuple[np.ndarray, ...]:
        weights, size_weight, tempering = self.unpacked(point)
        shrinking = np.exp(-tempering * self.remoteness)
        blended = np.tensordot(weights.astype(np.float32), self.scores, 1) * shrinking[:, None]
        logits = blended + (size_weight + 1 - BALANCE) * self.sizes
        logits -= logits.max(axis=1, keepdims=True)
        odds = np.exp(np.maximum(logits, -40))
        totals = odds.sum(axis=1)
        losses = np.log(totals) - (logits * self.is_true).sum(axis=1)
        return losses, odds / totals[:, None] - self.is_true, shrinking, blended

    def _loss(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        losses, errors, shrinking, blended = self._terms(point)
        errors *= self.weights[:, None].astype(np.float32)
        of_members = (
            self.scores.reshape(len(self.scores), -1) @ (errors * shrinking[:, None]).ravel()
        )
        others = np.vdot(errors, self.sizes), -(errors * blended).sum(axis=1) @ self.remoteness
        # A weak prior keeps the weights finite where no held-out image is wrong, and the other two
        # near 0 where there are few images.
        prior = np.array([0.02] * len(self.scores) + [4, 10]) * (self.weights @ self.weights)
        return self.weights @ losses + prior @ point**2, np.append(
            of_members, others
        ) + 2 * prior * point
