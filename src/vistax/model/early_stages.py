"""Fit a model's early stages, and find on held-out scores how sure each must be to answer."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from vistax.arrays import ChosenRows, Rows
from vistax.classify.folds import Folds
from vistax.classify.held_out import CrossValidation, HeldOut
from vistax.classify.methods import CLASSIFIERS
from vistax.classify.training_set import TrainingSet
from vistax.features.viewing import Views, early_views
from vistax.indexes.options import Option, SearchOptions, share_and_error
from vistax.model.calibration import softmax_of
from vistax.model.familiarity import Region, representatives
from vistax.model.probabilities import Softmax
from vistax.model.stage import Stage, new_views
from vistax.model.validated import fit_and_validate, untuned

NEVER_SURE = 2.0  # a threshold that skips its stage
THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, NEVER_SURE)
CAREFUL_KEEP = 0.99  # from which no threshold lies below `_lowest_threshold`
WRONG_CATEGORIES = 0.04  # the share of the images that the default promise about allows
SUREST_MISTAKES, ALWAYS_SURE = 0.2, 0.95  # a share of the mistakes, and a probability
MOST_IN_MEMORY = 100_000_000  # numbers in a stage's vectors
FIXED_COST = 0.02  # of a pass at any size, as a share of one at the usual size
# From a stage's views to the vectors of the training images, and to those of `empty_pictures`.
VectorsOf = Callable[[Views], tuple[Rows, np.ndarray]]


def fit_early_stages(
    training: TrainingSet, last: CrossValidation, views: Views, vectors_of: VectorsOf, keep: float
) -> tuple[list[Stage], SearchOptions]:
    """`training`, its held-out scores `last`, and `views` are those of the last stage.

    The stages are judged on the folds that hold similar images out together. In a random fold, a
    small picture is enough to find an image's near relative, and would seem to lose nothing.
    """
    only_flat, judged = SearchOptions.flat_alone(count := len(training.images.names)), last.hardest
    if not judged.is_right.any() or not early_views(views):
        return [], only_flat
    folds, softmax = Folds.of(training), softmax_of(last, count)
    fits = (
        _fit(training, folds, last, softmax, own, *vectors_of(own)) for own in early_views(views)
    )
    stages, held_out, is_inside = map(list, zip(*fits, strict=True))
    held_out.append(last)
    sureness = [  # for each kind of fold, (stages, images)
        np.array(
            [
                s.sureness(h.candidates, i[h.rows])
                for s, h, i in zip(stages, kind, is_inside, strict=False)
            ]
        )
        for kind in zip(*held_out, strict=True)
    ]
    floor, options = _lowest_threshold(last, softmax, count), []
    for thresholds in product(THRESHOLDS, repeat=len(stages)):
        stops = [_stops(each, thresholds) for each in sureness]
        option = _option([*(stage.views for stage in stages), views], thresholds, held_out, stops)
        if min(thresholds) >= floor or option.sure_share < CAREFUL_KEEP:
            options.append(option)
    chosen = SearchOptions([*only_flat.options, *options], {}, {}).for_keeps(keep)
    found = {
        option: CrossValidation(
            *(
                _where_they_stop(kind, _stops(sure, option.thresholds))
                for kind, sure in zip(zip(*held_out, strict=True), sureness, strict=True)
            )
        )
        for option in chosen[1:]
    }
    return stages if found else [], SearchOptions(chosen, {}, found)


def _lowest_threshold(last: CrossValidation, softmax: Softmax, count: int) -> float:
    """An early answer must be sure enough to name one category, and surer than most mistakes are.

    The second matters where held-out images are nearly all easy. Any threshold then seems to keep
    the accuracy, until a batch from a new place brings many doubtful images.
    """

    def exceeded_by(held_out: HeldOut, share: float) -> float:
        """The probability above which mistakes make up this share of the images."""
        stated = softmax.probabilities(held_out.candidates, count).listed[:, 0]
        of_mistakes = np.where(held_out.is_right, 0, stated)
        order = np.argsort(-of_mistakes)
        return float(of_mistakes[order[np.searchsorted(held_out.weights[order].cumsum(), share)]])

    of_mistakes = exceeded_by(last.hardest, SUREST_MISTAKES * (1 - last.hardest.accuracy))
    return max(exceeded_by(last.random, WRONG_CATEGORIES), min(of_mistakes, ALWAYS_SURE))


def _fit(
    training: TrainingSet,
    folds: Folds,
    last: CrossValidation,
    last_softmax: Softmax,
    views: Views,
    vectors: Rows,
    empty: np.ndarray,
) -> tuple[Stage, CrossValidation, np.ndarray]:
    """A stage, its held-out scores, and whether each training image lies in its region.

    The scores are stretched to the temperature of the last stage's, and shifted to their level,
    so that one calibration serves an answer from any stage.
    """
    images, settings, count = training.images, training.settings, len(training.images.names)
    if np.prod(vectors.shape) <= MOST_IN_MEMORY or not CLASSIFIERS[settings["classifier"]].streams:
        vectors = np.asarray(vectors)
    early = untuned(type(training), images, vectors, settings, training.split)
    early, flat, own = fit_and_validate(early, folds)
    stretch = np.float32(softmax_of(own, count).sharpness / last_softmax.sharpness)
    shift = np.median(last.random.scores[:, 0]) - stretch * np.median(own.random.scores[:, 0])
    own = CrossValidation(*(kind._replace(scores=kind.scores * stretch + shift) for kind in own))
    flat = flat._replace(coef=flat.coef * stretch, bias=flat.bias * stretch + shift)
    parts, few = settings["match"], ChosenRows(vectors, representatives(images.labels))
    region = Region.of(vectors, parts).without(empty, parts, few)
    stage = Stage(views, *early.detached(flat), region, softmax_of(own, count))
    return stage, own, region.holds(vectors, parts)


def _stops(sureness: np.ndarray, thresholds: Sequence[float]) -> np.ndarray:
    """(images,) the stage that answers each."""
    is_sure = sureness >= np.array(thresholds)[:, None]
    return np.vstack([is_sure, np.ones(is_sure.shape[1], bool)]).argmax(axis=0)


def _where_they_stop(stages: Sequence[HeldOut], stops: np.ndarray) -> HeldOut:
    images = np.arange(len(stops))
    return HeldOut(*(np.array(arrays)[stops, images] for arrays in zip(*stages, strict=True)))


def _option(
    views: Sequence[Views],
    thresholds: Sequence[float],
    held_out: Sequence[CrossValidation],
    stops: Sequence[np.ndarray],
) -> Option:
    """`views` and `held_out` are each stage's, and `stops` each kind of fold's."""
    judged, own = [each.hardest for each in held_out], stops[1] if len(stops[1]) else stops[0]
    right = np.array([stage.is_right for stage in judged], float)
    changes = right[own, np.arange(len(own))] - right[-1]
    # The share must be kept of the average category's accuracy, and of the images'.
    share, error = min(
        (
            share_and_error(
                weights @ changes, np.square(weights * changes).sum(), weights @ right[-1]
            )
            for weights in (judged[-1].weights * len(own), np.ones(len(own)))
        ),
        key=lambda found: found[0] - found[1],
    )
    is_used = [*(threshold <= 1 for threshold in thresholds), True]
    arrivals = [round(float(np.mean(own >= k)) * used, 4) for k, used in enumerate(is_used)]
    costs = [sum(view.cost + FIXED_COST for view in each) for each in new_views(views, is_used)]
    speed = sum(view.cost + FIXED_COST for view in views[-1]) / np.dot(arrivals, costs)
    pairs = zip(views, thresholds, strict=False)
    setting = " ".join(f"{each[0].side}px>={needed:g}" for each, needed in pairs if needed <= 1)
    figures = np.round(
        [share, error, sum(arrivals) * (judged[-1].labels.max() + 1), speed], 5
    ).tolist()
    return Option("sizes", setting, -1, 0.0, *figures)._replace(
        thresholds=tuple(thresholds), arrivals=tuple(arrivals)
    )
