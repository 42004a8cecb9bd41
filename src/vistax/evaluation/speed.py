"""The speed of each of a model's settings from file to answer, on one thread."""

import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from vistax.features.embedding import as_recorded
from vistax.indexes.options import Option
from vistax.model.file import SavedModel
from vistax.model.stage import new_views
from vistax.search.predictor import Chunk, Predictor
from vistax.search.stages import StageClassifier

BATCH = 16  # images that a contender handles before the next takes its turn


def images_per_second(saved: SavedModel, paths: Sequence[str], vectors: np.ndarray) -> list[float]:
    """For each of the model's options. A model of the user's own vectors starts from `vectors`."""
    if len(saved.stages) > 1:
        return _through_stages(saved, paths, vectors)
    predictors = [Predictor(saved.with_option(option)) for option in saved.options]

    def answer(predictor: Predictor, part: slice) -> None:
        if saved.takes_pictures:
            list(predictor.predict(paths[part]))
        else:
            list(predictor.answers(paths[part], vectors[part]))

    return [1 / each for each in _seconds([partial(answer, p) for p in predictors], len(paths))]


def _through_stages(saved: SavedModel, paths: Sequence[str], vectors: np.ndarray) -> list[float]:
    """Each step is timed, and weighted by the share of held-out images that reach it. Timing whole
    answers would flatter a model that has learned these images, and so is sure of them early."""
    from vistax.features.network import Batch

    settings, model = as_recorded(saved.settings, saved.vocabulary), Predictor(saved, 1)
    stages = [stage.views for stage in saved.stages]
    views = list(dict.fromkeys(view for each in stages for view in each))
    batches: list[Batch] = []  # the one whose turn it is

    def decode(part: slice) -> None:
        batches[:] = [Batch(paths[part], settings, 1)]

    def one_pass(number: int, part: slice) -> None:
        batches[0].outputs([views[number]], batches[0].readable)

    def classify(classifier: StageClassifier, part: slice) -> None:
        list(model.answers_to([Chunk(paths[part], classifier.find(vectors[part]))]))

    steps = [partial(one_pass, number) for number in range(len(views))]
    steps += [partial(classify, StageClassifier(saved, s, model.option)) for s in saved.stages]
    decoding, *seconds = _seconds([decode, *steps], len(paths))
    of_view, of_classifier = dict(zip(views, seconds, strict=False)), seconds[len(views) :]

    def speed(option: Option) -> float:
        arrivals = option.arrivals or [0] * (len(stages) - 1) + [1]
        passes = [
            sum(map(of_view.__getitem__, each))
            for each in new_views(stages, list(map(bool, arrivals)))
        ]
        return 1 / (decoding + np.dot(arrivals, np.add(passes, of_classifier)))

    return list(map(speed, saved.options))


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
