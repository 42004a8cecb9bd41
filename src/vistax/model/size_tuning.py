"""Fit a classifier for each smaller size, and find on held-out scores how sure each must be."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from vistax.classify.held_out import HeldOut, held_out_scores
from vistax.classify.training_set import TrainingSet
from vistax.indexes.options import Option, SearchOptions, share_and_error
from vistax.model.familiarity import Extent
from vistax.model.probabilities import Softmax, fit_softmax
from vistax.model.sizes import FULL_SIDE, Size

NEVER_SURE = 2.0  # a threshold that skips its size
THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, NEVER_SURE)
# From this `keep` up, a small picture answers only where it is sure enough to name one category.
CAREFUL_KEEP = 0.99
WRONG_CATEGORIES = 0.04  # the share of the images that the default promise about allows
FIXED_COST = 0.02  # of a pass at any size, as a share of one at full size


def tune_sizes(
    training: TrainingSet,
    full: HeldOut,
    vectors: Mapping[int, np.ndarray],
    empty: Mapping[int, np.ndarray],
    keep: float,
) -> tuple[list[Size], SearchOptions]:
    """By side, `vectors` are those of the training images, and `empty` those of `empty_pictures`.

    `training` and its held-out scores `full` are at full size.
    """
    only_flat = SearchOptions.flat_alone(count := len(training.images.names))
    if not (full.categories[:, 0] == full.labels).any():
        return [], only_flat
    softmax = fit_softmax(full, full.weights, count)
    fits = (
        _fit(training, full, softmax, side, vectors[side], empty[side]) for side in sorted(vectors)
    )
    sizes, held_out, sureness = map(list, zip(*fits, strict=True))
    stages, options, floor = [*held_out, full], {}, _sure_of_one_category(full, softmax, count)
    for thresholds in product(THRESHOLDS, repeat=len(sizes)):
        is_sure = [sure >= threshold for sure, threshold in zip(sureness, thresholds, strict=True)]
        stops = np.argmax([*is_sure, np.ones(len(full.rows), bool)], axis=0)
        option = _option(sizes, thresholds, stages, stops)
        if min(thresholds) >= floor or option.sure_share < CAREFUL_KEEP:
            options[option] = stops
    tried = SearchOptions([*only_flat.options, *options], {}, {})
    chosen = tried.for_keeps(keep)
    found = {option: _where_they_stop(stages, options[option]) for option in chosen[1:]}
    return sizes, SearchOptions(chosen, {}, found)


def _sure_of_one_category(full: HeldOut, softmax: Softmax, count: int) -> float:
    """About the probability from which an answer names one category, and not a group."""
    stated = softmax.probabilities(full.candidates, count).listed[:, 0]
    of_mistakes = np.where(full.categories[:, 0] == full.labels, 0, stated)
    order = np.argsort(-of_mistakes)
    return float(
        of_mistakes[order[np.searchsorted(full.weights[order].cumsum(), WRONG_CATEGORIES)]]
    )


def _fit(
    training: TrainingSet,
    full: HeldOut,
    full_softmax: Softmax,
    side: int,
    vectors: np.ndarray,
    empty: np.ndarray,
) -> tuple[Size, HeldOut, np.ndarray]:
    """A size, its held-out scores, and how sure it is of each.

    The scores are stretched to the temperature of the full-size ones, and shifted to their level,
    so that one calibration serves an answer from any size.
    """
    images, settings, count = training.images, training.settings, len(training.images.names)
    small = training.from_vectors(images, vectors, settings, training.rng("basis"))
    small = replace(small, split=training.split)  # for the same folds
    own = held_out_scores(small)
    stretch = np.float32(fit_softmax(own, own.weights, count).sharpness / full_softmax.sharpness)
    shift = np.median(full.scores[:, 0]) - stretch * np.median(own.scores[:, 0])
    own, flat = own._replace(scores=own.scores * stretch + shift), small.fit(small.rng("flat"))
    flat = flat._replace(coef=flat.coef * stretch, bias=flat.bias * stretch + shift)
    extent = Extent.of(vectors, settings["match"]).without(empty, settings["match"], vectors)
    size = Size(side, *small.detached(flat), fit_softmax(own, own.weights, count), extent)
    is_inside = extent.holds(vectors, settings["match"])[own.rows]
    return size, own, size.sureness(own.candidates, is_inside)


def _where_they_stop(stages: Sequence[HeldOut], stops: np.ndarray) -> HeldOut:
    images = np.arange(len(stops))
    return HeldOut(*(np.array(arrays)[stops, images] for arrays in zip(*stages, strict=True)))


def _option(
    sizes: Sequence[Size], thresholds: Sequence[float], stages: Sequence[HeldOut], stops: np.ndarray
) -> Option:
    full, weights = stages[-1], stages[-1].weights * len(stops)
    right = np.array([stage.categories[:, 0] == stage.labels for stage in stages], float)
    gains = weights * (right[stops, np.arange(len(stops))] - right[-1])
    share, error = share_and_error(gains.sum(), gains @ gains, weights @ right[-1])
    is_used = [*(threshold <= 1 for threshold in thresholds), True]
    arrivals = [float(full.weights @ (stops >= k)) * used for k, used in enumerate(is_used)]
    costs = [(side / FULL_SIDE) ** 2 + FIXED_COST for side in (*(s.side for s in sizes), FULL_SIDE)]
    speed = costs[-1] / np.dot(arrivals, costs)
    pairs = zip(sizes, thresholds, strict=True)
    setting = " ".join(f"{size.side}px>={needed:g}" for size, needed in pairs if needed <= 1)
    figures = np.round([share, error, sum(arrivals) * len(sizes[0].flat.bias), speed], 5).tolist()
    shares = tuple(round(each, 4) for each in arrivals)
    return Option("sizes", setting, -1, 0.0, *figures)._replace(
        thresholds=tuple(thresholds), arrivals=shares
    )
