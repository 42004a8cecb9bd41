"""A cascade's measured speed at every depth and leakage, with the work that they share timed once.

All of them encode an image in the same way. At one leakage, a deeper cascade also takes the same
first steps as a shallower one, and differs only in what it does where that one stops.
"""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from vistax.cascade.descent import Answers, Arrivals, Cascade, Thresholds
from vistax.classify.scoring.timing import MAX_SECONDS, ROUNDS, TIMED_IMAGES, shuffled_sample
from vistax.progress import tracked


def measure_speeds(
    cascade: Cascade, needs: Sequence[Thresholds], vectors: np.ndarray
) -> tuple[float, np.ndarray]:
    """Images per second: flat's, and (needs, depths) the cascade's under each set of thresholds.

    Each step counts with its best time of several rounds.
    """
    sample = shuffled_sample(vectors, TIMED_IMAGES)
    batches = list(cascade.batches(sample))
    encoding, flat = np.full((2, len(batches)), np.inf)
    steps = np.full((len(batches), len(needs), 2, cascade.depth), np.inf)
    begun = time.thread_time()
    for _ in tracked(range(ROUNDS), ROUNDS, "rounds of timing"):
        for number, batch in enumerate(batches):
            start = time.thread_time()
            watch = _Stopwatch(cascade, cascade.engine.encode(batch), len(batch))
            encoding[number] = min(encoding[number], time.thread_time() - start)
            flat[number] = min(flat[number], watch.flat())
            for place, needed in enumerate(needs):
                steps[number, place] = np.minimum(steps[number, place], watch.descent(needed))
        if time.thread_time() - begun > MAX_SECONDS:
            break
    passing, stopping = steps.sum(axis=0).swapaxes(0, 1)

    def speed(seconds: Any) -> Any:
        return np.round(len(sample) / np.maximum(encoding.sum() + seconds, 1e-6), 1)

    return float(speed(flat.sum())), speed(passing.cumsum(axis=1) + stopping)


class _Stopwatch:
    """Times a cascade's steps on one encoded batch."""

    def __init__(self, cascade: Cascade, codes: Any, images: int) -> None:
        self.cascade, self.codes, self.answers = cascade, codes, Answers.blank(images)
        self.at_root = {cascade.tree.root: np.arange(images)}

    def flat(self) -> float:
        return self._step(self.at_root, {})[1]

    def descent(self, needed: Thresholds) -> np.ndarray:
        """(2, depths) the seconds of the step down to each depth, and of stopping there."""
        arrivals, passing = [self.at_root], []
        for _ in range(self.cascade.depth):
            below, seconds = self._step(arrivals[-1], needed)
            arrivals.append(below)
            passing.append(seconds)
        # Not between the steps above, which would then find their tables in the cache.
        stopping = [self._step(reached, {})[1] for reached in arrivals[1:]]
        return np.array([passing, stopping])

    def _step(self, arrivals: Arrivals, needed: Thresholds) -> tuple[Arrivals, float]:
        start = time.thread_time()
        below = self.cascade.step(self.codes, arrivals, needed, self.answers)
        return below, time.thread_time() - start
