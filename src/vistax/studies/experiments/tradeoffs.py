"""What fewer negatives, fewer support vectors and pairwise SVMs save, and what they cost.

All start from an image's matches with the training images, so that only the SVMs differ.
"""

import logging
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from scipy import sparse

from vistax.classify.methods import ClassifierSettings
from vistax.classify.metrics import accuracy
from vistax.classify.model import Model, batches
from vistax.classify.scoring.timing import timed
from vistax.classify.svm import Svm, strip
from vistax.seeds import generator
from vistax.studies.experiments.pairwise import Pairwise

log = logging.getLogger("vistax.tradeoffs")
Result = TypeVar("Result")
FRACTIONS = (0.1, 0.25, 0.33, 0.5, 0.75, 1.0)
TOLERANCES = (0.0, 0.001, 0.003, 0.01, 0.03, 0.1)
MAX_PAIRED = 2000  # categories; this many need two million pairwise SVMs
MAX_TIMING_SECONDS = 2  # a fit that has taken this long is not timed again
IMAGES_AT_ONCE = 64  # whose matches stay in the cache while sparse weights run over them


class Variant(NamedTuple):
    experiment: str
    setting: float | str
    train_seconds: float
    ways: list[Callable[[np.ndarray], np.ndarray]]  # ways to score it; the fastest is reported
    classifiers: int
    kernels: int
    weights: float  # multiply-adds that an image needs


def tradeoff_rows(
    kernel: np.ndarray,
    labels: np.ndarray,
    matches: np.ndarray,
    truth: np.ndarray,
    penalty: float,
    seed: int,
) -> Iterator[dict[str, Any]]:
    """`matches` is (test images, training images)."""
    variants = list(_variants(kernel, labels, penalty, seed))
    measured = iter(timed([way for variant in variants for way in variant.ways], matches))
    for variant in variants:
        answers, speeds = zip(*(next(measured) for _ in variant.ways), strict=True)
        yield {
            "experiment": variant.experiment,
            "setting": variant.setting,
            "accuracy": round(accuracy(truth, answers[0]), 6),
            "train_seconds": round(variant.train_seconds, 5),
            "images_per_second": max(speeds),
            "classifiers_per_image": variant.classifiers,
            "kernels_per_image": variant.kernels,
            "weights_per_image": round(variant.weights),
        }


def _variants(
    kernel: np.ndarray, labels: np.ndarray, penalty: float, seed: int
) -> Iterator[Variant]:
    rows, count = np.arange(len(labels)), int(labels.max()) + 1

    def fit(fraction: float) -> Model:
        settings = {"svm_c": penalty, "train_fraction": fraction, "strip": 0}
        return Svm(kernel, cast(ClassifierSettings, settings)).fit(rows, labels, generator(seed))

    fit(FRACTIONS[0])  # may have to compile the solver
    for fraction in FRACTIONS:
        seconds, model = _clocked(partial(fit, fraction))
        yield (whole := _one_vs_all("train_fraction", fraction, seconds, model, len(rows)))

    dense = whole.ways[:1]
    yield Variant("strip", "none", seconds, dense, count, len(rows), count * len(rows))
    means = kernel.mean(axis=1)[model.terms]
    for tolerance in TOLERANCES:
        yield _one_vs_all("strip", tolerance, seconds, strip(model, means, tolerance), len(rows))

    yield whole._replace(experiment="scheme", setting="one_vs_all")
    if count > MAX_PAIRED:
        log.warning("Pairwise SVMs are left out above %d categories.", MAX_PAIRED)
        return
    seconds, pairs = _clocked(partial(Pairwise.fit, kernel, labels, penalty))
    svms, weights = count * (count - 1) // 2, int(np.count_nonzero(pairs.coef))
    support = int(np.count_nonzero(pairs.coef.any(axis=0)))
    yield Variant("scheme", "one_vs_one", seconds, [pairs.vote], svms, support, weights)
    yield Variant(
        "scheme", "dag", seconds, [pairs.descend], count - 1, support, 2 * weights / count
    )


def _one_vs_all(
    experiment: str, setting: float, seconds: float, model: Model, training: int
) -> Variant:
    table = np.zeros((training, len(model.bias)), np.float32)
    table[model.terms] = model.coef
    weights = sparse.csr_array(table.T)

    def by_table(matches: np.ndarray) -> np.ndarray:
        return np.concatenate([(b @ table + model.bias).argmax(axis=1) for b in batches(matches)])

    def by_support(matches: np.ndarray) -> np.ndarray:
        parts = np.array_split(matches, len(matches) // IMAGES_AT_ONCE + 1)
        return np.concatenate([((weights @ p.T).T + model.bias).argmax(axis=1) for p in parts])

    sizes = len(model.bias), len(model.terms), weights.nnz
    return Variant(experiment, setting, seconds, [by_table, by_support], *sizes)


def _clocked(function: Callable[[], Result]) -> tuple[float, Result]:
    """The best of three runs, or of fewer if they are slow."""
    seconds: list[float] = []
    while len(seconds) < 3 and sum(seconds) < MAX_TIMING_SECONDS:
        start = time.thread_time()
        result = function()
        seconds.append(time.thread_time() - start)
    return min(seconds), result
