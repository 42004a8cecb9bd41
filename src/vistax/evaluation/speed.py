"""The speed of each of a model's settings from file to answer, on one thread."""

import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from vistax.features.embedding import network_of
from vistax.indexes.options import Option
from vistax.model.file import SavedModel
from vistax.search.predictor import Predictor

BATCH = 16  # images that a contender handles before the next takes its turn


def images_per_second(saved: SavedModel, paths: Sequence[str], vectors: np.ndarray) -> list[float]:
    """For each of the model's options. A model of the user's own vectors starts from `vectors`."""
    if saved.sizes:
        return _through_sizes(saved, paths)
    predictors = [Predictor(saved.with_option(option)) for option in saved.searches.options]

    def answer(predictor: Predictor, part: slice) -> None:
        if saved.settings["features"] == "precomputed":
            list(predictor.answers(paths[part], vectors[part]))
        else:
            list(predictor.predict(paths[part]))

    return [1 / each for each in _seconds([partial(answer, p) for p in predictors], len(paths))]


def _through_sizes(saved: SavedModel, paths: Sequence[str]) -> list[float]:
    """Each pass is timed, and weighted by the share of held-out images that reach it. Timing whole
    answers would flatter a model that has learned these images, and so is sure of them early."""
    from vistax.features.network import read

    network, stages = network_of(saved.settings, saved.vocabulary), Predictor(saved).stages
    crops = [crop for crop in read(network, paths, 1) if isinstance(crop, np.ndarray)]

    def one_pass(side: int | None, predictor: Predictor, part: slice) -> None:
        vectors = np.array(network.run(crops[part], 1, side))
        list(predictor.answers(paths[part], vectors / np.linalg.norm(vectors, axis=1)[:, None]))

    passes = [partial(one_pass, side, predictor) for side, predictor in stages]
    decoding, *seconds = _seconds([lambda part: read(network, paths[part], 1), *passes], len(crops))

    def speed(option: Option) -> float:
        return 1 / (
            decoding + (np.dot(option.arrivals, seconds) if option.arrivals else seconds[-1])
        )

    return list(map(speed, saved.searches.options))


def _seconds(contenders: Sequence[Callable[[slice], object]], count: int) -> list[float]:
    """CPU time for each image. Contenders take turns, so that a busy spell slows them alike."""
    totals = np.zeros(len(contenders))
    for contender in contenders:
        contender(slice(1))  # loads and compiles
    for first in range(0, count, BATCH):
        for number, contender in enumerate(contenders):
            start = time.process_time()
            contender(slice(first, first + BATCH))
            totals[number] += time.process_time() - start
    return (totals / count).tolist()
