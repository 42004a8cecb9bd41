"""Measured speed: images per second of one thread's CPU time."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from vistax.arrays import Rows
from vistax.classify.model import BATCH, batches
from vistax.progress import tracked
from vistax.seeds import generator

Result = TypeVar("Result")
TIMED_IMAGES = 4 * BATCH
ROUNDS = 3
MAX_SECONDS = 30  # after which no further round starts


def timed(
    contenders: Sequence[Callable[[np.ndarray], Result]], vectors: np.ndarray
) -> list[tuple[Result, float]]:
    """What each contender makes of the vectors, and how many it handles a second at best."""
    results = [classify(vectors) for classify in tracked(contenders, len(contenders), "passes")]
    return list(zip(results, speeds(contenders, vectors), strict=True))


def shuffled_sample(vectors: Rows, count: int) -> np.ndarray:
    """Up to `count` of the vectors. In order of category, a batch would visit less of a tree."""
    return vectors[generator("timing").permutation(len(vectors))[:count]]


def speeds(contenders: Sequence[Callable[[np.ndarray], object]], vectors: Rows) -> list[float]:
    """Each contender's images per second, from its best time on each batch of a sample.

    Contenders take turns batch by batch, so that a busy spell on the machine slows them alike.
    """
    sample = shuffled_sample(vectors, TIMED_IMAGES)
    parts = list(batches(sample))
    best = np.full((len(contenders), len(parts)), np.inf)
    begun = time.thread_time()
    for _ in tracked(range(ROUNDS), ROUNDS, "rounds of timing"):
        for turn, number in np.ndindex(len(parts), len(contenders)):
            part = (turn + number) % len(parts)  # not the batch that the last one left in the cache
            start = time.thread_time()
            contenders[number](parts[part])
            best[number, part] = min(best[number, part], time.thread_time() - start)
        if time.thread_time() - begun > MAX_SECONDS:
            break
    return np.round(len(sample) / np.maximum(best.sum(axis=1), 1e-6), 1).tolist()
