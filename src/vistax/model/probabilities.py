"""From a classifier's scores to probabilities, by a temperature that held-out scores choose.

Only an image's best candidates are known, and under a search there may be few. All the other
categories share one more outcome, whose log odds follow from the last candidate's score.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vistax.classify.flat import Candidates
from vistax.classify.held_out import HeldOut


class Probabilities(NamedTuple):
    categories: np.ndarray  # (images, candidates)
    listed: np.ndarray  # (images, candidates) their probabilities; 0 where there is no candidate
    unlisted: np.ndarray  # (images,) the probability of each of the other categories
    found: np.ndarray  # (images, candidates) whether there is a candidate

    def of(self, categories: np.ndarray) -> np.ndarray:
        """(images, any number) the probabilities of these categories."""
        is_listed = (categories[:, :, None] == self.categories[:, None]) & self.found[:, None]
        listed = (is_listed * self.listed[:, None]).sum(axis=2)
        return np.where(is_listed.any(axis=2), listed, self.unlisted[:, None])

    def under(self, mix: np.ndarray) -> "Probabilities":
        """If the categories are as common as (categories,) `mix` says, and not equally so. Those
        that are not listed stay alike. The likeliest comes first again."""
        own, others = mix[self.categories] * self.found, len(mix) - self.found.sum(axis=1)
        listed, rest = self.listed * own, self.unlisted * np.maximum(mix.sum() - own.sum(axis=1), 0)
        unlisted = np.minimum(rest / np.maximum(others, 1), listed.max(axis=1))
        total = listed.sum(axis=1) + unlisted * others
        order = np.argsort(-listed, kind="stable")
        arrays = self.categories, listed / total[:, None], self.found
        categories, listed, found = (np.take_along_axis(array, order, 1) for array in arrays)
        return Probabilities(categories, listed, unlisted / total, found)

    def dense(self, count: int) -> np.ndarray:
        """(images, categories)"""
        table = np.repeat(self.unlisted[:, None], count, axis=1)
        table[np.nonzero(self.found)[0], self.categories[self.found]] = self.listed[self.found]
        return table


class Softmax(NamedTuple):
    sharpness: float  # 1 / temperature
    tail_slope: float  # an unlisted category's log odds: this times the last candidate's score,
    tail_offset: float  # plus this

    def probabilities(self, candidates: Candidates, count: int) -> Probabilities:
        """`count` is the number of all categories."""
        found = np.isfinite(candidates.scores)
        logits = self._logits(candidates.scores, found)
        odds = np.exp(logits - logits[:, :1])
        total = odds[:, :-1].sum(axis=1) + odds[:, -1] * (count - found.sum(axis=1))
        odds /= total[:, None]
        return Probabilities(candidates.categories, odds[:, :-1], odds[:, -1], found)

    def _logits(self, scores: np.ndarray, found: np.ndarray) -> np.ndarray:
        """(images, candidates + 1) the last being any one unlisted category's."""
        listed = np.where(found, self.sharpness * scores.astype(float), -np.inf)
        last = scores[np.arange(len(scores)), found.sum(axis=1) - 1].astype(float)
        # The answer stays the most probable category.
        tail = np.minimum(self.tail_slope * last + self.tail_offset, listed[:, 0] - 1e-3)
        return np.column_stack([listed, tail])


def fit_softmax(
    held_out: HeldOut, weights: np.ndarray, count: int, random_labels: float = 0
) -> Softmax:
    """The likeliest one, for images with these weights, whose sum is 1. `random_labels` is the
    share of the labels that are taken to be random."""
    from scipy.optimize import minimize

    found = np.isfinite(held_out.scores)
    is_true = (held_out.categories == held_out.labels[:, None]) & found
    outcome = np.where(is_true.any(axis=1), is_true.argmax(axis=1), found.shape[1])
    # As in Platt's scaling, one more mistake is imagined: scores that make none prove no certainty.
    imagined = np.where(found[:, 1], 1, found.shape[1])
    centre, spread = _centre_and_spread(held_out.scores[found], held_out.scores)

    def softmax(point: np.ndarray) -> Softmax:
        sharpness = np.exp(point[0]) / spread
        slope = point[1] * sharpness
        return Softmax(
            float(sharpness), float(slope), float(point[2] + (sharpness - slope) * centre)
        )

    # `Softmax.probabilities` for just two outcomes of each image, with scores behind the first.
    images, scores = np.arange(len(weights)), held_out.scores.astype(float)
    behind, listed = np.where(found, scores - scores[:, :1], -np.inf), found.sum(axis=1)
    last, padded = scores[images, listed - 1], np.pad(behind, ((0, 0), (0, 1)))
    outcomes = np.stack([outcome, imagined])
    is_listed, outcomes_behind = outcomes < found.shape[1], padded[images, outcomes]

    @lru_cache(1)  # most steps of a numerical gradient leave the sharpness alone
    def listed_odds(sharpness: float) -> np.ndarray:
        return np.exp(sharpness * behind).sum(axis=1)

    def loss(point: np.ndarray) -> float:
        sharpness, slope, offset = softmax(point)
        tail = np.exp(np.minimum(slope * last + offset - sharpness * scores[:, 0], -1e-3))
        odds = np.where(is_listed, np.exp(sharpness * outcomes_behind), tail)
        chances = odds / (listed_odds(sharpness) + tail * (count - listed))
        logs = np.log((1 - random_labels) * chances + random_labels / count + 1e-12)
        likelihood = logs[0] + logs[1] * (weights @ weights)
        prior = (point[1] - 1) ** 2 + 0.01 * point[2] ** 2
        return float(-weights @ likelihood + prior * (weights @ weights))

    bounds = (-8, 8), (0, 3), (-30, 10)
    return softmax(minimize(loss, np.array([0.0, 1.0, -1.0]), bounds=bounds, method="L-BFGS-B").x)


def _centre_and_spread(values: np.ndarray, scores: np.ndarray) -> tuple[float, float]:
    """Of the scores, so that one starting point suits every classifier."""
    leads = scores[:, :1] - scores[:, 1:]
    leads = leads[np.isfinite(leads)]
    spread = float(leads.mean()) if leads.any() else float(values.std()) or 1.0
    return float(np.median(values)), spread
